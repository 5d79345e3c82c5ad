#include "views/weights/statistics.h"

#include <algorithm>
#include <cmath>

namespace passlens::views {
namespace {

constexpr double kBins = 52;

void count_bins(Statistics& result, std::span<const float> values, double grain) {
  const double range = result.maximum - result.minimum;
  const double width = grain > 0 ? grain * std::ceil((range / grain + 1) / kBins) : range / kBins;
  const double start = result.minimum - grain / 2;
  const double bins = width > 0 ? std::clamp(std::ceil((result.maximum - start) / width), 1.0, kBins) : 1;
  result.histogram.resize(static_cast<std::size_t>(bins));
  for (const float value : values) {
    if (std::isfinite(value))
      ++result.histogram[static_cast<std::size_t>(bins == 1 ? 0 : std::min((value - start) / width, bins - 1))];
  }
}

}  // namespace

Statistics statistics_of(std::span<const float> values, double grain) {
  Statistics result;
  double count = 0;
  double squares = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++result.not_finite;
      continue;
    }
    result.minimum = count == 0 ? value : std::min(result.minimum, value);
    result.maximum = count == 0 ? value : std::max(result.maximum, value);
    result.zeros += value == 0 ? 1 : 0;
    const double offset = value - result.mean;
    result.mean += offset / ++count;
    squares += offset * (value - result.mean);
  }
  if (count == 0) return result;
  result.deviation = std::sqrt(squares / count);
  count_bins(result, values, std::isfinite(grain) && grain > 0 ? grain : 0);
  return result;
}

}  // namespace passlens::views
