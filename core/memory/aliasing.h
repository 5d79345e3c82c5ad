#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.h"
#include "memory/block.h"

namespace passlens::memory {

/// How far tensors that are live together may share bytes. Each level includes those before it.
enum class Aliasing : std::uint8_t {
  None,
  /// A RESHAPE shares its input's bytes, and an elementwise result replaces an input that is no longer needed.
  InPlace,
  /// A run of rows sits inside the tensor that it is cut from or joined into, so that the kernel copies it onto itself.
  Rows,
};

/// Blocks that move as one, with offsets from the start of the lowest. Moments are positions, as in Lifetime.
struct Cluster {
  std::vector<Block> blocks;
  /// For each block; None for a kernel's scratch.
  TensorIds tensors;
};

/// Everything that a graph keeps in the head, gathered into clusters wherever sharing bytes is safe.
/// A slice that is joined again can lie in its source as well as in the concatenation. That saves a copy but ties
/// the two together, which may cost more; `ties_slices` says whether to do it.
std::vector<Cluster> form_clusters(const Graph& graph, Aliasing aliasing, bool ties_slices = true);

/// The bytes that the clusters need at each of `positions` operators. No placement can be smaller than the largest.
std::vector<std::int64_t> live_bytes(const std::vector<Cluster>& clusters, int positions);

/// Whether the elements at one index of the axis lie together in memory.
bool is_outermost(const Shape& shape, int axis);

}  // namespace passlens::memory
