#include "ir/sparse.h"

#include "base/error.h"
#include "base/limits.h"

namespace passlens {
namespace {

void require_fit(bool holds) {
  if (!holds) fail("a sparse tensor's layout does not fit its shape");
}

/// The size and dense stride of each axis, and then of each block axis.
struct Axes {
  Ints sizes;
  std::vector<std::int64_t> strides;
};

Axes expanded_axes(const Sparsity& sparsity, const Shape& shape) {
  Axes axes{shape.sizes(), strides_of(shape)};
  const Ints level_of = inverse(sparsity.traversal_order);
  for (const int axis : sparsity.block_map) {
    require_fit(axis >= 0 && axis < shape.rank());
    const int block = sparsity.dimensions[level_of[axes.sizes.size()]].dense_size;
    require_fit(block > 0 && axes.sizes[axis] > 0 && axes.sizes[axis] % block == 0);
    axes.sizes.push_back(block);
    axes.strides.push_back(axes.strides[axis]);
    axes.sizes[axis] /= block;
    axes.strides[axis] *= block;
  }
  return axes;
}

}  // namespace

std::vector<std::int64_t> dense_positions(const Sparsity& sparsity, const Shape& shape) {
  const std::size_t levels = shape.sizes().size() + sparsity.block_map.size();
  require_fit(sparsity.traversal_order.size() == levels && sparsity.dimensions.size() == levels &&
              is_permutation(sparsity.traversal_order));
  if (shape.elements() > limits::kCheckBytes / 8)
    fail("a sparse tensor of shape {} is too large to expand", shape.text());
  const Axes axes = expanded_axes(sparsity, shape);
  std::vector<std::int64_t> positions{0};
  for (std::size_t level = 0; level < levels; ++level) {
    const Sparsity::Dimension& dimension = sparsity.dimensions[level];
    const int size = axes.sizes[sparsity.traversal_order[level]];
    const std::int64_t stride = axes.strides[sparsity.traversal_order[level]];
    require_fit(dimension.is_dense ? dimension.dense_size == size : dimension.segments.size() > positions.size());
    std::vector<std::int64_t> deeper;
    for (std::size_t parent = 0; parent < positions.size(); ++parent) {
      const int begin = dimension.is_dense ? 0 : dimension.segments[parent];
      const int end = dimension.is_dense ? size : dimension.segments[parent + 1];
      require_fit(dimension.is_dense ||
                  (begin >= 0 && begin <= end && end - begin <= size && end <= std::ssize(dimension.indices)));
      for (int at = begin; at < end; ++at) {
        const int index = dimension.is_dense ? at : dimension.indices[at];
        require_fit(index >= 0 && index < size);
        deeper.push_back(positions[parent] + index * stride);
      }
    }
    positions = std::move(deeper);
  }
  return positions;
}

}  // namespace passlens
