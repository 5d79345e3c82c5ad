#pragma once

#include <algorithm>
#include <cstdint>

#include "ir/data_type.h"

// Integer arithmetic that rounds as the runtimes' reference kernels do. Overflow wraps or saturates; it is never
// undefined, since scales come from files.
namespace passlens::eval {

/// value * 2^(shift - 31). The shift is within [-31, 30].
struct Multiplier {
  std::int32_t value = 0;
  int shift = 0;
};
/// Throws Error if the number is not finite.
Multiplier quantize_multiplier(double real);

/// round(a * b / 2^31), with halves going up.
inline std::int32_t high_product(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(std::min<std::int64_t>((std::int64_t{a} * b + (1 << 30)) >> 31, INT32_MAX));
}

/// round(x / 2^bits), with halves going away from zero.
inline std::int64_t rounding_shift(std::int64_t x, int bits) {
  if (bits <= 0) return x;
  bits = std::min(bits, 62);
  return (x + (std::int64_t{1} << (bits - 1)) - (x < 0 ? 1 : 0)) >> bits;
}

/// TFLite's product of a 32-bit number and a multiplier, which rounds twice.
inline std::int64_t scaled(std::int64_t x, Multiplier multiplier) {
  const auto shifted = static_cast<std::int32_t>(x << std::max(multiplier.shift, 0));
  return rounding_shift(high_product(shifted, multiplier.value), -multiplier.shift);
}

/// TFLite's product of a 48-bit accumulator and a multiplier, of which it keeps 16 bits.
std::int64_t scaled_wide(std::int64_t x, Multiplier multiplier);
/// The top 16 bits of a multiplier's value, rounded.
std::int32_t short_multiplier(Multiplier multiplier);
/// TOSA's x * multiplier / 2^shift.
std::int64_t tosa_scaled(std::int64_t x, std::int64_t multiplier, int shift, bool rounds_twice = false);

inline std::int32_t saturated(std::int64_t x, IntegerRange range) {
  return static_cast<std::int32_t>(std::min(std::max(x, range.lowest), range.highest));
}
constexpr IntegerRange kInt8Range{INT8_MIN, INT8_MAX};
constexpr IntegerRange kInt16Range{INT16_MIN, INT16_MAX};
constexpr IntegerRange kInt32Range{INT32_MIN, INT32_MAX};

/// The nearest integer, with halves going away from zero. It stays within 2^62, and NaN gives 0.
inline std::int64_t rounded(double x) {
  constexpr double kLimit = 0x1p62;
  const double bounded = x > -kLimit ? std::min(x, kLimit) : (x < 0 ? -kLimit : 0);
  const auto whole = static_cast<std::int64_t>(bounded);
  const double rest = bounded - static_cast<double>(whole);
  return whole + (rest >= 0.5 ? 1 : 0) - (rest <= -0.5 ? 1 : 0);
}

/// The exponent of a scale that is a power of two, or near enough for LiteRT.
bool is_power_of_two(float scale, int& exponent);

/// 1 / x for a positive x with that many integer bits.
Multiplier reciprocal(std::int32_t x, int integer_bits);
/// 1 / sqrt(x) for an integer x.
Multiplier reciprocal_square_root(std::int32_t x);
/// exp(x) in Q0.31 for x <= 0 in Q5.26.
std::int32_t exp_of_negative(std::int32_t x);
/// log(x) in Q5.26 for x >= 1 with that many integer bits.
std::int32_t natural_logarithm(std::int32_t x, int integer_bits);
/// The logistic function in Q0.15 of x in Q3.12, by series.
std::int32_t series_logistic(std::int32_t x);
/// tanh in Q0.15 of a 16-bit x with 0 to 6 integer bits, by series.
std::int32_t series_tanh(std::int32_t x, int integer_bits);

}  // namespace passlens::eval
