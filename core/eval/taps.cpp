#include "eval/taps.h"

#include <algorithm>

namespace passlens::eval {

Taps::Taps(std::int64_t batch, std::span<const SlidingAxis> axes, bool transposed)
    : batch_(batch), transposed_(transposed) {
  std::ranges::copy_backward(axes, axes_.end());
}

Taps::Taps(const Operands& in)
    : Taps(in.shape(data_slot(in.kind()))[0], sliding_axes(in), is_transposed_convolution(in.kind())) {}

std::int64_t Taps::source(const SlidingAxis& axis, std::int64_t output, int tap) const {
  std::int64_t input = output * axis.stride - axis.padding.before + std::int64_t{tap} * axis.dilation;
  if (transposed_) {
    const std::int64_t spread = output + axis.padding.before - std::int64_t{axis.kernel - 1 - tap} * axis.dilation;
    input = spread % axis.stride == 0 ? spread / axis.stride : kPadding;
  }
  return input >= 0 && input < axis.input.value ? input : kPadding;
}

void Taps::find_sources(std::int64_t pixel, std::int64_t* sources) const {
  const auto& [depth, height, width] = axes_;
  const std::int64_t row = pixel / width.output.value;
  const std::int64_t plane = row / height.output.value;
  const std::int64_t image = plane / depth.output.value;
  for (int depth_tap = 0; depth_tap < depth.kernel; ++depth_tap) {
    const std::int64_t z = source(depth, plane - image * depth.output.value, depth_tap);
    for (int height_tap = 0; height_tap < height.kernel; ++height_tap) {
      const std::int64_t y = source(height, row - plane * height.output.value, height_tap);
      const std::int64_t line = ((image * depth.input.value + z) * height.input.value + y) * width.input.value;
      for (int width_tap = 0; width_tap < width.kernel; ++width_tap) {
        const std::int64_t x = source(width, pixel - row * width.output.value, width_tap);
        *sources++ = std::min({x, y, z}) == kPadding ? kPadding : line + x;
      }
    }
  }
}

}  // namespace passlens::eval
