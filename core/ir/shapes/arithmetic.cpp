// Reductions, and elementwise operators with more to check than their traits say.
#include "base/error.h"
#include "ir/shapes/geometry.h"
#include "ir/shapes/rules.h"

namespace passlens {

std::vector<bool> reduced_axes(const Operands& in) {
  const Shape& shape = in.shape();
  std::vector<bool> reduced(shape.rank());
  const Ints axes = in.is_tosa() ? Ints{in.options().integer("axis")} : in.ints(1);
  // LiteRT reduces a scalar along any axis.
  if (shape.rank() == 0 && !in.is_tosa()) return reduced;
  for (const int axis : axes) reduced[shape.resolve(axis)] = true;
  return reduced;
}

namespace shapes {
namespace {

Shapes reduce(const Operands& in) {
  const bool keeps = in.is_tosa() || in.options().flag("keep_dims");
  const std::vector<bool> reduced = reduced_axes(in);
  Sizes sizes;
  for (int axis = 0; axis < in.shape().rank(); ++axis) {
    if (keeps || !reduced[axis]) sizes.push_back(reduced[axis] ? Size{1} : size_of(in.shape(), axis));
  }
  return {shape_of(sizes)};
}

Shapes arg_extreme(const Operands& in) {
  return {without_axis(in.shape(), in.is_tosa() ? in.options().integer("axis") : in.integer(1))};
}

Shapes top_k(const Operands& in) {
  const Size size = size_of(in.shape(), -1);
  const int count = in.integer(1);
  if (count > size.value && !size.dynamic) fail("there are no {} largest among {}", count, size.value);
  return Shapes(2, in.shape().with(-1, count));
}

Shapes cumulative_sum(const Operands& in) {
  in.shape().resolve(in.integer(1));
  return {in.shape()};
}

Shapes along_last_axis(const Operands& in) {
  in.shape().resolve(-1);
  return {in.shape()};
}

Shapes select(const Operands& in) {
  const Shape shape = matched(in.shape(1), in.shape(2));
  const Shape& condition = in.shape(0);
  if (condition.rank() == 1 && shape.rank() > 1) {
    matched(size_of(condition, 0), size_of(shape, 0), "the condition's size and the first axis");
  } else if (condition.elements() != 1) {
    matched(condition, shape);
  }
  return {shape};
}

Shapes tosa_multiply(const Operands& in) {
  in.expect_elements(2, 1);
  return {broadcast(in.shape(0), in.shape(1))};
}

Shapes tosa_negate(const Operands& in) {
  in.expect_elements(1, 1);
  in.expect_elements(2, 1);
  return {in.shape()};
}

Shapes tosa_table(const Operands& in) {
  in.expect_elements(1, in.input().type == DataType::Int16 ? 513 : 256);
  return {in.shape()};
}

Shapes tosa_rescale(const Operands& in) {
  const int channels = in.options().flag("per_channel") ? in.shape()[-1] : 1;
  for (const std::size_t index : {1, 2}) in.expect_elements(index, channels);
  for (const std::size_t index : {3, 4}) in.expect_elements(index, 1);
  return {in.shape()};
}

const Rules kRules{
    {Kind::Mean, reduce},
    {Kind::Sum, reduce},
    {Kind::ReduceProd, reduce},
    {Kind::ReduceMax, reduce},
    {Kind::ReduceMin, reduce},
    {Kind::ReduceAny, reduce},
    {Kind::ReduceAll, reduce},
    {Kind::TosaReduceAll, reduce},
    {Kind::TosaReduceAny, reduce},
    {Kind::TosaReduceMax, reduce},
    {Kind::TosaReduceMin, reduce},
    {Kind::TosaReduceProduct, reduce},
    {Kind::TosaReduceSum, reduce},
    {Kind::ArgMax, arg_extreme},
    {Kind::ArgMin, arg_extreme},
    {Kind::TosaArgMax, arg_extreme},
    {Kind::TosaArgMin, arg_extreme},
    {Kind::TopKV2, top_k},
    {Kind::Cumsum, cumulative_sum},
    {Kind::Softmax, along_last_axis},
    {Kind::LogSoftmax, along_last_axis},
    {Kind::L2Normalization, along_last_axis},
    {Kind::LocalResponseNormalization, along_last_axis},
    {Kind::Real, unchanged},
    {Kind::Imag, unchanged},
    {Kind::ComplexAbs, unchanged},
    {Kind::Bucketize, unchanged},
    {Kind::Select, select},
    {Kind::TosaMul, tosa_multiply},
    {Kind::TosaNegate, tosa_negate},
    {Kind::TosaTable, tosa_table},
    {Kind::TosaRescale, tosa_rescale},
};

}  // namespace
}  // namespace shapes
}  // namespace passlens
