#pragma once

#include <cstdint>

#include "eval/budget.h"
#include "eval/taps.h"

// The sums of products behind every linear layer, for float, int32 (which wraps) and double (exact for wider
// integers). Each sum is formed in the order of the reference kernels, so float results match them to the bit;
// the speed comes from forming many sums at once.
namespace passlens::eval {

/// Where the weight for an output, a kernel cell and an input channel is.
template <typename T>
struct Filter {
  const T* weights = nullptr;
  std::int64_t outputs = 0;
  /// Input channels that each output reads.
  std::int64_t channels = 0;
  std::int64_t groups = 1;
  std::int64_t output_step = 0;
  std::int64_t cell_step = 0;
  std::int64_t channel_step = 1;
};

/// Fills `sums`, of [pixels, outputs], from an input of [pixels, groups * channels]. Padding is zero.
template <typename T>
void convolve(Budget& budget, const T* input, const Taps& taps, const Filter<T>& filter, T* sums);

/// The same with each channel on its own, and weights of [cells, channels].
template <typename T>
void convolve_depthwise(Budget& budget, const T* input, const Taps& taps, const T* weights, std::int64_t channels,
                        T* sums);

/// [rows, columns] times the transpose of [units, columns].
template <typename T>
Array<T> multiply_rows(Budget& budget, std::span<const T> input, std::span<const T> weights, std::int64_t columns) {
  const std::int64_t rows = std::ssize(input) / columns;
  const std::int64_t units = std::ssize(weights) / columns;
  const Array<T> sums = budget.make<T>(rows * units);
  convolve<T>(budget, input.data(), Taps(rows), {weights.data(), units, columns, 1, columns}, sums.data());
  return sums;
}

}  // namespace passlens::eval
