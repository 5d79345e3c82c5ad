#pragma once

#include <cstdint>
#include <vector>

#include "memory/block.h"

namespace passlens::memory {

/// Places the blocks that have no offset as TFLite Micro does: largest first, and of equals the later one first, each
/// in the lowest gap. Moments may not be negative. Returns the end of the highest block.
std::int64_t place_first_fit(std::vector<Block>& blocks);

}  // namespace passlens::memory
