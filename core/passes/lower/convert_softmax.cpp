//   SOFTMAX   =>   max, subtract, table of exponentials, REDUCE_SUM, CLZ, reciprocal, multiply, shift
//
// npu/softmax_recipe.h lists the steps, which the estimator also prices.

#include <algorithm>
#include <cmath>
#include <vector>

#include "eval/fixed_point.h"
#include "eval/tables.h"
#include "ir/values.h"
#include "npu/softmax_recipe.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

using npu::SoftmaxStep;

/// exp(input_step * d) with 31 fraction bits, for each distance d from a row's maximum, from -255 to 0.
Ints narrow_exponentials(double input_step) {
  const eval::Multiplier factor = eval::quantize_multiplier(std::min(input_step * 0x1p26, 0x1p31 - 1));
  Ints table(256);
  // Exponents have 5 integer bits; entries below -31 stay 0.
  for (int distance = 0; distance <= std::min(255, (31 << 26) >> factor.shift); ++distance) {
    table[static_cast<std::size_t>(255 - distance)] =
        eval::exp_of_negative(static_cast<int>(eval::scaled(-distance, factor)));
  }
  return table;
}

Tensor table_for(const SoftmaxStep& step, double input_step) {
  const bool is_exponential = step.table == SoftmaxStep::Table::Exponential;
  const auto wide = is_exponential ? eval::softmax_exp_table() : eval::softmax_reciprocal_table();
  Tensor table = make_ints(
      step.type == DataType::Int32 ? narrow_exponentials(input_step) : Ints(wide.begin(), wide.end()), step.type);
  table.name = is_exponential ? "exponentials" : "reciprocals";
  return table;
}

void expand(Edit& edit, const Operator& softmax, double input_step) {
  const Tensor& input = edit.graph()[softmax.input()];
  const Tensor& output = edit.graph()[softmax.output()];
  const std::vector<SoftmaxStep> steps = npu::softmax_recipe(input.type, input_step);
  edit.remove(softmax);
  TensorIds results;
  for (const SoftmaxStep& step : steps) {
    Operator op{.kind = step.kind, .group = softmax.label()};
    for (const int operand : {step.left, step.right}) {
      if (operand == SoftmaxStep::kInput) op.inputs.push_back(input.id);
      if (operand == SoftmaxStep::kConstant) op.inputs.push_back(edit.add(reshaped(make_ints({step.constant}), {})));
      if (operand >= 0) op.inputs.push_back(results[static_cast<std::size_t>(operand)]);
    }
    if (step.table != SoftmaxStep::Table::None) op.inputs.push_back(edit.add(table_for(step, input_step)));
    if (step.shift != 0) op.attributes.set({"shift", std::int64_t{step.shift}});
    if (&step == &steps.back()) {
      op.attributes.set({"offset", output.quantization.zero_point()});
      op.outputs = {output.id};
    } else {
      op.outputs = {edit.add(Tensor{.name = fmt::format("{}/{}", output.name, step.name),
                                    .type = step.type,
                                    .shape = step.per_row ? input.shape.with(-1, 1) : input.shape})};
    }
    results.push_back(edit.emit(std::move(op)));
  }
}

/// The steps give probabilities in 256ths, or for int16 in 32768ths, counted from zero.
bool has_standard_encoding(const Tensor& output) {
  const bool is_wide = output.type == DataType::Int16;
  return std::abs(output.quantization.scale() * (is_wide ? 32768 : 256) - 1) < 1e-3F &&
         output.quantization.zero_point() == (is_wide ? 0 : range_of(output.type).lowest);
}

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::Softmax) return;
  const Tensor& input = rewriter.graph()[op.input()];
  const Tensor& output = rewriter.graph()[op.output()];
  const double product = op.attributes.real("beta") * input.quantization.scale();
  // The reference kernel for int16 multiplies in single precision.
  const double input_step = input.type == DataType::Int16 ? static_cast<float>(product) : product;
  if (rewriter.require(input.is_quantized() && !npu::softmax_recipe(input.type).empty(), op,
                       "only 8-bit and int16 have a fixed-point expansion") &&
      rewriter.require(input.type == output.type, op, "its input and output types differ") &&
      rewriter.require(has_standard_encoding(output), op, "its output's quantisation is not the standard one") &&
      rewriter.require(input.shape.rank() > 0 && input_step > 0x1p-26 && std::isfinite(input_step), op,
                       "its shape, beta or scale is degenerate")) {
    rewriter.rewrite(op, kLowering, [&](Edit& edit) { expand(edit, op, input_step); });
  }
}

const Registration kPass({"convert-softmax", "Expand an integer SOFTMAX into the NPU's tables and fixed-point steps",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
