// Operators that normalise each row of the last axis.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "eval/scaling.h"
#include "eval/tables.h"

namespace passlens::eval {
namespace {

using Levels = std::span<const std::int32_t>;
using Results = std::span<std::int32_t>;

template <typename T, typename Function>
void each_row(Call& call, Function function) {
  const Array<const T> input = call.read<T>();
  const Array<T> output = call.make<T>(call.elements());
  const std::size_t depth = call.shape()[-1];
  for (std::size_t start = 0; start < input.size(); start += depth) {
    function(input.subspan(start, depth), output.subspan(start, depth));
  }
  call.write(output);
}

void float_softmax(Call& call) {
  const bool is_logarithm = call.kind() == Kind::LogSoftmax;
  const auto beta = static_cast<float>(is_logarithm ? 1 : call.options().real("beta"));
  each_row<float>(call, [=](std::span<const float> row, std::span<float> results) {
    const float most = std::ranges::max(row);
    float sum = 0;
    for (std::size_t index = 0; index < row.size(); ++index)
      sum += results[index] = std::exp((row[index] - most) * beta);
    const float logarithm = std::log(sum);
    for (std::size_t index = 0; index < row.size(); ++index) {
      results[index] = is_logarithm ? row[index] - most - logarithm : results[index] / sum;
    }
  });
}

/// An 8-bit row's distances from its maximum in Q5.26, and their exponentials in Q0.31.
class Exponentials {
 public:
  static constexpr int kSumBits = 12;

  Exponentials(const Call& call, double beta)
      : factor_(quantize_multiplier(std::min(beta * scaling_of(call.input()).scale * 0x1p26, double{INT32_MAX}))) {
    if (factor_.shift < 0 || beta <= 0) fail("its beta and input scale are too small");
    furthest_ = (31 << 26) >> factor_.shift;
    table_.fill(-1);
  }

  bool reaches(std::int32_t distance) const { return distance <= furthest_; }
  std::int32_t exponent(std::int32_t distance) const { return static_cast<std::int32_t>(scaled(-distance, factor_)); }
  std::int32_t at(std::int32_t distance) {
    std::int32_t& entry = table_.at(distance);
    if (entry < 0) entry = reaches(distance) ? exp_of_negative(exponent(distance)) : 0;
    return entry;
  }
  /// In Q12.19.
  std::int32_t sum(Levels row, std::int32_t most) {
    std::int64_t total = 0;
    for (const std::int32_t x : row) total += rounding_shift(at(most - x), kSumBits);
    return saturated(total, kInt32Range);
  }

 private:
  Multiplier factor_;
  std::int32_t furthest_ = 0;
  std::array<std::int32_t, 256> table_{};
};

void softmax_8_bit(Call& call) {
  Exponentials exponentials(call, call.options().real("beta"));
  const IntegerRange range = scaling_of(call.output()).range;
  const int bits = bits_of(call.output().type);
  each_row<std::int32_t>(call, [&](Levels row, Results results) {
    const std::int32_t most = std::ranges::max(row);
    const Multiplier inverse = reciprocal(exponentials.sum(row, most), Exponentials::kSumBits);
    for (std::size_t index = 0; index < row.size(); ++index) {
      const std::int32_t share = high_product(inverse.value, exponentials.at(most - row[index]));
      results[index] = saturated(rounding_shift(share, 31 - bits - inverse.shift) + range.lowest, range);
    }
  });
}

void softmax_16_bit(Call& call) {
  const double step = scaling_of(call.input()).scale * call.options().real("beta");
  const Multiplier factor = quantize_multiplier(step / (10.0 / 65535));
  each_row<std::int32_t>(call, [&](Levels row, Results results) {
    const std::int32_t most = std::ranges::max(row);
    std::int64_t sum = 0;
    for (std::size_t index = 0; index < row.size(); ++index) {
      const std::int32_t exponent = saturated(scaled(row[index] - most, factor) + INT16_MAX, kInt16Range);
      sum += results[index] = interpolate(softmax_exp_table(), exponent);
    }
    const int zeros = std::countl_zero(static_cast<std::uint32_t>(saturated(sum, {1, INT32_MAX})));
    const std::int64_t fraction = tosa_scaled(sum << (zeros - 1), 1, 14) - (3 << 15);
    const std::int32_t inverse = interpolate(softmax_reciprocal_table(), saturated(fraction, kInt16Range));
    for (std::int32_t& result : results) result = saturated(tosa_scaled(result, inverse, 31 - zeros), {0, INT16_MAX});
  });
}

void softmax(Call& call) {
  if (is_float(call.input().type)) return float_softmax(call);
  if (call.input().type == DataType::Int16) return softmax_16_bit(call);
  if (bits_of(call.input().type) != 8) call.refuse_types();
  softmax_8_bit(call);
}

void log_softmax(Call& call) {
  if (is_float(call.input().type)) return float_softmax(call);
  if (bits_of(call.input().type) != 8) call.refuse_types();
  Exponentials exponentials(call, 1);
  const Scaling output = scaling_of(call.output());
  each_row<std::int32_t>(call, [&](Levels row, Results results) {
    const std::int32_t most = std::ranges::max(row);
    const std::int64_t logarithm = natural_logarithm(exponentials.sum(row, most), Exponentials::kSumBits);
    for (std::size_t index = 0; index < row.size(); ++index) {
      const std::int32_t distance = most - row[index];
      const std::int64_t exponent = exponentials.reaches(distance) ? exponentials.exponent(distance) : INT32_MIN;
      // From Q5.26 to the one output scale that runtimes allow, 1/16.
      results[index] = output.store(rounding_shift(exponent - logarithm, 22));
    }
  });
}

void l2_normalize(Call& call) {
  if (is_float(call.input().type)) {
    return each_row<float>(call, [](std::span<const float> row, std::span<float> results) {
      const float norm = std::max(std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0F)), 1e-6F);
      std::ranges::transform(row, results.begin(), [norm](float x) { return x / norm; });
    });
  }
  if (bits_of(call.input().type) != 8) call.refuse_types();
  const std::int64_t zero_point = scaling_of(call.input()).zero_point;
  const Scaling output = scaling_of(call.output());
  const bool is_unsigned = call.input().type == DataType::UInt8;
  each_row<std::int32_t>(call, [&](Levels row, Results results) {
    std::int64_t squares = 0;
    for (const std::int32_t x : row) squares += (x - zero_point) * (x - zero_point);
    const Multiplier inverse = reciprocal_square_root(saturated(squares, kInt32Range));
    std::ranges::transform(row, results.begin(), [&](std::int32_t x) {
      return output.store(is_unsigned ? scaled(128 * (x - zero_point), inverse)
                                      : scaled(x - zero_point, {inverse.value, inverse.shift + 7}));
    });
  });
}

void local_response(Call& call) {
  const std::int64_t radius = std::clamp(call.options().integer("radius"), 0, call.shape()[-1]);
  const auto option = [&](std::string_view name) { return static_cast<float>(call.options().real(name)); };
  call.budget().spend(static_cast<double>(call.elements()) * static_cast<double>(radius) * Budget::kElementWork);
  each_row<float>(call, [radius, bias = option("bias"), alpha = option("alpha"), beta = option("beta")](
                            std::span<const float> row, std::span<float> results) {
    for (std::int64_t index = 0; index < std::ssize(row); ++index) {
      const auto first = row.begin() + std::max<std::int64_t>(index - radius, 0);
      const auto end = row.begin() + std::min<std::int64_t>(index + radius + 1, std::ssize(row));
      results[index] = row[index] * std::pow(bias + alpha * std::inner_product(first, end, first, 0.0F), -beta);
    }
  });
}

const Kernels kKernels{
    {Kind::Softmax, softmax},
    {Kind::LogSoftmax, log_softmax},
    {Kind::L2Normalization, l2_normalize},
    {Kind::LocalResponseNormalization, local_response},
};

}  // namespace
}  // namespace passlens::eval
