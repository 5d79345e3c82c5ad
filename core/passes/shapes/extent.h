#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/shape.h"

namespace passlens::passes {

/// A size in terms of numbers that are known only at run time: factor * the product of the unknowns + offset.
struct Extent {
  /// 0 exactly when there are no unknowns.
  std::int64_t factor = 0;
  /// Sorted.
  Ints unknowns{};
  std::int64_t offset = 0;

  static Extent of(std::int64_t number) { return {.offset = number}; }
  bool is_known() const { return factor == 0; }
  bool operator==(const Extent&) const = default;
};
using Extents = std::vector<Extent>;

// Each gives nothing if an Extent cannot hold the result.

std::optional<Extent> sum(const Extent& a, const Extent& b);
std::optional<Extent> difference(const Extent& a, const Extent& b);
std::optional<Extent> product(const Extents& factors);
/// Only where the division leaves no remainder.
std::optional<Extent> quotient(const Extent& a, const Extent& b);

/// Nothing unless every one is known.
std::optional<std::vector<std::int64_t>> known_numbers(const Extents& extents);

}  // namespace passlens::passes
