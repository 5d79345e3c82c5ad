// Mathematical functions of one operand.
#include <algorithm>
#include <cmath>
#include <complex>

#include "eval/scaling.h"
#include "eval/tables.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

void on_reals(Call& call, float (*function)(float)) {
  if (is_float(call.input().type)) return call.map<float>(function);
  if (!is_scaled(call.input())) call.refuse_types();
  map_through_table(call, function);
}

/// For functions that plain integers have too.
void on_numbers(Call& call, float (*function)(float), Integer (*on_integers)(Integer)) {
  if (is_integer(call.input().type) && !is_scaled(call.input())) return call.map<Integer>(on_integers);
  on_reals(call, function);
}

Integer negated(Integer x) {
  return static_cast<Integer>(-static_cast<std::uint64_t>(x));
}

void absolute(Call& call) {
  if (!is_scaled(call.input())) {
    return on_numbers(call, [](float x) { return std::abs(x); }, [](Integer x) { return x < 0 ? negated(x) : x; });
  }
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  const Multiplier factor = quantize_multiplier(double{from.scale} / to.scale);
  map_stored(call, [=](Integer x) { return to.store(scaled(std::abs(x - from.zero_point), factor)); });
}

void negate(Call& call) {
  if (!call.is_tosa() || is_float(call.input().type)) return on_numbers(call, [](float x) { return -x; }, negated);
  const Integer offset = Integer{call.integer(1)} + call.integer(2);
  call.map<std::int32_t>(
      [offset, range = range_of(call.output().type)](Integer x) { return saturated(offset - x, range); });
}

void square(Call& call) {
  on_numbers(call, [](float x) { return x * x; }, [](Integer x) { return tosa_scaled(x, x, 0); });
}

void sign(Call& call) {
  on_numbers(
      call, [](float x) { return static_cast<float>(int{x > 0} - int{x < 0}); },
      [](Integer x) { return std::clamp<Integer>(x, -1, 1); });
}

void logarithm(Call& call) {
  if (is_float(call.input().type)) return on_reals(call, [](float x) { return std::log(x); });
  const Scaling to = scaling_of(call.output());
  map_through_table(call,
                    [least = to.real(saturated(INT32_MIN, to.range))](float x) { return x > 0 ? std::log(x) : least; });
}

void square_root(Call& call) {
  if (!is_scaled(call.input())) return on_reals(call, [](float x) { return std::sqrt(x); });
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  // LiteRT rounds this one down.
  map_stored(call, [=](std::int32_t x) { return to.store(rounded(std::floor(std::sqrt(from.real(x)) / to.scale))); });
}

void reciprocal_root(Call& call) {
  if (is_float(call.input().type)) return on_reals(call, [](float x) { return 1 / std::sqrt(x); });
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  if (call.input().type == DataType::Int16) {
    return map_through_table(call, [most = INT16_MAX * to.scale](float x) { return x > 0 ? 1 / std::sqrt(x) : most; });
  }
  constexpr int kFractionBits = 20;
  const Multiplier factor = quantize_multiplier(1.0 / (std::sqrt(from.scale) * to.scale));
  map_stored(call, [=](std::int32_t x) {
    if (x <= from.zero_point) return to.store(INT32_MAX);
    const Multiplier root = reciprocal_square_root(saturated(Integer{x} - from.zero_point, kInt32Range));
    return to.store(
        scaled(scaled(1, {root.value, root.shift + kFractionBits}), {factor.value, factor.shift - kFractionBits}));
  });
}

void bucketize(Call& call) {
  const Attribute* option = call.options().find("boundaries");
  const auto* boundaries = option == nullptr ? nullptr : std::get_if<std::vector<double>>(&option->value);
  if (boundaries == nullptr || !std::ranges::is_sorted(*boundaries)) fail("its boundaries are missing or out of order");
  call.map<double>([&](double x) -> Integer { return std::ranges::upper_bound(*boundaries, x) - boundaries->begin(); });
}

void from_complex(Call& call) {
  if (call.input().type != DataType::Complex64) call.refuse_types();
  Tensor parts{.type = DataType::Float32, .shape = call.shape(), .data = call.input().data};
  parts.shape.append(2);
  const Array<const float> pairs = decode<float>(call.budget(), parts);
  const Array<float> results = call.make<float>(call.elements());
  for (std::size_t index = 0; index < results.size(); ++index) {
    const std::complex<float> number(pairs[2 * index], pairs[2 * index + 1]);
    const float part = call.kind() == Kind::Real ? number.real() : number.imag();
    results[index] = call.kind() == Kind::ComplexAbs ? std::abs(number) : part;
  }
  call.write(results);
}

constexpr Kernel kExp = [](Call& call) { on_reals(call, [](float x) { return std::exp(x); }); };
constexpr Kernel kSin = [](Call& call) { on_reals(call, [](float x) { return std::sin(x); }); };
constexpr Kernel kCos = [](Call& call) { on_reals(call, [](float x) { return std::cos(x); }); };
constexpr Kernel kFloor = [](Call& call) { on_reals(call, [](float x) { return std::floor(x); }); };
constexpr Kernel kCeil = [](Call& call) { on_reals(call, [](float x) { return std::ceil(x); }); };
constexpr Kernel kRound = [](Call& call) { on_reals(call, [](float x) { return std::nearbyint(x); }); };
constexpr Kernel kErf = [](Call& call) { on_reals(call, [](float x) { return std::erf(x); }); };
constexpr Kernel kReciprocal = [](Call& call) { on_reals(call, [](float x) { return 1 / x; }); };

const Kernels kKernels{
    {Kind::Abs, absolute},
    {Kind::TosaAbs, absolute},
    {Kind::Neg, negate},
    {Kind::TosaNegate, negate},
    {Kind::Square, square},
    {Kind::Sign, sign},
    {Kind::Log, logarithm},
    {Kind::TosaLog, logarithm},
    {Kind::Rsqrt, reciprocal_root},
    {Kind::TosaRsqrt, reciprocal_root},
    {Kind::Exp, kExp},
    {Kind::TosaExp, kExp},
    {Kind::Sin, kSin},
    {Kind::TosaSin, kSin},
    {Kind::Cos, kCos},
    {Kind::TosaCos, kCos},
    {Kind::Floor, kFloor},
    {Kind::TosaFloor, kFloor},
    {Kind::Ceil, kCeil},
    {Kind::TosaCeil, kCeil},
    {Kind::Round, kRound},
    {Kind::Sqrt, square_root},
    {Kind::TosaErf, kErf},
    {Kind::TosaReciprocal, kReciprocal},
    {Kind::Bucketize, bucketize},
    {Kind::Real, from_complex},
    {Kind::Imag, from_complex},
    {Kind::ComplexAbs, from_complex},
};

}  // namespace
}  // namespace passlens::eval
