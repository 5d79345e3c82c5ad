#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace passlens::views {

/// Of the finite values of a constant.
struct Statistics {
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
  double deviation = 0;
  std::int64_t zeros = 0;
  std::int64_t not_finite = 0;
  /// Counts in equal bins from the minimum to the maximum.
  std::vector<double> histogram;
};

/// `grain` is the distance between neighbouring stored values, or 0. Bins then hold equally many of them, which
/// keeps the histogram of a quantised tensor from looking like a comb.
Statistics statistics_of(std::span<const float> values, double grain = 0);

}  // namespace passlens::views
