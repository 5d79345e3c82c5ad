// Arithmetic on two operands that broadcast, in floats and in plain integers.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "eval/kernels/quantized_arithmetic.h"
#include "eval/scaling.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;
/// For results that wrap.
using Unsigned = std::uint64_t;

Integer divisor(Integer value) {
  if (value == 0) fail("it divides by zero");
  return value;
}

Integer quotient(Integer a, Integer b) {
  return b == -1 ? static_cast<Integer>(-static_cast<Unsigned>(a)) : a / divisor(b);
}

Integer floor_remainder(Integer a, Integer b) {
  const Integer rest = b == -1 ? 0 : a % divisor(b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

Integer floor_quotient(Integer a, Integer b) {
  return quotient(a, b) - (floor_remainder(a, b) != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Integer power(Integer base, Integer exponent) {
  if (exponent < 0) fail("an integer has the negative exponent {}", exponent);
  Unsigned result = 1;
  for (auto square = static_cast<Unsigned>(base); exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 == 1) result *= square;
  }
  return static_cast<Integer>(result);
}

template <typename Function>
Integer wrapping(Integer a, Integer b) {
  return static_cast<Integer>(Function()(static_cast<Unsigned>(a), static_cast<Unsigned>(b)));
}

Integer squared_difference(Integer a, Integer b) {
  return power(wrapping<std::minus<>>(a, b), 2);
}

float float_floor_remainder(float a, float b) {
  const float rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

void on_integers(Call& call, Integer (*function)(Integer, Integer)) {
  const Bounds bounds = activation_bounds(call);
  const bool is_bounded = bounds.low > -2;
  const Integer low = is_bounded ? rounded(bounds.low) : INT64_MIN;
  const Integer high = is_bounded && bounds.high < 7 ? rounded(bounds.high) : INT64_MAX;
  call.zip<Integer>([=](Integer a, Integer b) { return std::clamp(function(a, b), low, high); });
}

/// `quantized` may be null where only stored numbers matter or no runtime has such a kernel.
template <typename Function>
void arithmetic(Call& call, Function on_floats, Integer (*on_plain)(Integer, Integer), Kernel quantized = nullptr) {
  if (is_float(call.input().type)) {
    call.zip<float>(on_floats);
  } else if (is_scaled(call.input()) && quantized != nullptr) {
    quantized(call);
  } else {
    on_integers(call, on_plain);
  }
}

/// The same for the four operators that have a fused activation.
template <typename Function>
void activated(Call& call, Function on_floats, Integer (*on_plain)(Integer, Integer), Kernel quantized) {
  const Bounds bounds = activation_bounds(call);
  const auto clamped = [=](float a, float b) {
    const float value = on_floats(a, b);
    const float raised = value < bounds.low ? bounds.low : value;
    return raised > bounds.high ? bounds.high : raised;
  };
  arithmetic(call, clamped, on_plain, quantized);
}

void add(Call& call) {
  activated(call, std::plus(), wrapping<std::plus<>>, add_quantized);
}

void subtract(Call& call) {
  activated(call, std::minus(), wrapping<std::minus<>>, add_quantized);
}

void multiply(Call& call) {
  const int shift = call.is_tosa() && !is_float(call.input().type) ? call.integer(2) : 0;
  if (shift == 0) {
    activated(call, std::multiplies(), wrapping<std::multiplies<>>, multiply_quantized);
  } else {
    call.zip<Integer>([shift](Integer a, Integer b) { return tosa_scaled(a, b, shift); });
  }
}

void divide(Call& call) {
  activated(call, std::divides(), quotient, divide_quantized);
}

void extreme(Call& call) {
  const bool is_maximum = call.kind() == Kind::Maximum || call.kind() == Kind::TosaMaximum;
  if (!is_float(call.input().type)) {
    call.zip<Integer>([=](Integer a, Integer b) { return (a > b) == is_maximum ? a : b; });
  } else if (!call.is_tosa()) {
    call.zip<float>([=](float a, float b) { return (is_maximum ? a > b : a < b) ? a : b; });
  } else {
    const bool ignores_nan = call.options().symbol("nan_mode") == "IGNORE";
    call.zip<float>([=](float a, float b) {
      if (std::isunordered(a, b)) return std::isnan(a) == ignores_nan ? b : a;
      return (a > b) == is_maximum ? a : b;
    });
  }
}

void raise_to_power(Call& call) {
  arithmetic(call, [](float a, float b) { return std::pow(a, b); }, power);
}

void square_difference(Call& call) {
  arithmetic(call, [](float a, float b) { return (a - b) * (a - b); }, squared_difference, square_difference_quantized);
}

void floor_divide(Call& call) {
  arithmetic(call, [](float a, float b) { return static_cast<float>(std::floor(double{a} / b)); }, floor_quotient);
}

void prelu(Call& call) {
  if (is_float(call.input().type)) {
    call.zip<float>([](float x, float slope) { return x >= 0 ? x : x * slope; });
  } else {
    prelu_quantized(call);
  }
}

template <typename T>
void add_all(Call& call) {
  const Array<T> sums = call.make<T>(call.elements());
  std::ranges::fill(sums, T());
  for (std::size_t index = 0; index < call.count(); ++index) {
    std::ranges::transform(sums, call.read_broadcast<T>(index), sums.begin(), [](T a, T b) {
      if constexpr (std::is_integral_v<T>)
        return wrapping<std::plus<>>(a, b);
      else
        return a + b;
    });
  }
  call.write(sums);
}

const Kernels kKernels{
    {Kind::Add, add},
    {Kind::TosaAdd, add},
    {Kind::Sub, subtract},
    {Kind::TosaSub, subtract},
    {Kind::Mul, multiply},
    {Kind::TosaMul, multiply},
    {Kind::Div, divide},
    {Kind::TosaIntDiv, divide},
    {Kind::Maximum, extreme},
    {Kind::Minimum, extreme},
    {Kind::TosaMaximum, extreme},
    {Kind::TosaMinimum, extreme},
    {Kind::Pow, raise_to_power},
    {Kind::TosaPow, raise_to_power},
    {Kind::SquaredDifference, square_difference},
    {Kind::FloorDiv, floor_divide},
    {Kind::FloorMod, [](Call& call) { arithmetic(call, float_floor_remainder, floor_remainder); }},
    {Kind::Atan2, [](Call& call) { call.zip<float>([](float y, float x) { return std::atan2(y, x); }); }},
    {Kind::Prelu, prelu},
    {Kind::AddN, [](Call& call) { is_float(call.input().type) ? add_all<float>(call) : add_all<Integer>(call); }},
};

}  // namespace
}  // namespace passlens::eval
