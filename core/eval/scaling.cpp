#include "eval/scaling.h"

#include <cmath>
#include <limits>

#include "base/text.h"

namespace passlens::eval {

Scaling Scaling::within(Bounds bounds) const {
  return {scale, zero_point, {quantize(bounds.low), quantize(bounds.high)}};
}

Scaling scaling_of(const Tensor& tensor) {
  const float scale = tensor.quantization.scale();
  const std::int64_t zero_point = tensor.quantization.zero_point();
  if (!is_integer(tensor.type) || bits_of(tensor.type) > 32) {
    throw Unsupported(fmt::format("there is no kernel that mixes {} with quantised tensors", name_of(tensor.type)));
  }
  if (!std::isfinite(scale) || scale <= 0 || zero_point < -65536 || zero_point > 65536) {
    fail("'{}' has scale {} and zero point {}", printable(tensor.name), scale, zero_point);
  }
  return {scale, static_cast<std::int32_t>(zero_point), range_of(tensor.type)};
}

Scaling output_scaling(const Call& call) {
  return scaling_of(call.output()).within(activation_bounds(call));
}

bool is_scaled(const Tensor& tensor) {
  return tensor.is_quantized() && bits_of(tensor.type) <= 16;
}

Bounds activation_bounds(const Call& call) {
  const float most = call.is_tosa() ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::max();
  const Bounds bounds = bounds_of(fused_activation(call.op())).value_or(Bounds{-most, most});
  return {std::max(bounds.low, -most), std::min(bounds.high, most)};
}

void write_activated(Call& call, const Array<float>& values) {
  const auto [low, high] = activation_bounds(call);
  for (float& value : values) {
    const float raised = value < low ? low : value;
    value = raised > high ? high : raised;
  }
  call.write(values);
}

}  // namespace passlens::eval
