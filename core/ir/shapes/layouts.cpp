// Operators that keep the elements of one tensor and arrange them anew.
#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ir/shapes/geometry.h"
#include "ir/shapes/rules.h"

namespace passlens {

std::vector<Margin> margins_in(const Operands& in, std::size_t index, int axes) {
  const Ints amounts = in.ints(index, std::int64_t{2} * axes);
  std::vector<Margin> margins;
  for (std::size_t at = 0; at < amounts.size(); at += 2) {
    if (amounts[at] < 0 || amounts[at + 1] < 0) fail("the amounts {} include a negative one", joined(amounts));
    margins.push_back({amounts[at], amounts[at + 1]});
  }
  return margins;
}

Ints transpose_order(const Operands& in) {
  const Shape& shape = in.shape();
  Ints order = in.is_tosa() ? in.options().integers("perms") : in.ints(1, shape.rank());
  for (int& axis : order) axis = shape.resolve(axis);
  if (std::ssize(order) != shape.rank() || !is_permutation(order)) {
    fail("{} is not a permutation of {} axes", joined(order), shape.rank());
  }
  return order;
}

namespace shapes {
namespace {

Ints requested_sizes(const Operands& in) {
  const Tensor* list = in.find(1);
  if (in.is_tosa() || (list != nullptr && list->shape.rank() == 1 && is_integer(list->type))) return in.ints(1);
  const Ints sizes = in.options().integers("new_shape");
  // Early converters wrote a scalar's shape this way.
  return sizes == Ints{0} ? Ints() : sizes;
}

Shapes reshape(const Operands& in) {
  const Shape& from = in.shape();
  Ints sizes = requested_sizes(in);
  const auto open = static_cast<int>(std::ranges::find(sizes, -1) - sizes.begin());
  const bool has_open_axis = open < std::ssize(sizes);
  if (has_open_axis) sizes[open] = 1;
  Sizes result = sizes_of(Shape(sizes));
  if (has_open_axis)
    result[open] = {from.elements() / std::max<std::int64_t>(Shape(sizes).elements(), 1), !from.is_static()};
  const Shape to = shape_of(result);
  if (from.is_static() && from.elements() != to.elements()) fail("{} cannot be reshaped to {}", from.text(), to.text());
  return {to};
}

Shapes squeeze(const Operands& in) {
  const Shape& shape = in.shape();
  Ints axes = in.options().integers("squeeze_dims");
  for (int& axis : axes) axis = shape.resolve(axis);
  if (axes.empty() && !shape.is_static()) throw UnknownValue();
  Sizes sizes;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axes.empty() ? shape[axis] != 1 : std::ranges::count(axes, axis) == 0) {
      sizes.push_back(size_of(shape, axis));
    } else if (shape[axis] != 1 && !shape.is_dynamic(axis)) {
      fail("axis {} of {} cannot be squeezed", axis, shape.text());
    }
  }
  return {shape_of(sizes)};
}

Shapes expand_dims(const Operands& in) {
  return {with_new_axis(in.shape(), in.integer(1), {1})};
}

Shapes transpose(const Operands& in) {
  return {in.shape().permuted(transpose_order(in))};
}

Shapes reverse(const Operands& in) {
  const Shape& shape = in.shape();
  for (const int axis : in.is_tosa() ? Ints{in.options().integer("axis")} : in.ints(1)) shape.resolve(axis);
  return {shape};
}

Shapes reverse_sequence(const Operands& in) {
  const Shape& shape = in.shape();
  const int batch = shape.resolve(in.options().integer("batch_dim"));
  if (batch == shape.resolve(in.options().integer("seq_dim"))) fail("the batch and the sequence are one axis");
  matched(size_of(shape, batch), size_of(in.shape(1, 1), 0), "batch sizes");
  return {shape};
}

Shapes pad(const Operands& in) {
  Sizes sizes = sizes_of(in.shape());
  if (in.is_tosa() || in.find(2) != nullptr) in.expect_elements(2, 1);
  const std::vector<Margin> margins = margins_in(in, 1, in.shape().rank());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto [before, after] = margins[axis];
    if (in.kind() == Kind::MirrorPad && !sizes[axis].dynamic && std::max(before, after) > sizes[axis].value) {
      fail("{} cells cannot be mirrored from {}", std::max(before, after), sizes[axis].value);
    }
    sizes[axis].value += std::int64_t{before} + after;
  }
  return {shape_of(sizes)};
}

Shapes tile(const Operands& in) {
  Sizes sizes = sizes_of(in.shape());
  const Ints copies = in.ints(1, in.shape().rank());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis].value *= copies[axis];
  return {shape_of(sizes)};
}

Shapes broadcast_to(const Operands& in) {
  const Shape to(in.ints(1));
  if (broadcast(in.shape(), to).sizes() != to.sizes() && in.shape().is_static()) {
    fail("{} does not broadcast to {}", in.shape().text(), to.text());
  }
  return {to};
}

void divide(Size& size, std::int64_t block) {
  if (!size.dynamic && size.value % block != 0) fail("{} does not divide into blocks of {}", size.value, block);
  size.value /= block;
}

void multiply(Size& size, std::int64_t block) {
  size.value = shape_of({{size.value * block}})[0];
}

int checked_block(int block) {
  if (block < 1) fail("the block size is {}", block);
  return block;
}

Shapes trade_space_and_depth(const Operands& in) {
  Sizes sizes = sizes_of(in.shape(0, 4));
  const int block = checked_block(in.options().integer("block_size"));
  const bool to_depth = in.kind() == Kind::SpaceToDepth;
  for (const std::size_t axis : {1, 2}) {
    divide(sizes[to_depth ? axis : 3], block);
    multiply(sizes[to_depth ? 3 : axis], block);
  }
  return {shape_of(sizes)};
}

Shapes trade_space_and_batch(const Operands& in) {
  Sizes sizes = sizes_of(in.shape());
  const int axes = in.shape(1, 1)[0];
  if (axes >= std::ssize(sizes)) fail("{} block sizes do not fit an input of rank {}", axes, sizes.size());
  const Ints blocks = in.ints(1, axes);
  const std::vector<Margin> margins = margins_in(in, 2, axes);
  const bool to_batch = in.kind() == Kind::SpaceToBatchNd;
  for (int axis = 0; axis < axes; ++axis) {
    Size& space = sizes[axis + 1];
    const std::int64_t margin = std::int64_t{margins[axis].before} + margins[axis].after;
    if (to_batch) space.value += margin;
    divide(to_batch ? space : sizes[0], checked_block(blocks[axis]));
    multiply(to_batch ? sizes[0] : space, blocks[axis]);
    if (!to_batch) space.value -= margin;
  }
  return {shape_of(sizes)};
}

Shapes matrix_diagonal(const Operands& in) {
  return {with_new_axis(in.shape(), -1, size_of(in.shape(), -1))};
}

const Rules kRules{
    {Kind::Reshape, reshape},
    {Kind::TosaReshape, reshape},
    {Kind::TosaIdentity, unchanged},
    {Kind::Densify, unchanged},
    {Kind::Squeeze, squeeze},
    {Kind::ExpandDims, expand_dims},
    {Kind::Transpose, transpose},
    {Kind::TosaTranspose, transpose},
    {Kind::ReverseV2, reverse},
    {Kind::TosaReverse, reverse},
    {Kind::ReverseSequence, reverse_sequence},
    {Kind::Pad, pad},
    {Kind::PadV2, pad},
    {Kind::MirrorPad, pad},
    {Kind::TosaPad, pad},
    {Kind::Tile, tile},
    {Kind::TosaTile, tile},
    {Kind::BroadcastTo, broadcast_to},
    {Kind::SpaceToDepth, trade_space_and_depth},
    {Kind::DepthToSpace, trade_space_and_depth},
    {Kind::SpaceToBatchNd, trade_space_and_batch},
    {Kind::BatchToSpaceNd, trade_space_and_batch},
    {Kind::MatrixDiag, matrix_diagonal},
};

}  // namespace
}  // namespace shapes
}  // namespace passlens
