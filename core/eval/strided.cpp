#include "eval/strided.h"

#include <algorithm>
#include <cstring>

namespace passlens::eval {
namespace {

/// A loop over both sides of a copy, with steps in bytes.
struct Loop {
  std::int64_t count;
  std::int64_t to_step;
  std::int64_t from_step;
};

[[gnu::always_inline]] inline void copy_row(std::byte* to, const std::byte* from, Loop loop, std::size_t width) {
  for (std::int64_t index = 0; index < loop.count; ++index) {
    std::memcpy(to + index * loop.to_step, from + index * loop.from_step, width);
  }
}

/// The innermost loop comes first.
void copy_nest(std::byte* to, const std::byte* from, std::span<const Loop> loops, std::size_t width) {
  const Loop loop = loops.back();
  if (loops.size() > 1) {
    for (std::int64_t index = 0; index < loop.count; ++index) {
      copy_nest(to + index * loop.to_step, from + index * loop.from_step, loops.first(loops.size() - 1), width);
    }
  } else if (width == 1) {
    copy_row(to, from, loop, 1);
  } else if (width == 4) {
    copy_row(to, from, loop, 4);
  } else if (width == 8) {
    copy_row(to, from, loop, 8);
  } else {
    copy_row(to, from, loop, width);
  }
}

void copy(void* to, const void* from, const Walk& walk, std::size_t width, bool gathers) {
  const auto element = static_cast<std::int64_t>(width);
  std::int64_t run = element;
  std::int64_t packed = element;
  std::vector<Loop> loops;
  for (auto stride = walk.rbegin(); stride != walk.rend(); packed *= stride->count, ++stride) {
    if (stride->count == 0) return;
    if (stride->count == 1) continue;
    const std::int64_t step = stride->step * element;
    if (loops.empty() && step == run) {
      run *= stride->count;
    } else {
      loops.push_back({stride->count, gathers ? packed : step, gathers ? step : packed});
    }
  }
  if (loops.empty()) loops.push_back({1, 0, 0});
  copy_nest(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), loops, static_cast<std::size_t>(run));
}

}  // namespace

Walk walk_of(const Shape& shape) {
  const std::vector<std::int64_t> strides = strides_of(shape);
  Walk walk(strides.size());
  for (int axis = 0; axis < shape.rank(); ++axis) walk[axis] = {shape[axis], strides[axis]};
  return walk;
}

Walk permuted_walk(const Shape& shape, std::span<const int> order) {
  const Walk plain = walk_of(shape);
  Walk walk;
  for (const int axis : order) walk.push_back(plain[axis]);
  return walk;
}

Walk broadcast_walk(const Shape& from, const Shape& to) {
  Walk walk = walk_of(from);
  walk.insert(walk.begin(), to.rank() - from.rank(), Stride());
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (walk[axis].count == 1) walk[axis] = {to[axis], 0};
  }
  return walk;
}

void gather_strided(void* to, const void* from, const Walk& walk, std::size_t width) {
  copy(to, from, walk, width, true);
}

void scatter_strided(void* to, const void* from, const Walk& walk, std::size_t width) {
  copy(to, from, walk, width, false);
}

}  // namespace passlens::eval
