#pragma once

#include <algorithm>
#include <cstdint>

#include "base/rounding.h"

namespace passlens::npu {

constexpr std::int64_t round_down(std::int64_t value, std::int64_t unit) {
  return value / unit * unit;
}
constexpr double ratio(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// The NPU stores channels in bricks of this many.
inline constexpr std::int64_t kBrick = 16;
/// A command holds sizes in 16 bits.
inline constexpr std::int64_t kLongestAxis = 1 << 16;

/// Height, width and channels: all that the NPU knows of shape. No side is less than 1.
struct Box {
  std::int64_t h = 1;
  std::int64_t w = 1;
  std::int64_t c = 1;

  constexpr std::int64_t area() const { return h * w; }
  constexpr std::int64_t volume() const { return h * w * c; }
  constexpr Box with_height(std::int64_t height) const { return {height, w, c}; }
  constexpr Box with_depth(std::int64_t depth) const { return {h, w, depth}; }
  constexpr Box clipped_to(const Box& limit) const {
    return {std::min(h, limit.h), std::min(w, limit.w), std::min(c, limit.c)};
  }
  /// How many of `unit` cover this box, along each axis.
  constexpr Box counted_in(const Box& unit) const {
    return {divide_up(h, unit.h), divide_up(w, unit.w), divide_up(c, unit.c)};
  }
  constexpr Box rounded_to(const Box& unit) const {
    return {round_up(h, unit.h), round_up(w, unit.w), round_up(c, unit.c)};
  }

  bool operator==(const Box&) const = default;
};

}  // namespace passlens::npu
