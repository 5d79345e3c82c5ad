// From one type or quantisation to another.
#include <algorithm>
#include <cmath>

#include "eval/scaling.h"
#include "eval/tables.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

void dequantize(Call& call) {
  call.write(call.read_real());
}

void quantize_per_channel(Call& call) {
  const Tensor& output = call.output();
  const int axis = channel_axis(output);
  const std::int64_t run = strides_of(output.shape)[axis];
  const IntegerRange range = range_of(output.type);
  std::int64_t index = 0;
  call.map<float>([&](float x) {
    const std::size_t channel = index++ / run % output.shape[axis];
    const Integer zero_point = saturated(output.quantization.zero_point(channel), kInt32Range);
    return saturated(rounded(x / output.quantization.scale(channel)) + zero_point, range);
  });
}

void quantize(Call& call) {
  if (is_float(call.output().type)) return dequantize(call);
  if (call.output().quantization.is_per_channel() && is_float(call.input().type)) return quantize_per_channel(call);
  if (call.output().quantization.is_per_channel() || call.input().quantization.is_per_channel()) call.refuse_types();
  const Scaling to = scaling_of(call.output());
  if (is_float(call.input().type)) return call.map<float>([to](float x) { return to.quantize(x); });
  const Scaling from = scaling_of(call.input());
  const Multiplier factor = quantize_multiplier(double{from.scale} / to.scale);
  map_stored(call, [=](Integer x) { return to.store(scaled(x - from.zero_point, factor)); });
}

void fake_quantize(Call& call) {
  const auto low = static_cast<float>(call.options().real("min"));
  const auto high = static_cast<float>(call.options().real("max"));
  const float levels = std::ldexp(1.0F, call.options().integer("num_bits")) - 1;
  const float scale = (high - low) / levels;
  const float zero_point = std::round(std::min(std::max(-low / scale, 0.0F), levels));
  const float least = -zero_point * scale;
  const float most = (levels - zero_point) * scale;
  call.map<float>(
      [=](float x) { return std::round((std::min(most, std::max(least, x)) - least) * (1 / scale)) * scale + least; });
}

void cast(Call& call) {
  const DataType to = call.output().type;
  if (call.input().type == to) return call.write(call.input().data);
  if (to == DataType::Bool) return call.map<double>([](double x) { return std::int32_t{x != 0}; });
  if (!is_float(call.input().type)) return call.write(call.read<Integer>());
  if (is_float(to)) return call.write(call.read<double>());
  // TOSA rounds to even, and TFLite towards zero.
  call.map<double>([range = range_of(to), rounds = call.is_tosa()](double x) {
    return std::clamp(rounded(rounds ? std::nearbyint(x) : std::trunc(x)), range.lowest, range.highest);
  });
}

void bitcast(Call& call) {
  const int from = bits_of(call.input().type);
  const int to = bits_of(call.output().type);
  if (from < 8 || to < 8) call.refuse_types();
  Shape shape = call.shape();
  if (from > to) shape.append(from / to);
  if (from < to) {
    if (shape[-1] != to / from) fail("{} elements of {} bits do not make one of {}", shape[-1], from, to);
    shape = without_axis(shape, -1);
  }
  call.set_shape(0, shape);
  call.write(call.input().data);
}

/// Reads the stored bits as unsigned, if the option says so.
Integer extended(Integer stored, DataType type, bool is_unsigned) {
  return is_unsigned ? stored & ((Integer{1} << bits_of(type)) - 1) : stored;
}

void rescale(Call& call) {
  const DataType from = call.input().type;
  const DataType to = call.output().type;
  if (bits_of(from) > 48 || bits_of(to) > 32) call.refuse_types();
  const bool from_unsigned = call.options().flag("input_unsigned");
  const bool to_unsigned = call.options().flag("output_unsigned");
  const bool rounds_twice = call.options().symbol("rounding_mode") == "DOUBLE_ROUND" && call.options().flag("scale32");
  const Ints multipliers = call.ints(1);
  const Ints shifts = call.ints(2);
  const Integer input_zero = extended(call.integer(3), from, from_unsigned);
  const Integer output_zero = extended(call.integer(4), to, to_unsigned);
  const IntegerRange range = to_unsigned ? IntegerRange{0, extended(-1, to, true)} : range_of(to);
  const Integer mask = extended(-1, from, from_unsigned);
  std::size_t channel = 0;
  call.map<Integer>([&](Integer x) {
    const Integer result = tosa_scaled((x & mask) - input_zero, multipliers[channel], shifts[channel], rounds_twice);
    if (++channel == multipliers.size()) channel = 0;
    return saturated(saturated(result, kInt32Range) + output_zero, range);
  });
}

void tosa_table(Call& call) {
  const Array<const std::int32_t> table = call.read<std::int32_t>(1);
  if (call.input().type == DataType::Int8)
    return call.map<std::int32_t>([&](std::int32_t x) { return table[x + 128]; });
  if (call.input().type != DataType::Int16) call.refuse_types();
  call.map<std::int32_t>([&](std::int32_t x) {
    const Integer base = table[(x + 32768) >> 7];
    return base * 128 + (table[((x + 32768) >> 7) + 1] - base) * (x & 127);
  });
}

const Kernels kKernels{
    {Kind::Dequantize, dequantize},   {Kind::Quantize, quantize},
    {Kind::FakeQuant, fake_quantize}, {Kind::Cast, cast},
    {Kind::TosaCast, cast},           {Kind::TosaRescale, rescale},
    {Kind::Bitcast, bitcast},         {Kind::TosaTable, tosa_table},
    {Kind::LookUp, tosa_table},
};

}  // namespace
}  // namespace passlens::eval
