// MediaPipe's custom layers. Their options are a C struct of ints: padding, strides, then any kernel size.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "eval/fixed_point.h"
#include "eval/kernel.h"
#include "eval/products.h"

namespace passlens::eval {
namespace {

constexpr int kSame = 1;
constexpr std::size_t kPadding = 0;
constexpr std::size_t kStrideHeight = 2;
constexpr std::size_t kKernelHeight = 4;
constexpr std::size_t kActivation = 5;

using Axes = std::array<SlidingAxis, 2>;

int option(const Call& call, std::size_t index) {
  const std::span<const std::byte> bytes = call.op().custom_options.bytes();
  std::int32_t value = 0;
  if (bytes.size() < (index + 1) * sizeof(value)) fail("its options are cut short");
  std::memcpy(&value, &bytes[index * sizeof(value)], sizeof(value));
  return value;
}

/// A stride or a kernel size, of which the width's comes just before the height's.
int size_option(const Call& call, std::size_t height_index, int axis) {
  const int size = option(call, height_index - axis);
  if (size < 1) fail("a stride or a kernel size is {}", size);
  return size;
}

void set_image_shape(Call& call, std::size_t output, const Axes& axes, int channels) {
  call.set_shape(output, shape_of({{call.shape()[0]}, axes[0].output, axes[1].output, {channels}}));
}

void transposed_convolution(Call& call) {
  const Shape& weights = call.shape(1, 4);
  if (weights.elements() == 0 || call.shape(0, 4).elements() == 0 || weights[3] != call.shape()[3]) {
    fail("its weights do not fit its input");
  }
  call.expect_elements(2, weights[0]);
  Axes axes;
  for (const int index : {0, 1}) {
    const int kernel = weights[index + 1];
    const int stride = size_option(call, kStrideHeight, index);
    const int size = call.shape()[index + 1];
    const int crop = option(call, kPadding) == kSame ? std::max(kernel - (size - 1) % stride - 1, 0) : 0;
    axes.at(index) = {kernel, stride, 1, {crop / 2}, {size}, {std::int64_t{stride} * (size - 1) + kernel - crop}};
  }
  set_image_shape(call, 0, axes, weights[0]);
  const Array<const float> values = call.read<float>(1);
  const Array<const float> bias = call.read<float>(2);
  const Array<float> sums = call.make<float>(call.elements());
  convolve<float>(call.budget(), call.read<float>().data(), Taps(call.shape()[0], axes, true),
                  {values.data(), weights[0], weights[3], 1, weights.elements() / weights[0], weights[3]}, sums.data());
  for (std::size_t index = 0; index < sums.size(); ++index) sums[index] += bias[index % bias.size()];
  call.write(sums);
}

/// A pool's path over its larger side, which is the output of an unpooling.
Axes pool_axes(const Call& call, bool unpools) {
  if (option(call, kActivation) != 0) throw Unsupported("there is no kernel with a fused activation");
  Axes axes;
  for (const int index : {0, 1}) {
    const int kernel = size_option(call, kKernelHeight, index);
    const int stride = size_option(call, kStrideHeight, index);
    const std::int64_t size = call.shape(0, 4)[index + 1];
    const std::int64_t large = shape_of({{unpools ? size * kernel : size}})[0];
    const std::int64_t small =
        unpools ? size : (size + stride - (option(call, kPadding) == kSame ? 1 : kernel)) / stride;
    const int before = saturated(((small - 1) * stride + kernel - large) / 2, {0, INT32_MAX});
    axes.at(index) = {kernel, stride, 1, {before}, {large}, {small}};
  }
  return axes;
}

/// Calls `visit(element of the smaller side, tap, element of the larger side)` for each cell under each window.
template <typename Visit>
void each_cell(const Call& call, const Axes& axes, Visit visit) {
  const Taps taps(call.shape()[0], axes, false);
  const std::int64_t channels = call.shape()[3];
  if (call.elements() == 0) return;
  call.budget().spend(static_cast<double>(taps.pixels() * channels) * static_cast<double>(taps.count()) *
                      Budget::kElementWork);
  const auto sources = call.make<std::int64_t>(taps.count());
  for (std::int64_t pixel = 0; pixel < taps.pixels(); ++pixel) {
    taps.find_sources(pixel, sources.data());
    for (std::int64_t tap = 0; tap < std::ssize(sources); ++tap) {
      for (std::int64_t channel = 0; channel < channels && sources[tap] != Taps::kPadding; ++channel) {
        visit(pixel * channels + channel, static_cast<float>(tap), sources[tap] * channels + channel);
      }
    }
  }
}

Array<float> filled(const Call& call, float value) {
  Array<float> values = call.make<float>(call.elements());
  std::ranges::fill(values, value);
  return values;
}

void pool_with_argmax(Call& call) {
  // Taps are stored as floats, a little above the whole number so that truncation is safe.
  constexpr float kMargin = 0.1F;
  const Axes axes = pool_axes(call, false);
  for (const std::size_t output : {0, 1}) set_image_shape(call, output, axes, call.shape()[3]);
  const Array<const float> input = call.read<float>();
  const Array<float> maxima = filled(call, std::numeric_limits<float>::lowest());
  const Array<float> places = filled(call, kMargin);
  each_cell(call, axes, [&](std::int64_t small, float tap, std::int64_t large) {
    if (input[large] > maxima[small]) {
      maxima[small] = input[large];
      places[small] = tap + kMargin;
    }
  });
  call.write(maxima);
  call.write(places, 1);
}

void unpool(Call& call) {
  const Axes axes = pool_axes(call, true);
  call.set_shape(0, shape_of({{call.shape()[0]}, axes[0].input, axes[1].input, {call.shape()[3]}}));
  call.expect_elements(1, call.shape().elements());
  const Array<const float> input = call.read<float>();
  const Array<const float> places = call.read<float>(1);
  const Array<float> output = filled(call, 0);
  each_cell(call, axes, [&](std::int64_t small, float tap, std::int64_t large) {
    if (std::trunc(places[small]) == tap) output[large] = input[small];
  });
  call.write(output);
}

const Kernels kTransposed("Convolution2DTransposeBias", transposed_convolution);
const Kernels kPool("MaxPoolingWithArgmax2D", pool_with_argmax);
const Kernels kUnpool("MaxUnpooling2D", unpool);

}  // namespace
}  // namespace passlens::eval
