// Operators that read or write at indices, and those that make tensors from sizes.
#include <cmath>

#include "base/error.h"
#include "ir/shapes/rules.h"
#include "ir/values.h"

namespace passlens::shapes {
namespace {

void append(Sizes& sizes, const Shape& shape, int first, int end) {
  for (int axis = first; axis < end; ++axis) sizes.push_back(size_of(shape, axis));
}

Shapes gather(const Operands& in) {
  const Shape& values = in.shape(0);
  const Shape& indices = in.shape(1);
  const int axis = values.resolve(in.options().integer("axis"));
  int batch_axes = in.options().integer("batch_dims");
  if (batch_axes < 0) batch_axes += indices.rank();
  if (batch_axes < 0 || batch_axes > axis) fail("{} batch axes do not come before axis {}", batch_axes, axis);
  for (int batch = 0; batch < batch_axes; ++batch) {
    matched(size_of(values, batch), size_of(indices, batch), "batch sizes");
  }
  Sizes sizes;
  append(sizes, values, 0, axis);
  append(sizes, indices, batch_axes, indices.rank());
  append(sizes, values, axis + 1, values.rank());
  return {shape_of(sizes)};
}

/// The shape of the slices of `values` that the last axis of `indices` points at.
Shape slices_at(const Shape& values, const Shape& indices) {
  if (indices.is_dynamic(-1)) throw UnknownValue();
  if (indices[-1] > values.rank()) fail("indices of length {} do not fit {}", indices[-1], values.text());
  Sizes sizes;
  append(sizes, indices, 0, indices.rank() - 1);
  append(sizes, values, indices[-1], values.rank());
  return shape_of(sizes);
}

Shapes gather_nd(const Operands& in) {
  return {slices_at(in.shape(0), in.shape(1))};
}

Shapes scatter_nd(const Operands& in) {
  const Shape shape(in.ints(2));
  matched(slices_at(shape, in.shape(0)), in.shape(1));
  return {shape};
}

Shapes embedding_lookup(const Operands& in) {
  return {with_new_axis(without_axis(in.shape(1), 0), 0, size_of(in.shape(0, 1), 0))};
}

Shapes tosa_gather(const Operands& in) {
  const Size batch = matched(size_of(in.shape(0, 3), 0), size_of(in.shape(1, 2), 0), "batch sizes");
  return {shape_of({batch, size_of(in.shape(1), 1), size_of(in.shape(0), 2)})};
}

Shapes tosa_scatter(const Operands& in) {
  matched(tosa_gather(in).front(), in.shape(2));
  return {in.shape()};
}

Shapes update_slice(const Operands& in) {
  const Shape& shape = in.shape();
  const Shape& update = in.shape(1, shape.rank());
  in.expect_elements(2, shape.rank());
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (update[axis] > shape[axis] && !shape.is_dynamic(axis))
      fail("{} does not fit in {}", update.text(), shape.text());
  }
  return {shape};
}

Shapes one_hot(const Operands& in) {
  in.expect_elements(2, 1);
  in.expect_elements(3, 1);
  return {with_new_axis(in.shape(), in.options().integer("axis"), {in.integer(1)})};
}

Shapes sparse_to_dense(const Operands& in) {
  in.expect_elements(3, 1);
  return {Shape(in.ints(1))};
}

Shapes fill(const Operands& in) {
  in.expect_elements(1, 1);
  return {Shape(in.ints(0))};
}

Shapes range(const Operands& in) {
  const auto number = [&](std::size_t index) -> double {
    in.expect_elements(index, 1);
    if (!in.input(index).is_constant()) throw UnknownValue();
    return is_float(in.input(index).type) ? double{real_values(in.input(index)).at(0)} : in.integer(index);
  };
  double steps = (number(1) - number(0)) / number(2);
  if (is_float(in.input().type)) steps = static_cast<float>(number(1) - number(0)) / static_cast<float>(number(2));
  if (std::isnan(steps) || steps < 0 || steps > 2e9) fail("the range does not reach its end");
  return {Shape{static_cast<int>(std::ceil(steps))}};
}

Shapes shape_list(const Operands& in) {
  return {Shape{in.shape().rank()}};
}

Shapes rank(const Operands& in) {
  in.input();
  return {Shape()};
}

Shapes broadcast_lists(const Operands& in) {
  return {in.shape(in.shape(0, 1)[0] >= in.shape(1, 1)[0] ? 0 : 1)};
}

const Rules kRules{
    {Kind::Gather, gather},
    {Kind::GatherNd, gather_nd},
    {Kind::ScatterNd, scatter_nd},
    {Kind::EmbeddingLookup, embedding_lookup},
    {Kind::TosaGather, tosa_gather},
    {Kind::TosaScatter, tosa_scatter},
    {Kind::DynamicUpdateSlice, update_slice},
    {Kind::OneHot, one_hot},
    {Kind::SparseToDense, sparse_to_dense},
    {Kind::Fill, fill},
    {Kind::Range, range},
    {Kind::ZerosLike, unchanged},
    {Kind::Shape, shape_list},
    {Kind::Rank, rank},
    {Kind::BroadcastArgs, broadcast_lists},
};

}  // namespace
}  // namespace passlens::shapes
