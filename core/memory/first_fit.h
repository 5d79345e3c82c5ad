#pragma once

#include <cstdint>
#include <vector>

namespace passlens::memory {

/// Bytes that are needed from one moment to another, both included.
struct Block {
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
  /// Negative until it is placed.
  std::int64_t offset = -1;
};

/// Places the blocks that have no offset as TFLite Micro does: largest first, and of equals the later one first, each
/// in the lowest gap. Moments may not be negative. Returns the end of the highest block.
std::int64_t place_first_fit(std::vector<Block>& blocks);

}  // namespace passlens::memory
