// Operators that keep the elements of one tensor and arrange them anew.
#include <algorithm>
#include <numeric>

#include "eval/elements.h"
#include "ir/shapes/geometry.h"

namespace passlens::eval {
namespace {

void keep_bytes(Call& call) {
  if (call.input().type != call.output().type) call.refuse_types();
  call.write(call.input().data);
}

void transpose(Call& call) {
  write_walk(call, read_elements(call), permuted_walk(call.shape(), transpose_order(call)));
}

void slice(Call& call) {
  Walk walk = walk_of(call.shape());
  const std::vector<SliceRanges::Range> ranges = slice_ranges(call).ranges;
  std::int64_t first = 0;
  for (std::size_t axis = 0; axis < walk.size(); ++axis) {
    const auto [begin, count, stride] = ranges[axis];
    first += begin * walk[axis].step;
    walk[axis] = {count, count > 1 ? stride * walk[axis].step : 0};
  }
  write_walk(call, read_elements(call), walk, first);
}

void reverse(Call& call) {
  Walk walk = walk_of(call.shape());
  const std::vector<bool> reversed = reduced_axes(call);
  std::int64_t first = 0;
  for (std::size_t axis = 0; axis < walk.size(); ++axis) {
    if (!reversed[axis]) continue;
    first += (walk[axis].count - 1) * walk[axis].step;
    walk[axis].step = -walk[axis].step;
  }
  write_walk(call, read_elements(call), walk, first);
}

void reverse_sequence(Call& call) {
  const int batch_axis = call.shape().resolve(call.options().integer("batch_dim"));
  const int sequence_axis = call.shape().resolve(call.options().integer("seq_dim"));
  const Walk walk = walk_of(call.shape());
  const Stride batch = walk[batch_axis];
  const Stride sequence = walk[sequence_axis];
  const Ints lengths = call.ints(1);
  const Elements from = read_elements(call);
  const MutableElements to = make_elements(call, call.elements());
  for (std::int64_t index = 0, count = call.elements(); index < count; ++index) {
    const int length = lengths[index / batch.step % batch.count];
    if (length > sequence.count) fail("a sequence of {} is longer than its axis", length);
    const std::int64_t position = index / sequence.step % sequence.count;
    copy_elements(to, index, from, index + (position < length ? length - 1 - 2 * position : 0) * sequence.step);
  }
  write_elements(call, to);
}

void tile(Call& call) {
  const Walk plain = walk_of(call.shape());
  const Ints copies = call.ints(1);
  Walk walk;
  for (std::size_t axis = 0; axis < plain.size(); ++axis) walk.insert(walk.end(), {{copies[axis], 0}, plain[axis]});
  write_walk(call, read_elements(call), walk);
}

void broadcast_to(Call& call) {
  write_walk(call, read_elements(call), broadcast_walk(call.shape(), call.output().shape));
}

/// The cells of a padded tensor that are not padding. `margins` may cover only the leading axes.
struct Interior {
  Shape whole;
  Walk walk;
  std::int64_t first = 0;

  Interior(const Shape& inner, std::span<const Margin> margins) {
    Sizes sizes = sizes_of(inner);
    for (std::size_t axis = 0; axis < margins.size(); ++axis) {
      sizes[axis].value += std::int64_t{margins[axis].before} + margins[axis].after;
    }
    whole = shape_of(sizes);
    walk = walk_of(whole);
    for (int axis = 0; axis < inner.rank(); ++axis) walk[axis].count = inner[axis];
    for (std::size_t axis = 0; axis < margins.size(); ++axis) first += margins[axis].before * walk[axis].step;
  }
};

MutableElements padded(const Call& call, const Interior& interior, const Elements& fill) {
  MutableElements to = filled_elements(call, interior.whole.elements(), fill);
  if (call.shape().elements() > 0)
    scatter_strided(to.at(interior.first), read_elements(call).at(0), interior.walk, to.width);
  return to;
}

void pad(Call& call) {
  const Interior interior(call.shape(), margins_in(call, 1, call.shape().rank()));
  write_elements(call, padded(call, interior, call.find(2) != nullptr ? read_elements(call, 2) : zero_element(call)));
}

void mirror_pad(Call& call) {
  const std::vector<Margin> margins = margins_in(call, 1, call.shape().rank());
  const int skip = call.options().symbol("mode") == "SYMMETRIC" ? 0 : 1;
  std::vector<std::vector<std::int64_t>> indices(margins.size());
  for (int axis = 0; axis < call.shape().rank(); ++axis) {
    const std::int64_t size = call.shape()[axis];
    for (std::int64_t index = -margins[axis].before; index < size + margins[axis].after; ++index) {
      const std::int64_t outside = index < 0 ? skip - 1 - index : 2 * size - 1 - skip - index;
      indices[axis].push_back(index >= 0 && index < size ? index : std::clamp<std::int64_t>(outside, 0, size - 1));
    }
  }
  write_picked(call, indices);
}

void trade_space_and_depth(Call& call) {
  const int block = call.options().integer("block_size");
  const bool to_depth = call.kind() == Kind::SpaceToDepth;
  const Shape& deep = to_depth ? call.output().shape : call.shape();
  const int channels = deep[3] / block / block;
  const Shape blocks = to_depth ? Shape{deep[0], deep[1], block, deep[2], block, channels}
                                : Shape{deep[0], deep[1], deep[2], block, block, channels};
  write_walk(call, read_elements(call), permuted_walk(blocks, Ints{0, 1, 3, 2, 4, 5}));
}

/// The padding of SPACE_TO_BATCH_ND, or the cropping of its inverse, around a tensor on the spatial side.
Interior spatial_interior(const Call& call, const Shape& spatial) {
  std::vector<Margin> margins = margins_in(call, 2, call.shape(1)[0]);
  margins.insert(margins.begin(), Margin());
  return {spatial, margins};
}

/// Visits the uncropped spatial side in the order of the batched side.
Walk batched_walk(const Call& call, const Shape& spatial) {
  Walk walk = walk_of(spatial);
  Walk offsets;
  const Ints blocks = call.ints(1);
  for (std::size_t axis = 0; axis < blocks.size(); ++axis) {
    Stride& stride = walk[axis + 1];
    offsets.push_back({blocks[axis], stride.step});
    stride = {stride.count / blocks[axis], stride.step * blocks[axis]};
  }
  walk.insert(walk.begin(), offsets.begin(), offsets.end());
  return walk;
}

void space_to_batch(Call& call) {
  const Interior interior = spatial_interior(call, call.shape());
  const MutableElements whole = padded(call, interior, zero_element(call));
  write_walk(call, {whole.bytes, whole.width}, batched_walk(call, interior.whole));
}

void batch_to_space(Call& call) {
  const Interior interior = spatial_interior(call, call.output().shape);
  const MutableElements whole = make_elements(call, interior.whole.elements());
  scatter_strided(whole.at(0), read_elements(call).at(0), batched_walk(call, interior.whole), whole.width);
  write_walk(call, {whole.bytes, whole.width}, interior.walk, interior.first);
}

void matrix_diagonal(Call& call) {
  const std::int64_t size = call.shape()[-1];
  const MutableElements to = filled_elements(call, call.elements(), zero_element(call));
  const Walk diagonals{{call.shape().elements() / size, size * size}, {size, size + 1}};
  scatter_strided(to.at(0), read_elements(call).at(0), diagonals, to.width);
  write_elements(call, to);
}

const Kernels kKernels{
    {Kind::Reshape, keep_bytes},
    {Kind::Squeeze, keep_bytes},
    {Kind::ExpandDims, keep_bytes},
    {Kind::Densify, keep_bytes},
    {Kind::TosaReshape, keep_bytes},
    {Kind::TosaIdentity, keep_bytes},
    {Kind::Transpose, transpose},
    {Kind::TosaTranspose, transpose},
    {Kind::Slice, slice},
    {Kind::StridedSlice, slice},
    {Kind::TosaSlice, slice},
    {Kind::ReverseV2, reverse},
    {Kind::TosaReverse, reverse},
    {Kind::ReverseSequence, reverse_sequence},
    {Kind::Tile, tile},
    {Kind::TosaTile, tile},
    {Kind::BroadcastTo, broadcast_to},
    {Kind::Pad, pad},
    {Kind::PadV2, pad},
    {Kind::TosaPad, pad},
    {Kind::MirrorPad, mirror_pad},
    {Kind::SpaceToDepth, trade_space_and_depth},
    {Kind::DepthToSpace, trade_space_and_depth},
    {Kind::SpaceToBatchNd, space_to_batch},
    {Kind::BatchToSpaceNd, batch_to_space},
    {Kind::MatrixDiag, matrix_diagonal},
};

}  // namespace
}  // namespace passlens::eval
