#include "npu/softmax_recipe.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace passlens::npu {
namespace {

using Table = SoftmaxStep::Table;
constexpr int kInput = SoftmaxStep::kInput;
constexpr int kConstant = SoftmaxStep::kConstant;
constexpr int kAbsent = SoftmaxStep::kAbsent;
/// The shift that makes a product of two 32-bit fixed-point numbers one again.
constexpr int kFixedPoint = 31;

class Steps {
 public:
  /// Returns the step's index.
  int operator()(SoftmaxStep step) {
    const bool reduces = step.kind == Kind::NpuReduceMax || step.kind == Kind::NpuReduceSum;
    step.per_row = reduces || (is_per_row(step.left) && is_per_row(step.right));
    steps_.push_back(step);
    return static_cast<int>(steps_.size()) - 1;
  }
  std::vector<SoftmaxStep> take() { return std::move(steps_); }

 private:
  bool is_per_row(int operand) const {
    return operand < 0 ? operand != kInput : steps_[static_cast<std::size_t>(operand)].per_row;
  }

  std::vector<SoftmaxStep> steps_;
};

/// 1 / (1 + x) for x in [0, 1), by three Newton-Raphson rounds from the estimate 48/17 - 32/17 d, where d is half of
/// 1 + x. The estimate has two integer bits.
int add_reciprocal(Steps& add, int x) {
  constexpr std::int32_t kOne = std::numeric_limits<std::int32_t>::max();
  constexpr std::int32_t kOneWithTwoBits = 1 << 29;
  const auto seventeenths = [](int count) {
    return static_cast<std::int32_t>(std::lround(count / 17.0 * kOneWithTwoBits));
  };
  const int half = add({"half_denominator", Kind::NpuAdd, x, kConstant, kOne, 1});
  const int slope = add({"slope", Kind::NpuMul, half, kConstant, seventeenths(-32), kFixedPoint});
  int estimate = add({"estimate", Kind::NpuAdd, slope, kConstant, seventeenths(48)});
  for (int round = 0; round < 3; ++round) {
    const int product = add({"product", Kind::NpuMul, estimate, half, 0, kFixedPoint});
    const int error = add({"error", Kind::NpuSub, kConstant, product, kOneWithTwoBits});
    const int scaled = add({"scaled_error", Kind::NpuMul, estimate, error, 0, kFixedPoint});
    const int correction = add({"correction", Kind::NpuMul, scaled, kConstant, 4});
    estimate = add({"estimate", Kind::NpuAdd, estimate, correction});
  }
  return add({"reciprocal", Kind::NpuMul, estimate, kConstant, 2});
}

void add_narrow_steps(Steps& add, DataType type) {
  constexpr int kSumBits = 12;
  const int largest = add({"max", Kind::NpuReduceMax, kInput, kAbsent, 0, 0, Table::None, type});
  const int exp = add({"exp", Kind::NpuSub, kInput, largest, 0, 0, Table::Exponential});
  const int terms = add({"terms", Kind::NpuShiftRight, exp, kConstant, kSumBits});
  const int sum = add({"sum", Kind::NpuReduceSum, terms});
  const int zeros = add({"leading_zeros", Kind::NpuClz, sum});
  const int shift = add({"output_shift", Kind::NpuSub, kConstant, zeros, kSumBits + 31 - 8});
  const int headroom = add({"headroom", Kind::NpuSub, zeros, kConstant, 1});
  const int normal = add({"normalised_sum", Kind::NpuShiftLeft, sum, headroom});
  const int excess = add({"excess", Kind::NpuSub, normal, kConstant, 1 << 30});
  const int fraction = add({"fraction", Kind::NpuShiftLeft, excess, kConstant, 1});
  const int scaled = add({"scaled_exp", Kind::NpuMul, exp, add_reciprocal(add, fraction), 0, kFixedPoint});
  add({"result", Kind::NpuShiftRight, scaled, shift, 0, 0, Table::None, type});
}

void add_wide_steps(Steps& add, double input_step) {
  constexpr DataType kType = DataType::Int16;
  // The exponential table spans [-10, 0] in 65535 steps.
  int exponent = 0;
  const double mantissa = std::frexp(std::isfinite(input_step) ? input_step / (10.0 / 65535) : 1, &exponent);
  const auto multiplier = static_cast<std::int32_t>(std::min(std::round(std::ldexp(mantissa, 31)), 0x1p31 - 1));

  const int largest = add({"max", Kind::NpuReduceMax, kInput, kAbsent, 0, 0, Table::None, kType});
  const int gap = add({"gap", Kind::NpuSub, kInput, largest});
  const int scaled = add({"scaled_gap", Kind::NpuMul, gap, kConstant, multiplier, std::clamp(31 - exponent, 0, 62)});
  const int exp = add({"exp", Kind::NpuAdd, scaled, kConstant, 32767, 0, Table::Exponential, kType});
  const int sum = add({"sum", Kind::NpuReduceSum, exp});
  const int zeros = add({"leading_zeros", Kind::NpuClz, sum});
  const int shift = add({"output_shift", Kind::NpuSub, kConstant, zeros, 31});
  const int one = add({"one", Kind::NpuShiftLeft, kConstant, shift, 1});
  const int excess = add({"excess", Kind::NpuSub, sum, one});
  const int wide = add({"wide_fraction", Kind::NpuShiftLeft, excess, zeros});
  const int fraction = add({"fraction", Kind::NpuShiftRight, wide, kConstant, 15});
  const int reciprocal = add({"reciprocal", Kind::NpuSub, fraction, kConstant, 32768, 0, Table::Reciprocal, kType});
  const int product = add({"scaled_exp", Kind::NpuMul, exp, reciprocal});
  add({"result", Kind::NpuShiftRight, product, shift, 0, 0, Table::None, kType});
}

}  // namespace

std::vector<SoftmaxStep> softmax_recipe(DataType type, double input_step) {
  Steps steps;
  if (type == DataType::Int8 || type == DataType::UInt8) add_narrow_steps(steps, type);
  if (type == DataType::Int16) add_wide_steps(steps, input_step);
  return steps.take();
}

}  // namespace passlens::npu
