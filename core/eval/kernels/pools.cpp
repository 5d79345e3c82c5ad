#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "eval/scaling.h"
#include "eval/taps.h"

namespace passlens::eval {
namespace {

/// Folds the cells under each window with `combine`, then calls `finish(total, cells inside, cells of padding)`.
template <typename T, typename Combine, typename Finish>
Array<T> pool(const Call& call, T start, Combine combine, Finish finish) {
  const Taps taps(call);
  call.budget().spend(static_cast<double>(call.elements()) * static_cast<double>(taps.count()) * Budget::kElementWork);
  const Array<const T> input = call.read<T>();
  const Array<T> totals = call.make<T>(call.elements());
  const auto sources = call.make<std::int64_t>(taps.count());
  const std::int64_t channels = call.shape()[-1];
  for (std::int64_t pixel = 0; pixel < taps.pixels(); ++pixel) {
    call.budget().poll();
    taps.find_sources(pixel, sources.data());
    T* __restrict row = totals.data() + pixel * channels;
    std::fill_n(row, channels, start);
    std::int64_t inside = 0;
    for (const std::int64_t source : sources) {
      if (source == Taps::kPadding) continue;
      ++inside;
      const T* cell = input.data() + source * channels;
      for (std::int64_t channel = 0; channel < channels; ++channel) row[channel] = combine(row[channel], cell[channel]);
    }
    for (std::int64_t channel = 0; channel < channels; ++channel)
      row[channel] = finish(row[channel], inside, taps.count() - inside);
  }
  return totals;
}

void max_pool(Call& call) {
  if (is_float(call.input().type)) {
    const bool spreads_nan = call.is_tosa() && call.options().symbol("nan_mode") != "IGNORE";
    const auto larger = [spreads_nan](float a, float b) { return a < b || (spreads_nan && std::isnan(b)) ? b : a; };
    write_activated(
        call, pool(call, -std::numeric_limits<float>::infinity(), larger, [](float most, auto, auto) { return most; }));
  } else {
    const IntegerRange range = output_scaling(call).range;
    call.write(pool<std::int32_t>(
        call, INT32_MIN, [](std::int32_t a, std::int32_t b) { return std::max(a, b); },
        [range](std::int32_t most, auto, auto) { return saturated(most, range); }));
  }
}

std::int64_t checked_divisor(std::int64_t cells) {
  if (cells == 0) fail("a window holds nothing but padding");
  return cells;
}

/// TOSA divides by multiplying with a reciprocal.
std::int64_t tosa_quotient(std::int64_t total, std::int64_t cells) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint32_t>(cells - 1)));
  return tosa_scaled(total, (((std::int64_t{1} << 30) + 1) << bits) / cells, 30 + bits);
}

void average_pool(Call& call) {
  const std::int64_t padding_weight = call.options().flag("counts_padding") ? 1 : 0;
  if (is_float(call.input().type)) {
    write_activated(call, pool(call, 0.0F, std::plus(), [&](float total, std::int64_t inside, std::int64_t outside) {
                      return total / static_cast<float>(checked_divisor(inside + padding_weight * outside));
                    }));
    return;
  }
  const bool is_tosa = call.is_tosa();
  const IntegerRange range = output_scaling(call).range;
  const std::int64_t input_zero = is_tosa ? call.integer(1) : scaling_of(call.input()).zero_point;
  const std::int64_t output_zero = is_tosa ? call.integer(2) : 0;
  if (bits_of(call.input().type) > 16) call.refuse_types();
  call.write(
      pool<std::int64_t>(call, 0, std::plus(), [&](std::int64_t total, std::int64_t inside, std::int64_t outside) {
        const std::int64_t cells = checked_divisor(inside + padding_weight * outside);
        total += (cells - inside) * input_zero;
        if (is_tosa) return saturated(tosa_quotient(total - cells * input_zero, cells) + output_zero, range);
        return saturated((total > 0 ? total + cells / 2 : total - cells / 2) / cells, range);
      }));
}

void l2_pool(Call& call) {
  write_activated(
      call, pool(
                call, 0.0F, [](float total, float cell) { return total + cell * cell; },
                [](float total, std::int64_t inside, auto) { return std::sqrt(total / static_cast<float>(inside)); }));
}

const Kernels kKernels{
    {Kind::MaxPool2D, max_pool},         {Kind::TosaMaxPool2D, max_pool}, {Kind::AveragePool2D, average_pool},
    {Kind::TosaAvgPool2D, average_pool}, {Kind::L2Pool2D, l2_pool},
};

}  // namespace
}  // namespace passlens::eval
