#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "eval/scaling.h"
#include "eval/tables.h"

namespace passlens::eval {
namespace {

void limit(Call& call, Bounds bounds) {
  if (is_float(call.input().type)) {
    return call.map<float>([bounds](float x) { return std::min(std::max(x, bounds.low), bounds.high); });
  }
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output()).within(bounds);
  const Multiplier factor = quantize_multiplier(double{from.scale} / to.scale);
  map_stored(call, [=](std::int64_t x) { return to.store(scaled(x - from.zero_point, factor)); });
}

void tosa_clamp(Call& call) {
  const auto bound = [&](std::string_view name) {
    const std::span<const std::byte> bytes = call.options().bytes(name);
    return Tensor{.type = call.input().type, .data = Constant(Bytes(bytes.begin(), bytes.end()))};
  };
  if (is_float(call.input().type)) {
    const float low = decode<float>(call.budget(), bound("min_val"))[0];
    const float high = decode<float>(call.budget(), bound("max_val"))[0];
    const bool ignores_nan = call.options().symbol("nan_mode") == "IGNORE";
    call.map<float>([=](float x) { return ignores_nan && std::isnan(x) ? low : std::min(std::max(x, low), high); });
  } else {
    const IntegerRange range{decode<std::int32_t>(call.budget(), bound("min_val"))[0],
                             decode<std::int32_t>(call.budget(), bound("max_val"))[0]};
    call.map<std::int32_t>([range](std::int32_t x) { return saturated(x, range); });
  }
}

void leaky_relu(Call& call) {
  const auto slope = static_cast<float>(call.options().real("alpha"));
  if (is_float(call.input().type)) return call.map<float>([slope](float x) { return x > 0 ? x : x * slope; });
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  const Multiplier above = quantize_multiplier(double{from.scale} / to.scale);
  const Multiplier below = quantize_multiplier(double{from.scale} * slope / to.scale);
  map_stored(call, [=](std::int64_t x) {
    return to.store(scaled(x - from.zero_point, x >= from.zero_point ? above : below));
  });
}

std::int64_t short_high_product(std::int64_t a, std::int64_t b) {
  return saturated((a * b + (1 << 14)) >> 15, kInt16Range);
}

float real_hard_swish(float x) {
  return x * std::min(6.0F, std::max(0.0F, x + 3)) / 6;
}

void hard_swish(Call& call) {
  if (is_float(call.input().type)) return call.map<float>(real_hard_swish);
  if (bits_of(call.input().type) != 8) return map_through_table(call, real_hard_swish);
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  const Multiplier to_output = quantize_multiplier(from.scale / 128 / to.scale);
  const Multiplier to_gate = quantize_multiplier(from.scale / 128 / (3.0F / 32768));
  map_stored(call, [=](std::int64_t stored) {
    const std::int64_t x = (stored - from.zero_point) * 128;
    // The gate is x / 3 in Q0.15, saturating. The last bit of a left shift comes after the product.
    std::int64_t gate = saturated(x << std::max(to_gate.shift - 1, 0), kInt16Range);
    gate = short_high_product(gate, short_multiplier(to_gate));
    gate = to_gate.shift > 0 ? saturated(gate * 2, kInt16Range) : rounding_shift(gate, -to_gate.shift);
    const std::int64_t product = ((gate + 32768) >> 1) * short_high_product(x, short_multiplier(to_output)) / 32768;
    return to.store(rounding_shift(product << std::max(to_output.shift, 0), -to_output.shift));
  });
}

/// An int16 LOGISTIC or TANH, whose input is first brought to the scale of the table.
void look_up_16_bit(Call& call, std::int32_t (*table)(std::int64_t)) {
  const float scale = scaling_of(call.input()).scale;
  int exponent = 0;
  const bool is_exact =
      is_power_of_two(scale, exponent) && (exponent == -12 || (exponent == -11 && call.kind() == Kind::Tanh));
  double factor = (is_exact ? std::ldexp(1.0, exponent) : scale) * 4096.0 * 3.0;
  int shift = 0;
  for (; factor <= 32767.0 / 2 && shift <= 30; factor *= 2) ++shift;
  const std::int64_t multiplier = saturated(rounded(std::floor(factor)), kInt32Range);
  map_stored(call, [=](std::int32_t x) { return table(tosa_scaled(x, multiplier, shift)); });
}

void logistic(Call& call) {
  if (call.input().type == DataType::Int16) return look_up_16_bit(call, table_logistic);
  const auto function = [](float x) { return 1 / (1 + std::exp(-x)); };
  if (!is_float(call.input().type)) return map_through_table(call, function);
  // Far below zero, LiteRT takes the exponential itself.
  const float cutoff = call.is_tosa() ? -std::numeric_limits<float>::infinity() : -9;
  call.map<float>([=](float x) { return x < cutoff ? std::exp(x) : function(x); });
}

template <typename Function>
void apply(Call& call, Function function) {
  is_float(call.input().type) ? call.map<float>(function) : map_through_table(call, function);
}

void hyperbolic_tangent(Call& call) {
  if (call.input().type == DataType::Int16) return look_up_16_bit(call, table_tanh);
  apply(call, [](float x) { return std::tanh(x); });
}

void gelu(Call& call) {
  constexpr auto kRootOfTwoOverPi = static_cast<float>(std::numbers::sqrt2 * std::numbers::inv_sqrtpi);
  constexpr auto kRootOfHalf = static_cast<float>(std::numbers::sqrt2 / 2);
  apply(call, [approximates = call.options().flag("approximate")](float x) {
    if (approximates) return 0.5F * x * (1 + std::tanh(kRootOfTwoOverPi * (x + 0.044715F * x * x * x)));
    return 0.5F * x * std::erfc(x * -kRootOfHalf);
  });
}

const Kernels kKernels{
    {Kind::Relu, [](Call& call) { limit(call, {0, std::numeric_limits<float>::infinity()}); }},
    {Kind::Relu6, [](Call& call) { limit(call, {0, 6}); }},
    {Kind::ReluN1To1, [](Call& call) { limit(call, {-1, 1}); }},
    {Kind::Relu0To1, [](Call& call) { limit(call, {0, 1}); }},
    {Kind::TosaClamp, tosa_clamp},
    {Kind::LeakyRelu, leaky_relu},
    {Kind::HardSwish, hard_swish},
    {Kind::Logistic, logistic},
    {Kind::TosaSigmoid, logistic},
    {Kind::Tanh, hyperbolic_tangent},
    {Kind::TosaTanh, hyperbolic_tangent},
    {Kind::Gelu, gelu},
    {Kind::Elu, [](Call& call) { apply(call, [](float x) { return x < 0 ? std::expm1(x) : x; }); }},
};

}  // namespace
}  // namespace passlens::eval
