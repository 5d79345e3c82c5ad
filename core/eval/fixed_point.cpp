#include "eval/fixed_point.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"

namespace passlens::eval {
namespace {

constexpr std::int32_t kRootOfHalf = 1518500250;

template <int IntegerBits>
using Fixed = gemmlowp::FixedPoint<std::int32_t, IntegerBits>;
template <int IntegerBits>
using ShortFixed = gemmlowp::FixedPoint<std::int16_t, IntegerBits>;

template <int IntegerBits>
std::int16_t tanh_with(std::int16_t x) {
  return gemmlowp::tanh(ShortFixed<IntegerBits>::FromRaw(x)).raw();
}

int leading_zeros(std::int32_t x) {
  return std::countl_zero(static_cast<std::uint32_t>(x));
}

}  // namespace

Multiplier quantize_multiplier(double real) {
  if (!std::isfinite(real)) fail("its scales give a multiplier of {}", real);
  int shift = 0;
  std::int64_t value = rounded(std::frexp(real, &shift) * 0x1p31);
  if (value > INT32_MAX) {
    value /= 2;
    ++shift;
  }
  if (shift < -31) return {};
  if (shift > 30) return {INT32_MAX, 30};
  return {static_cast<std::int32_t>(value), shift};
}

std::int32_t short_multiplier(Multiplier multiplier) {
  return saturated((std::int64_t{multiplier.value} + (1 << 15)) >> 16, kInt16Range);
}

std::int64_t scaled_wide(std::int64_t x, Multiplier multiplier) {
  return saturated(tosa_scaled(x, short_multiplier(multiplier), 15 - multiplier.shift), kInt32Range);
}

std::int64_t tosa_scaled(std::int64_t x, std::int64_t multiplier, int shift, bool rounds_twice) {
  shift = std::clamp(shift, 0, 62);
  std::int64_t half = std::int64_t{1} << shift >> 1;
  if (rounds_twice && shift > 31) half += x >= 0 ? 1 << 30 : -(1 << 30);
  const std::uint64_t product = static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(multiplier);
  return static_cast<std::int64_t>(product + static_cast<std::uint64_t>(half)) >> shift;
}

bool is_power_of_two(float scale, int& exponent) {
  const float logarithm = std::log2(scale);
  exponent = saturated(rounded(logarithm), kInt16Range);
  return std::abs(logarithm - static_cast<float>(exponent)) < 1e-3F;
}

Multiplier reciprocal(std::int32_t x, int integer_bits) {
  if (x <= 0) fail("it divides by zero");
  const int zeros = leading_zeros(x);
  const auto fraction = static_cast<std::int32_t>((static_cast<std::uint32_t>(x) << zeros) - (1U << 31));
  return {gemmlowp::one_over_one_plus_x_for_x_in_0_1(Fixed<0>::FromRaw(fraction)).raw(), zeros - integer_bits};
}

Multiplier reciprocal_square_root(std::int32_t x) {
  if (x <= 1) return {INT32_MAX, 0};
  int right_shift = 11;
  for (; x >= 1 << 29; x /= 4) ++right_shift;
  const int pairs = (leading_zeros(x) - 1) / 2 - 1;
  right_shift -= pairs;
  const auto half = gemmlowp::SaturatingRoundingMultiplyByPOT<-1>(Fixed<3>::FromRaw(x << (2 * pairs) >> 1));
  const auto three_halves = Fixed<3>::FromRaw(3 << 27);
  auto root = Fixed<3>::One();
  for (int newton_step = 0; newton_step < 5; ++newton_step) {
    root = gemmlowp::Rescale<3>(three_halves * root - half * gemmlowp::Rescale<3>(root * root * root));
  }

  const std::int32_t value = high_product(root.raw(), kRootOfHalf);
  return right_shift < 0 ? Multiplier{value << -right_shift, 0} : Multiplier{value, -right_shift};
}

std::int32_t exp_of_negative(std::int32_t x) {
  return gemmlowp::exp_on_negative_values(Fixed<5>::FromRaw(std::min(x, 0))).raw();
}

std::int32_t natural_logarithm(std::int32_t x, int integer_bits) {
  // x is r * 2^e, where e is an odd number of quarters and r is near 2^-0.25. Of two such splits, one fits.
  const auto shifted = [](std::int64_t value, int bits) { return saturated(value << bits, kInt32Range); };
  const int zeros = leading_zeros(x);
  const int lower_zeros = leading_zeros(high_product(x, kRootOfHalf)) - 1;
  const auto r = Fixed<0>::FromRaw(
      std::min(shifted(high_product(shifted(x, zeros - 1), kRootOfHalf), 1), shifted(x, lower_zeros)));
  const int quarters = std::max(4 * (integer_bits - zeros) + 1, 4 * (integer_bits - lower_zeros) - 1);

  // A rational function then gives the logarithm of r relative to that centre.
  const auto constant = Fixed<0>::FromRaw;
  const Fixed<0> centre = constant(1805811301);
  const Fixed<0> p = gemmlowp::RoundingHalfSum(r, centre);
  const Fixed<0> q = (r - centre) + (r - centre);
  const Fixed<0> numerator = q * r + q * (q * q) * constant(117049297);
  const Fixed<0> excess = p * (constant(1057819769) + q + constant(127690142) * (q * q)) + constant(638450708) * q;
  const Fixed<0> log_of_two = constant(1488522236);
  return gemmlowp::Rescale<5>(Fixed<6>::FromRaw(quarters << 23) * log_of_two +
                              gemmlowp::Rescale<6>(numerator) * gemmlowp::one_over_one_plus_x_for_x_in_0_1(excess))
      .raw();
}

std::int32_t series_logistic(std::int32_t x) {
  return gemmlowp::logistic(ShortFixed<3>::FromRaw(static_cast<std::int16_t>(x))).raw();
}

std::int32_t series_tanh(std::int32_t x, int integer_bits) {
  constexpr std::array kVariants{tanh_with<0>, tanh_with<1>, tanh_with<2>, tanh_with<3>,
                                 tanh_with<4>, tanh_with<5>, tanh_with<6>};
  if (integer_bits < 0 || integer_bits >= std::ssize(kVariants)) fail("its state has {} integer bits", integer_bits);
  return kVariants.at(integer_bits)(static_cast<std::int16_t>(x));
}

}  // namespace passlens::eval
