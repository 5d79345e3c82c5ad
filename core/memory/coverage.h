#pragma once

#include <cstdint>
#include <vector>

#include "memory/block.h"

namespace passlens::memory {

/// For each moment from 0, how many addresses the placed blocks that are live then cover between them.
std::vector<std::int64_t> covered_bytes(const std::vector<Block>& blocks, int moments);

}  // namespace passlens::memory
