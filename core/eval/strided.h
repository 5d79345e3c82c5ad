#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/shape.h"

namespace passlens::eval {

/// One loop of a nest that visits elements: how many times, and how many elements apart.
struct Stride {
  std::int64_t count = 1;
  std::int64_t step = 0;
};
/// Outermost loop first.
using Walk = std::vector<Stride>;

/// Every element of a shape, in order.
Walk walk_of(const Shape& shape);
/// Every element of a shape, with its axes visited in another order.
Walk permuted_walk(const Shape& shape, std::span<const int> order);
/// The elements of `from`, repeated to fill `to`.
Walk broadcast_walk(const Shape& from, const Shape& to);

/// Packs the elements, of `width` bytes each, that a walk visits.
void gather_strided(void* to, const void* from, const Walk& walk, std::size_t width);
/// The reverse: spreads packed elements along a walk.
void scatter_strided(void* to, const void* from, const Walk& walk, std::size_t width);

}  // namespace passlens::eval
