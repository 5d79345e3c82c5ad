#pragma once

#include <cstdint>

#include "base/rounding.h"

namespace passlens::memory {

/// The runtime rounds the size of every buffer up to this.
constexpr std::int64_t kAlignment = 16;

constexpr std::int64_t aligned(std::int64_t bytes, std::int64_t alignment = kAlignment) {
  return round_up(bytes, alignment);
}

/// Bytes that are needed from one moment to another, both included.
struct Block {
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
  /// Negative until it is placed.
  std::int64_t offset = -1;

  std::int64_t end() const { return offset + bytes; }
};

}  // namespace passlens::memory
