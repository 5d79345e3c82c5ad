#include "eval/products.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/rounding.h"
#include "eval/vectorized.h"

namespace passlens::eval {
namespace {

constexpr std::int64_t kVectorBytes = 32;
/// A tile of sums that stays in registers: this many pixels by two vectors of outputs.
constexpr std::int64_t kTileRows = 4;
template <typename T>
constexpr std::int64_t kLanes = kVectorBytes / sizeof(T);
template <typename T>
constexpr std::int64_t kTileColumns = 2 * kLanes<T>;
/// Pixels that share one packing of the weights.
constexpr std::int64_t kChunkRows = 512;

/// Unsigned, so that integer sums may wrap.
template <typename T>
using Lane = std::conditional_t<std::is_integral_v<T>, std::uint32_t, T>;

template <typename T>
struct Panel {
  /// [tiles, taps, kTileRows] pointers to input channels; padding points at `zeros`.
  const T* const* sources;
  const T* zeros;
  /// [taps, channels, kTileColumns].
  const T* weights;
  std::int64_t rows, taps, channels, columns;
  T* sums;
  std::int64_t sums_step;
};

template <typename T>
[[gnu::always_inline]] inline void multiply_panel_body(const Panel<T>& panel) {
  using Vector [[gnu::vector_size(kVectorBytes)]] = Lane<T>;
  const T* const* sources = panel.sources;
  for (std::int64_t row = 0; row < panel.rows; row += kTileRows) {
    Vector tile[kTileRows][2] = {};  // NOLINT(*-avoid-c-arrays): std::array would drop the vector attribute
    for (std::int64_t tap = 0; tap < panel.taps; ++tap, sources += kTileRows) {
      if (std::all_of(sources, sources + kTileRows, [&](const T* source) { return source == panel.zeros; })) continue;
      const T* weights = panel.weights + tap * panel.channels * kTileColumns<T>;
      for (std::int64_t channel = 0; channel < panel.channels; ++channel, weights += kTileColumns<T>) {
        Vector low;
        Vector high;
        std::memcpy(&low, weights, kVectorBytes);
        std::memcpy(&high, weights + kLanes<T>, kVectorBytes);
#pragma GCC unroll 4
        for (std::int64_t line = 0; line < kTileRows; ++line) {
          const auto value = static_cast<Lane<T>>(sources[line][channel]);
          tile[line][0] += value * low;
          tile[line][1] += value * high;
        }
      }
    }
#pragma GCC unroll 4
    for (std::int64_t line = 0; line < kTileRows; ++line) {
      if (row + line >= panel.rows) break;
      const Vector sums[2] = {tile[line][0], tile[line][1]};  // NOLINT(*-avoid-c-arrays)
      T* to = panel.sums + (row + line) * panel.sums_step;
      if (panel.columns == kTileColumns<T>) {
        std::memcpy(to, &sums[0], kVectorBytes);
        std::memcpy(to + kLanes<T>, &sums[1], kVectorBytes);
      } else {
        std::memcpy(to, sums, panel.columns * sizeof(T));
      }
    }
  }
}

template <typename T>
[[gnu::always_inline]] inline void add_products_body(T* __restrict sums, const T* input, const T* weights,
                                                     std::int64_t count) {
  for (std::int64_t index = 0; index < count; ++index) {
    sums[index] = static_cast<T>(static_cast<Lane<T>>(sums[index]) +
                                 static_cast<Lane<T>>(input[index]) * static_cast<Lane<T>>(weights[index]));
  }
}

// Templates cannot be cloned for a processor, so each type has its own entry points.
#define PASSLENS_ENTRY_POINTS(T)                                                                      \
  PASSLENS_VECTORIZED void multiply_panel(const Panel<T>& panel) {                                    \
    multiply_panel_body(panel);                                                                       \
  }                                                                                                   \
  PASSLENS_VECTORIZED void add_products(std::add_pointer_t<T> sums, const T* input, const T* weights, \
                                        std::int64_t count) {                                         \
    add_products_body(sums, input, weights, count);                                                   \
  }
PASSLENS_ENTRY_POINTS(float)
PASSLENS_ENTRY_POINTS(double)
PASSLENS_ENTRY_POINTS(std::int32_t)
#undef PASSLENS_ENTRY_POINTS

template <typename T>
void pack_weights(const Filter<T>& filter, const Taps& taps, std::int64_t first, std::int64_t columns, T* packed) {
  if (columns < kTileColumns<T>) std::fill_n(packed, taps.count() * filter.channels * kTileColumns<T>, T());
  for (std::int64_t tap = 0; tap < taps.count(); ++tap) {
    const T* from = filter.weights + first * filter.output_step + taps.cell(tap) * filter.cell_step;
    for (std::int64_t channel = 0; channel < filter.channels; ++channel, packed += kTileColumns<T>) {
      for (std::int64_t column = 0; column < columns; ++column) {
        packed[column] = from[column * filter.output_step + channel * filter.channel_step];
      }
    }
  }
}

std::int64_t whole_tiles(std::int64_t rows) {
  return round_up(rows, kTileRows);
}

/// Fills in a panel's sources for the pixels from `first` on.
template <typename T>
void point_at_input(const Panel<T>& panel, const T* input, std::int64_t input_step, const Taps& taps,
                    std::int64_t first, std::span<std::int64_t> found, const T** sources) {
  for (std::int64_t row = 0; row < whole_tiles(panel.rows); ++row) {
    // The spare rows of the last tile repeat the last pixel.
    if (row < panel.rows) taps.find_sources(first + row, found.data());
    const T** to = sources + row / kTileRows * kTileRows * panel.taps + row % kTileRows;
    for (const std::int64_t pixel : found) {
      *to = pixel == Taps::kPadding ? panel.zeros : input + pixel * input_step;
      to += kTileRows;
    }
  }
}

}  // namespace

template <typename T>
void convolve(Budget& budget, const T* input, const Taps& taps, const Filter<T>& filter, T* sums) {
  const std::int64_t each = filter.outputs / filter.groups;
  const std::int64_t depth = taps.count() * filter.channels;
  budget.spend(static_cast<double>(taps.pixels() * filter.groups) *
               static_cast<double>(std::max(each, kTileColumns<T>)) * static_cast<double>(depth));
  const Array<T> zeros = budget.make<T>(filter.channels);
  std::ranges::fill(zeros, T());
  const Array<T> packed = budget.make<T>(depth * kTileColumns<T>);
  const auto found = budget.make<std::int64_t>(taps.count());
  const auto sources = budget.make<const T*>(whole_tiles(std::min(taps.pixels(), kChunkRows)) * taps.count());
  Panel<T> panel{sources.data(), zeros.data(),  packed.data(), 0, taps.count(), filter.channels, 0,
                 sums,           filter.outputs};
  for (std::int64_t row = 0; row < taps.pixels(); row += kChunkRows) {
    panel.rows = std::min(kChunkRows, taps.pixels() - row);
    for (std::int64_t group = 0; group < filter.groups; ++group) {
      point_at_input(panel, input + group * filter.channels, filter.groups * filter.channels, taps, row, found,
                     sources.data());
      for (std::int64_t column = 0; column < each; column += kTileColumns<T>) {
        budget.poll();
        panel.columns = std::min(kTileColumns<T>, each - column);
        panel.sums = sums + row * filter.outputs + group * each + column;
        pack_weights(filter, taps, group * each + column, panel.columns, packed.data());
        multiply_panel(panel);
      }
    }
  }
}

template <typename T>
void convolve_depthwise(Budget& budget, const T* input, const Taps& taps, const T* weights, std::int64_t channels,
                        T* sums) {
  budget.spend(static_cast<double>(taps.pixels()) * static_cast<double>(taps.count()) *
               static_cast<double>(channels + kTileColumns<T>));
  const auto sources = budget.make<std::int64_t>(taps.count());
  for (std::int64_t pixel = 0, pixels = taps.pixels(); pixel < pixels; ++pixel, sums += channels) {
    budget.poll();
    taps.find_sources(pixel, sources.data());
    std::fill_n(sums, channels, T());
    for (std::int64_t tap = 0; tap < std::ssize(sources); ++tap) {
      if (sources[tap] == Taps::kPadding) continue;
      add_products(sums, input + sources[tap] * channels, weights + tap * channels, channels);
    }
  }
}

template void convolve(Budget&, const float*, const Taps&, const Filter<float>&, float*);
template void convolve(Budget&, const double*, const Taps&, const Filter<double>&, double*);
template void convolve(Budget&, const std::int32_t*, const Taps&, const Filter<std::int32_t>&, std::int32_t*);
template void convolve_depthwise(Budget&, const float*, const Taps&, const float*, std::int64_t, float*);
template void convolve_depthwise(Budget&, const double*, const Taps&, const double*, std::int64_t, double*);
template void convolve_depthwise(Budget&, const std::int32_t*, const Taps&, const std::int32_t*, std::int64_t,
                                 std::int32_t*);

}  // namespace passlens::eval
