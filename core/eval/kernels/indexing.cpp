// Operators that read or write at indices.
#include <algorithm>

#include "eval/elements.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

Integer checked(Integer index, Integer size) {
  if (index < 0 || index >= size) fail("index {} is outside an axis of {}", index, size);
  return index;
}

/// Takes `indices`, which have `batch_axes` leading axes in common with the values, along one axis.
MutableElements take(const Call& call, const Elements& values, const Shape& shape, std::span<const Integer> indices,
                     int axis, int batch_axes) {
  const Integer batches = size_between(shape, 0, batch_axes);
  const Integer rows = size_between(shape, batch_axes, axis);
  const Integer run = size_between(shape, axis + 1, shape.rank());
  const Integer each = std::ssize(indices) / batches;
  MutableElements to = make_elements(call, batches * rows * each * run);
  for (Integer row = 0; row < batches * rows; ++row) {
    for (Integer place = 0; place < each; ++place) {
      const Integer index = checked(indices[row / rows * each + place], shape[axis]);
      copy_elements(to, (row * each + place) * run, values, (row * shape[axis] + index) * run, run);
    }
  }
  return to;
}

void gather(Call& call) {
  const int axis = call.is_tosa() ? 1 : call.shape().resolve(call.options().integer("axis"));
  int batch_axes = call.is_tosa() ? 1 : call.options().integer("batch_dims");
  if (batch_axes < 0) batch_axes += call.shape(1).rank();
  write_elements(call, take(call, read_elements(call), call.shape(), call.read<Integer>(1), axis, batch_axes));
}

void embedding_lookup(Call& call) {
  const Tensor& table = call.input(1);
  const Array<const Integer> indices = call.read<Integer>();
  if (table.type == call.output().type) {
    return write_elements(call, take(call, read_elements(call, 1), table.shape, indices, 0, 0));
  }
  if (call.output().type != DataType::Float32) call.refuse_types();
  const Array<const float> reals = call.read_real(1);
  const Elements values{{reals.owner(), std::as_bytes(std::span(reals)).data(), reals.size_bytes()}, sizeof(float)};
  write_elements(call, take(call, values, table.shape, indices, 0, 0));
}

/// Calls `visit(place in the list of slices, place in the whole, length)` for each index of `length` coordinates.
template <typename Visit>
void each_slice(const Shape& whole, std::span<const Integer> coordinates, int length, Visit visit) {
  if (length < 1 || length > whole.rank()) fail("indices of length {} do not fit {}", length, whole.text());
  const Integer run = size_between(whole, length, whole.rank());
  for (Integer slice = 0; (slice + 1) * length <= std::ssize(coordinates); ++slice) {
    Integer offset = 0;
    for (int axis = 0; axis < length; ++axis)
      offset = offset * whole[axis] + checked(coordinates[slice * length + axis], whole[axis]);
    visit(slice * run, offset * run, run);
  }
}

void gather_nd(Call& call) {
  const Elements from = read_elements(call);
  const MutableElements to = make_elements(call, call.elements());
  each_slice(call.shape(), call.read<Integer>(1), call.shape(1)[-1],
             [&](Integer slice, Integer place, Integer run) { copy_elements(to, slice, from, place, run); });
  write_elements(call, to);
}

template <typename T, typename Sum>
void scatter_sums(Call& call) {
  const Array<const T> updates = call.read<T>(1);
  const Array<T> sums = call.make<T>(call.elements());
  std::ranges::fill(sums, T());
  each_slice(call.output().shape, call.read<Integer>(), call.shape()[-1],
             [&](Integer slice, Integer place, Integer run) {
               for (Integer at = 0; at < run; ++at)
                 sums[place + at] = static_cast<T>(static_cast<Sum>(sums[place + at]) + updates[slice + at]);
             });
  call.write(sums);
}

void scatter_nd(Call& call) {
  is_float(call.input(1).type) ? scatter_sums<float, float>(call) : scatter_sums<Integer, std::uint64_t>(call);
}

void sparse_to_dense(Call& call) {
  const Shape& shape = call.output().shape;
  const Elements values = read_elements(call, 2);
  const bool is_uniform = call.shape(2).rank() == 0;
  if (shape.rank() == 0 || (!is_uniform && call.shape(2).elements() * shape.rank() != call.shape().elements())) {
    fail("its indices do not match its values");
  }
  const MutableElements to = filled_elements(call, shape.elements(), read_elements(call, 3));
  each_slice(shape, call.read<Integer>(), shape.rank(),
             [&](Integer slice, Integer place, Integer) { copy_elements(to, place, values, is_uniform ? 0 : slice); });
  write_elements(call, to);
}

MutableElements copy_of_input(const Call& call) {
  MutableElements copy = make_elements(call, call.elements());
  copy_elements(copy, 0, read_elements(call), 0, call.elements());
  return copy;
}

void tosa_scatter(Call& call) {
  const Shape& shape = call.shape();
  const Array<const Integer> indices = call.read<Integer>(1);
  const Elements updates = read_elements(call, 2);
  const MutableElements to = copy_of_input(call);
  for (Integer place = 0; place < std::ssize(indices); ++place) {
    const Integer row = place / call.shape(1)[1] * shape[1] + checked(indices[place], shape[1]);
    copy_elements(to, row * shape[2], updates, place * shape[2], shape[2]);
  }
  write_elements(call, to);
}

void update_slice(Call& call) {
  const Ints starts = call.ints(2);
  Walk walk = walk_of(call.shape());
  Integer first = 0;
  for (int axis = 0; axis < call.shape().rank(); ++axis) {
    walk[axis].count = call.shape(1)[axis];
    first += std::clamp(starts[axis], 0, call.shape()[axis] - call.shape(1)[axis]) * walk[axis].step;
  }
  const MutableElements to = copy_of_input(call);
  if (call.shape(1).elements() > 0) scatter_strided(to.at(first), read_elements(call, 1).at(0), walk, to.width);
  write_elements(call, to);
}

void one_hot(Call& call) {
  const auto [depth, run] = walk_of(call.output().shape)[call.output().shape.resolve(call.options().integer("axis"))];
  const Array<const Integer> indices = call.read<Integer>();
  const Elements on = read_elements(call, 2);
  const MutableElements to = filled_elements(call, call.elements(), read_elements(call, 3));
  for (Integer place = 0; place < std::ssize(indices); ++place) {
    const Integer index = indices[place];
    if (index >= 0 && index < depth) copy_elements(to, (place / run * depth + index) * run + place % run, on, 0);
  }
  write_elements(call, to);
}

void where(Call& call) {
  const Array<const double> conditions = call.read<double>();
  const Walk walk = walk_of(call.shape());
  const auto count = std::ranges::count_if(conditions, [](double x) { return x != 0; });
  call.set_shape(0, shape_of({{count}, {call.shape().rank()}}));
  const Array<Integer> coordinates = call.make<Integer>(call.elements());
  auto next = coordinates.begin();
  for (Integer index = 0; index < std::ssize(conditions); ++index) {
    if (conditions[index] == 0) continue;
    for (const Stride& axis : walk) *next++ = index / axis.step % axis.count;
  }
  call.write(coordinates);
}

const Kernels kKernels{
    {Kind::Gather, gather},
    {Kind::TosaGather, gather},
    {Kind::EmbeddingLookup, embedding_lookup},
    {Kind::GatherNd, gather_nd},
    {Kind::ScatterNd, scatter_nd},
    {Kind::SparseToDense, sparse_to_dense},
    {Kind::TosaScatter, tosa_scatter},
    {Kind::DynamicUpdateSlice, update_slice},
    {Kind::OneHot, one_hot},
    {Kind::Where, where},
};

}  // namespace
}  // namespace passlens::eval
