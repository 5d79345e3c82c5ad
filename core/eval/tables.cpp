#include "eval/tables.h"

#include <array>
#include <cmath>

#include "eval/scaling.h"

namespace passlens::eval {
namespace {

constexpr int kSegments = 512;

/// About 65536 / (1 + exp(-i / 24)). The runtimes' entries are tuned by up to one unit, so no formula gives them.
constexpr std::array<std::uint16_t, 256> kLogistic{
    32768, 33451, 34133, 34813, 35493, 36169, 36843, 37513, 38180, 38841, 39498, 40149, 40794, 41432, 42064, 42688,
    43304, 43912, 44511, 45102, 45683, 46255, 46817, 47369, 47911, 48443, 48964, 49475, 49975, 50464, 50942, 51409,
    51865, 52311, 52745, 53169, 53581, 53983, 54374, 54755, 55125, 55485, 55834, 56174, 56503, 56823, 57133, 57433,
    57724, 58007, 58280, 58544, 58800, 59048, 59288, 59519, 59743, 59959, 60168, 60370, 60565, 60753, 60935, 61110,
    61279, 61441, 61599, 61750, 61896, 62036, 62172, 62302, 62428, 62549, 62666, 62778, 62886, 62990, 63090, 63186,
    63279, 63368, 63454, 63536, 63615, 63691, 63765, 63835, 63903, 63968, 64030, 64090, 64148, 64204, 64257, 64308,
    64357, 64405, 64450, 64494, 64536, 64576, 64614, 64652, 64687, 64721, 64754, 64786, 64816, 64845, 64873, 64900,
    64926, 64950, 64974, 64997, 65019, 65039, 65060, 65079, 65097, 65115, 65132, 65149, 65164, 65179, 65194, 65208,
    65221, 65234, 65246, 65258, 65269, 65280, 65291, 65301, 65310, 65319, 65328, 65337, 65345, 65352, 65360, 65367,
    65374, 65381, 65387, 65393, 65399, 65404, 65410, 65415, 65420, 65425, 65429, 65433, 65438, 65442, 65445, 65449,
    65453, 65456, 65459, 65462, 65465, 65468, 65471, 65474, 65476, 65479, 65481, 65483, 65485, 65488, 65489, 65491,
    65493, 65495, 65497, 65498, 65500, 65501, 65503, 65504, 65505, 65507, 65508, 65509, 65510, 65511, 65512, 65513,
    65514, 65515, 65516, 65517, 65517, 65518, 65519, 65520, 65520, 65521, 65522, 65522, 65523, 65523, 65524, 65524,
    65525, 65525, 65526, 65526, 65526, 65527, 65527, 65528, 65528, 65528, 65529, 65529, 65529, 65529, 65530, 65530,
    65530, 65530, 65531, 65531, 65531, 65531, 65531, 65532, 65532, 65532, 65532, 65532, 65532, 65533, 65533, 65533,
    65533, 65533, 65533, 65533, 65533, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65534, 65535};

/// Each entry is moved by half the error at its segment's middle.
template <typename Real, typename Function>
std::vector<std::int32_t> sample(Real input_scale, int input_zero, Real output_scale, int output_zero,
                                 Function function) {
  const auto span_of = [](Real scale, int zero) {
    return scale * Real(INT16_MAX - zero) - scale * Real(INT16_MIN - zero);
  };
  const Real first = input_scale * Real(INT16_MIN - input_zero);
  const Real step = span_of(input_scale, input_zero) / kSegments;
  const Real gain = 65536 / span_of(output_scale, output_zero);
  std::vector<std::int32_t> table;
  for (int index = 0; index < kSegments; ++index) {
    const Real x = first + Real(index) * step;
    const Real entry = std::round(function(x) * gain);
    const Real interpolated = std::round((function(first + Real(index + 1) * step) * gain + entry) / 2);
    const Real error = interpolated - std::round(function(x + step / 2) * gain);
    table.push_back(saturated(rounded(std::isfinite(error) ? entry - std::round(error / 2) : entry), kInt16Range));
  }
  table.push_back(saturated(rounded(function(input_scale * Real(INT16_MAX - input_zero)) * gain), kInt16Range));
  return table;
}

/// The logistic function of |x|, with `bits` more bits than the table has.
std::int64_t logistic_between_entries(std::int64_t x, int bits, std::int64_t beyond) {
  const std::int64_t index = std::abs(x) >> bits;
  if (index >= 255) return beyond;
  const std::int64_t base = kLogistic.at(index);
  return (base << bits) + (std::abs(x) - (index << bits)) * (kLogistic.at(index + 1) - base);
}

}  // namespace

void map_stored(Call& call, const std::function<std::int32_t(std::int32_t)>& function) {
  if (bits_of(call.input().type) != 8 || call.elements() < 256) return call.map<std::int32_t>(function);
  std::array<std::int32_t, 256> table{};
  const auto lowest = static_cast<std::int32_t>(range_of(call.input().type).lowest);
  for (std::int32_t x = lowest; x < lowest + 256; ++x) table.at(x & 255) = function(x);
  call.map<std::int32_t>([&table](std::int32_t x) { return table.at(x & 255); });
}

void map_through_table(Call& call, const std::function<float(float)>& function) {
  const Scaling from = scaling_of(call.input());
  const Scaling to = scaling_of(call.output());
  if (call.input().type == DataType::Int16) {
    const std::vector<std::int32_t> table = sample(from.scale, from.zero_point, to.scale, to.zero_point, function);
    map_stored(call, [&](std::int32_t x) { return interpolate(table, x); });
  } else {
    map_stored(call, [&](std::int32_t x) { return to.store(rounded(function(from.real(x)) * (1 / to.scale))); });
  }
}

std::span<const std::int32_t> softmax_exp_table() {
  static const std::vector<std::int32_t> table =
      sample<double>(10.0 / 65535, INT16_MAX, 2.0 / 65535, 0, [](double x) { return std::exp(x); });
  return table;
}

std::span<const std::int32_t> softmax_reciprocal_table() {
  static const std::vector<std::int32_t> table =
      sample<double>(1.0 / 65535, INT16_MIN, 2.0 / 65535, 0, [](double x) { return 1 / (1 + x); });
  return table;
}

std::int32_t interpolate(std::span<const std::int32_t> table, std::int32_t x) {
  const std::size_t index = (saturated(x, kInt16Range) >> 7) + kSegments / 2;
  const auto slope = static_cast<std::int16_t>(table[index + 1] - table[index]);
  return table[index] + ((slope * (x & 127) + 64) >> 7);
}

std::int32_t table_logistic(std::int64_t x) {
  const std::int64_t upper = logistic_between_entries(x, 9, 0x7FFF << 10);
  return static_cast<std::int32_t>(((x >= 0 ? upper : (1 << 25) - upper - 1) + (1 << 9)) >> 10);
}

std::int32_t table_tanh(std::int64_t x) {
  const std::int64_t magnitude = logistic_between_entries(x, 8, 0xFFFF << 8) - (1 << 23);
  return static_cast<std::int32_t>(((x >= 0 ? magnitude : -magnitude - 1) + (1 << 7)) >> 8);
}

}  // namespace passlens::eval
