#include "passes/shapes/extent.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <limits>

namespace passlens::passes {
namespace {

constexpr std::size_t kMostUnknowns = 8;

/// Numbers stay within what the int32 arithmetic of a model would give, so products of two cannot overflow here.
bool is_modest(const Extent& extent) {
  constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();
  return std::max(extent.factor, extent.offset) <= kLargest && std::min(extent.factor, extent.offset) >= -kLargest &&
         extent.unknowns.size() <= kMostUnknowns;
}

std::optional<Extent> tidied(Extent extent) {
  if (extent.factor == 0) extent.unknowns.clear();
  std::sort(extent.unknowns.begin(), extent.unknowns.end());
  return is_modest(extent) ? std::optional(extent) : std::nullopt;
}

std::optional<Extent> times(const Extent& a, const Extent& b) {
  if (!is_modest(a) || !is_modest(b)) return std::nullopt;
  if (b.is_known()) return tidied({a.factor * b.offset, a.unknowns, a.offset * b.offset});
  if (a.is_known()) return tidied({b.factor * a.offset, b.unknowns, b.offset * a.offset});
  if (a.offset != 0 || b.offset != 0) return std::nullopt;
  Extent result{a.factor * b.factor, a.unknowns};
  result.unknowns.insert(result.unknowns.end(), b.unknowns.begin(), b.unknowns.end());
  return tidied(result);
}

}  // namespace

std::optional<Extent> sum(const Extent& a, const Extent& b) {
  if (!is_modest(a) || !is_modest(b)) return std::nullopt;
  if (!a.is_known() && !b.is_known() && a.unknowns != b.unknowns) return std::nullopt;
  return tidied({a.factor + b.factor, a.is_known() ? b.unknowns : a.unknowns, a.offset + b.offset});
}

std::optional<Extent> difference(const Extent& a, const Extent& b) {
  const auto negated = times(b, Extent::of(-1));
  return negated ? sum(a, *negated) : std::nullopt;
}

std::optional<Extent> product(const Extents& factors) {
  std::optional result = Extent::of(1);
  for (const Extent& factor : factors) result = result ? times(*result, factor) : std::nullopt;
  return result;
}

std::optional<Extent> quotient(const Extent& a, const Extent& b) {
  const std::int64_t divisor = b.is_known() ? b.offset : b.factor;
  if (divisor <= 0 || a.factor % divisor != 0 || a.offset % divisor != 0) return std::nullopt;
  if (b.is_known()) return Extent{a.factor / divisor, a.unknowns, a.offset / divisor};
  if (a.offset != 0 || b.offset != 0 ||
      !std::includes(a.unknowns.begin(), a.unknowns.end(), b.unknowns.begin(), b.unknowns.end())) {
    return std::nullopt;
  }
  Ints left;
  std::set_difference(a.unknowns.begin(), a.unknowns.end(), b.unknowns.begin(), b.unknowns.end(),
                      std::back_inserter(left));
  return left.empty() ? Extent::of(a.factor / divisor) : Extent{a.factor / divisor, left};
}

std::optional<std::vector<std::int64_t>> known_numbers(const Extents& extents) {
  std::vector<std::int64_t> numbers;
  for (const Extent& extent : extents) {
    if (!extent.is_known()) return std::nullopt;
    numbers.push_back(extent.offset);
  }
  return numbers;
}

}  // namespace passlens::passes
