#include <algorithm>
#include <cmath>
#include <limits>

#include "eval/evaluator.h"
#include "eval/numbers.h"

namespace passlens::eval {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A complex value is compared as its parts.
Tensor as_real(Tensor value) {
  if (value.type != DataType::Complex64 && value.type != DataType::Complex128) return value;
  value.type = value.type == DataType::Complex64 ? DataType::Float32 : DataType::Float64;
  value.shape.append(2);
  return value;
}

template <typename T>
Difference measure(const Tensor& expected, const Tensor& actual) {
  const Options options;
  Budget budget(options);
  const Array<const T> left = decode<T>(budget, expected);
  const Array<const T> right = decode<T>(budget, actual);
  Difference result;
  for (std::size_t index = 0; index < left.size(); ++index) {
    const auto a = static_cast<double>(left[index]);
    const auto b = static_cast<double>(right[index]);
    if (std::isfinite(a)) result.magnitude = std::max(result.magnitude, std::abs(a));
    if (left[index] == right[index] || (std::isnan(a) && std::isnan(b))) continue;
    result.identical = false;
    // Integers too large for a double to tell apart still differ.
    const double gap = std::max(std::abs(a - b), std::is_integral_v<T> ? 1.0 : 0.0);
    result.largest = std::isnan(gap) ? kInfinity : std::max(result.largest, gap);
  }
  return result;
}

}  // namespace

Difference difference(const Tensor& expected, const Tensor& actual) {
  constexpr Difference kUnlike{false, kInfinity, 0};
  if (expected.type != actual.type || expected.shape.sizes() != actual.shape.sizes()) return kUnlike;
  if (bits_of(expected.type) == 0) return expected.data == actual.data ? Difference() : kUnlike;
  const Tensor left = as_real(expected);
  const Tensor right = as_real(actual);
  if (left.type == DataType::Float64) return measure<double>(left, right);
  if (is_float(left.type)) return measure<float>(left, right);
  return bits_of(left.type) < 32 ? measure<std::int32_t>(left, right) : measure<std::int64_t>(left, right);
}

}  // namespace passlens::eval
