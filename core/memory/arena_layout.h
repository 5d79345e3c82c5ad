#pragma once

#include <cstdint>
#include <vector>

#include "ir/model.h"
#include "memory/block.h"

namespace passlens::memory {

/// The head of the arena as TFLite Micro lays it out: the model's plan, with everything else fitted around it.
struct ArenaLayout {
  std::int64_t head_bytes = 0;
  /// For each subgraph, each tensor's offset by slot(); -1 for one that is not in the head.
  std::vector<std::vector<std::int64_t>> offsets;
  /// Tensors and scratch buffers in the head.
  std::int64_t buffers = 0;
  std::int64_t scratch_buffers = 0;
};

ArenaLayout arena_layout(const Model& model);

}  // namespace passlens::memory
