#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "eval/elements.h"
#include "eval/fixed_point.h"

namespace passlens::eval {
namespace {

using Integer = std::int64_t;

/// The two input cells around an output cell, and the weight of each.
template <typename T>
struct Blend {
  Integer low = 0;
  Integer high = 0;
  T low_weight{};
  T high_weight{};
};

/// One spatial axis of a TFLite resize. An output step covers `numerator / denominator` input steps.
struct Stretch {
  Integer last;
  Integer numerator;
  Integer denominator;
  bool aligns_corners;
  bool uses_centres;

  Stretch(const Call& call, int axis)
      : last(call.shape()[axis] - 1),
        numerator(call.shape()[axis]),
        denominator(call.output().shape[axis]),
        aligns_corners(call.options().flag("align_corners")),
        uses_centres(call.options().flag("half_pixel_centers")) {
    if (aligns_corners && denominator > 1) {
      --numerator;
      --denominator;
    }
  }

  float position(Integer output) const {
    return (static_cast<float>(output) + (uses_centres ? 0.5F : 0)) *
           (static_cast<float>(numerator) / static_cast<float>(denominator));
  }
  Integer inside(Integer cell) const { return std::clamp<Integer>(cell, 0, last); }

  Integer nearest(Integer output) const {
    return inside(rounded(aligns_corners ? position(output) : std::floor(position(output))));
  }

  Blend<float> blend(Integer output) const {
    const float x = position(output) - (uses_centres ? 0.5F : 0);
    const Integer low = inside(rounded(std::floor(x)));
    return {low, inside(rounded(std::ceil(x))), 1 - (x - static_cast<float>(low)), x - static_cast<float>(low)};
  }

  /// With 10 fractional bits.
  Blend<Integer> fixed_blend(Integer output) const {
    const Integer step = (1024 * numerator + denominator / 2) / denominator;
    const Integer x = output * step + (uses_centres ? step / 2 - 512 : 0);
    const Integer low = inside(x / 1024);
    return {low, inside((x + 1023) / 1024), 1024 - (x - 1024 * low), x - 1024 * low};
  }
};

/// One spatial axis of a TOSA resize.
struct TosaStretch {
  Integer last;
  Integer numerator;
  Integer denominator;
  Integer offset;

  TosaStretch(const Call& call, int axis)
      : last(call.shape()[axis] - 1),
        numerator(call.ints(1)[2 * axis - 2]),
        denominator(call.ints(1)[2 * axis - 1]),
        offset(call.ints(2)[axis - 1]) {}

  Blend<Integer> fixed_blend(Integer output) const {
    const Integer x = output * denominator + offset;
    const Integer rest = (x % numerator + numerator) % numerator;
    const Integer cell = (x - rest) / numerator;
    return {std::clamp<Integer>(cell, 0, last), std::clamp<Integer>(cell + 1, 0, last), numerator - rest, rest};
  }

  Blend<float> blend(Integer output) const {
    const Blend<Integer> fixed = fixed_blend(output);
    const float weight = static_cast<float>(fixed.high_weight) / static_cast<float>(numerator);
    return {fixed.low, fixed.high, 1 - weight, weight};
  }

  Integer nearest(Integer output) const {
    const Blend<Integer> fixed = fixed_blend(output);
    return fixed.high_weight >= fixed.low_weight ? fixed.high : fixed.low;
  }
};

template <typename Axis>
void resize_nearest(Call& call) {
  std::array<std::vector<Integer>, 3> indices{std::vector<Integer>(call.shape()[0])};
  std::iota(indices[0].begin(), indices[0].end(), 0);
  for (const int axis : {1, 2}) {
    const Axis stretch(call, axis);
    for (int output = 0; output < call.output().shape[axis]; ++output)
      indices.at(axis).push_back(stretch.nearest(output));
  }
  write_picked(call, indices);
}

template <typename T>
Array<T> blend_cells(const Call& call, const std::array<Array<Blend<T>>, 2>& blends) {
  // Unsigned, since damaged options may overflow.
  using Sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const Array<const T> input = call.read<T>();
  const Array<T> results = call.make<T>(call.elements());
  const Integer channels = call.shape()[3];
  const Integer line = call.shape()[2] * channels;
  T* __restrict to = results.data();
  for (const T* image = input.data(); image != input.data() + input.size(); image += call.shape()[1] * line) {
    for (const Blend<T> y : blends[0]) {
      for (const Blend<T> x : blends[1]) {
        for (Integer channel = 0; channel < channels; ++channel) {
          const auto at = [&](Integer row, Integer column) {
            return static_cast<Sum>(image[row * line + column * channels + channel]);
          };
          to[channel] = static_cast<T>(
              at(y.low, x.low) * y.low_weight * x.low_weight + at(y.high, x.low) * y.high_weight * x.low_weight +
              at(y.low, x.high) * y.low_weight * x.high_weight + at(y.high, x.high) * y.high_weight * x.high_weight);
        }
        to += channels;
      }
    }
  }
  return results;
}

template <typename Axis, typename T>
Array<T> interpolate(const Call& call, Blend<T> (Axis::*blend)(Integer) const) {
  std::array<Array<Blend<T>>, 2> blends;
  for (const int axis : {1, 2}) {
    const Axis stretch(call, axis);
    const auto& cells = blends.at(axis - 1) = call.make<Blend<T>>(call.output().shape[axis]);
    for (Integer output = 0; output < std::ssize(cells); ++output) cells[output] = (stretch.*blend)(output);
  }
  return blend_cells(call, blends);
}

void resize_bilinear(Call& call) {
  if (is_float(call.input().type)) return call.write(interpolate(call, &Stretch::blend));
  if (call.input().type == DataType::UInt8) {
    const Array<float> reals = interpolate(call, &Stretch::blend);
    const auto results = call.make<std::int32_t>(call.elements());
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): this is how LiteRT rounds.
    std::ranges::transform(reals, results.begin(), [](float x) { return static_cast<std::int32_t>(x + 0.5F); });
    return call.write(results);
  }
  const Array<Integer> results = interpolate(call, &Stretch::fixed_blend);
  for (Integer& result : results) result = rounding_shift(result, 20);
  call.write(results);
}

void tosa_resize(Call& call) {
  if (call.options().symbol("mode") == "NEAREST") return resize_nearest<TosaStretch>(call);
  if (is_float(call.input().type)) return call.write(interpolate(call, &TosaStretch::blend));
  call.write(interpolate(call, &TosaStretch::fixed_blend));
}

const Kernels kKernels{
    {Kind::ResizeBilinear, resize_bilinear},
    {Kind::ResizeNearestNeighbor, resize_nearest<Stretch>},
    {Kind::TosaResize, tosa_resize},
};

}  // namespace
}  // namespace passlens::eval
