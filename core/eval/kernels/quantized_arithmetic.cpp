#include "eval/kernels/quantized_arithmetic.h"

#include <algorithm>
#include <bit>

#include "eval/scaling.h"

namespace passlens::eval {
namespace {

/// The scalings of both inputs, and of the output within its activation.
struct Scalings {
  Scaling left;
  Scaling right;
  Scaling output;

  explicit Scalings(const Call& call)
      : left(scaling_of(call.input(0))), right(scaling_of(call.input(1))), output(output_scaling(call)) {
    if (bits_of(call.input(0).type) > 16 || call.input(0).type != call.input(1).type) call.refuse_types();
  }

  /// Writes `function` of each pair. Its arguments and its result are without their zero points.
  template <typename Function>
  void apply(Call& call, Function function) const {
    call.zip<std::int32_t>([*this, function](std::int64_t a, std::int64_t b) {
      return output.store(function(a - left.zero_point, b - right.zero_point));
    });
  }
};

/// Brings both operands to one scale, finer by `bits` than twice the coarser of theirs.
struct CommonScale {
  int bits;
  double coarse;
  Multiplier left;
  Multiplier right;

  CommonScale(const Scalings& scalings, int extra_bits)
      : bits(extra_bits),
        coarse(2.0 * std::max(scalings.left.scale, scalings.right.scale)),
        left(quantize_multiplier(scalings.left.scale / coarse)),
        right(quantize_multiplier(scalings.right.scale / coarse)) {}

  std::int64_t sum(std::int64_t a, std::int64_t b, int sign) const {
    return scaled(a << bits, left) + sign * scaled(b << bits, right);
  }
};

/// With int16 and scales that are powers of two, LiteRT only shifts. Returns whether that applies.
bool add_by_shifting(Call& call, const Scalings& scalings, int sign) {
  int left = 0;
  int right = 0;
  int output = 0;
  if (call.output().type != DataType::Int16 || !call.options().flag("pot_scale_int16") ||
      !is_power_of_two(scalings.left.scale, left) || !is_power_of_two(scalings.right.scale, right) ||
      !is_power_of_two(scalings.output.scale, output) || std::max(left, right) != output) {
    return false;
  }
  scalings.apply(call, [=](std::int64_t a, std::int64_t b) {
    return rounding_shift(a, output - left) + sign * rounding_shift(b, output - right);
  });
  return true;
}

}  // namespace

void add_quantized(Call& call) {
  const Scalings scalings(call);
  const int sign = call.kind() == Kind::Sub ? -1 : 1;
  if (add_by_shifting(call, scalings, sign)) return;
  const CommonScale common(scalings, call.output().type == DataType::Int16 ? 15 : 20);
  const Multiplier back = quantize_multiplier(common.coarse / (1 << common.bits) / scalings.output.scale);
  scalings.apply(call, [=](std::int64_t a, std::int64_t b) { return scaled(common.sum(a, b, sign), back); });
}

void square_difference_quantized(Call& call) {
  const Scalings scalings(call);
  const CommonScale common(scalings, call.output().type == DataType::Int16 ? 0 : 7);
  const Multiplier back =
      quantize_multiplier(common.coarse * common.coarse / (1 << 2 * common.bits) / scalings.output.scale);
  scalings.apply(call, [=](std::int64_t a, std::int64_t b) {
    const std::int64_t difference = common.sum(a, b, -1);
    return scaled(difference * difference, back);
  });
}

void multiply_quantized(Call& call) {
  const Scalings scalings(call);
  const Multiplier factor =
      quantize_multiplier(double{scalings.left.scale} * scalings.right.scale / scalings.output.scale);
  scalings.apply(call, [=](std::int64_t a, std::int64_t b) { return scaled(a * b, factor); });
}

void divide_quantized(Call& call) {
  const Scalings scalings(call);
  const Multiplier factor =
      quantize_multiplier(scalings.left.scale / (double{scalings.right.scale} * scalings.output.scale));
  scalings.apply(call, [=](std::int64_t a, std::int64_t b) {
    const auto numerator = static_cast<std::int32_t>(b < 0 ? -a : a);
    const Multiplier inverse = reciprocal(static_cast<std::int32_t>(std::abs(b)), 31);
    const int headroom = std::countl_zero(static_cast<std::uint32_t>(numerator < 0 ? ~numerator : numerator)) - 1;
    const std::int32_t quotient = high_product(numerator << headroom, inverse.value);
    return scaled(quotient, {factor.value, factor.shift + inverse.shift - headroom});
  });
}

void prelu_quantized(Call& call) {
  const Scalings scalings(call);
  const Multiplier above = quantize_multiplier(double{scalings.left.scale} / scalings.output.scale);
  const Multiplier below =
      quantize_multiplier(double{scalings.left.scale} * scalings.right.scale / scalings.output.scale);
  scalings.apply(
      call, [=](std::int64_t x, std::int64_t slope) { return x >= 0 ? scaled(x, above) : scaled(x * slope, below); });
}

}  // namespace passlens::eval
