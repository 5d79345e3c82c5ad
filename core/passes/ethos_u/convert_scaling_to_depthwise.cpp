// MUL by a constant for each channel   becomes   DEPTHWISE_CONV_2D 1x1
// PRELU                                becomes   ADD(DEPTHWISE_CONV_2D with RELU, DEPTHWISE_CONV_2D(MINIMUM(x, 0)))
//
// Vela counts a read from flash of an elementwise constant for every result, but reads weights once for each block.

#include <algorithm>
#include <numeric>

#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool is_factor_for(const Tensor& constant, const Tensor& input) {
  const std::int64_t count = constant.shape.elements();
  return constant.is_constant() && constant.quantization.scales.size() == 1 && constant.shape.rank() <= 4 &&
         (count == 1 || (count == input.shape[3] && constant.shape[-1] == count));
}

const Operator* emit_scaling(Edit& edit, TensorId input, const Tensor& factors, Activation activation,
                             TensorId output) {
  const int channels = edit.graph()[input].shape[3];
  std::vector<std::int64_t> values = stored_integers(factors);
  values.resize(channels, values.front());
  std::int64_t common = 0;
  for (std::int64_t& value : values) {
    value -= factors.quantization.zero_point();
    common = std::gcd(common, value);
  }
  // Factors that span all 256 levels fit signed weights only if they have a divisor in common.
  common = std::ranges::max(values) > 127 ? common : 1;
  for (std::int64_t& value : values) value /= common;
  const TensorId weights = add_weights(edit, input, {1, 1, 1, channels}, std::move(values),
                                       factors.quantization.scale() * static_cast<float>(common));
  emit_unbiased(edit, {.form = Convolution::Form::Depthwise,
                       .input = input,
                       .weights = weights,
                       .output = output,
                       .activation = activation});
  return edit.graph().producer(output);
}

std::vector<const Operator*> emit_prelu(Edit& edit, const Tensor& input, const Tensor& slopes, TensorId output) {
  const Graph& graph = edit.graph();
  Tensor one = make_ints({1}, input.type);
  one.quantization = Quantization::uniform(1, 0);
  const TensorId zero = edit.add(with_real_values(input, {1}, std::array{0.0F}));
  const Operator* positive =
      emit_scaling(edit, input.id, one, Activation::Relu, edit.add_like(output, input.shape, "/positive"));
  const Operator* below = graph.producer(edit.emit(Arithmetic{Arithmetic::Form::Minimum, input.id, zero}));
  const Operator* negative =
      emit_scaling(edit, below->output(), slopes, Activation::None, edit.add_like(output, input.shape, "/negative"));
  return {positive, below, negative,
          graph.producer(edit.emit(Arithmetic{Arithmetic::Form::Add, positive->output(), negative->output(), output}))};
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (op.kind != Kind::Mul && op.kind != Kind::Prelu) return;
  const bool swapped = op.kind == Kind::Mul && graph[op.input()].is_constant();
  const Tensor& input = graph[op.input(swapped ? 1 : 0)];
  const Tensor& factors = graph[op.input(swapped ? 0 : 1)];
  if (!is_feature_map(input) || !is_8_bit(input.type) || graph[op.output()].type != input.type ||
      !is_factor_for(factors, input))
    return;
  if (!can_fuse(Kind::DepthwiseConv2D, fused_activation(op))) return;
  rewrite_the_best_way(
      rewriter, op, {}, {[&](Edit& edit) {
        const auto chain = op.kind == Kind::Prelu
                               ? emit_prelu(edit, input, factors, op.output())
                               : std::vector{emit_scaling(edit, input.id, factors, fused_activation(op), op.output())};
        require_same_on_every_level(edit, input.id, {&op}, input.id, chain);
      }});
}

const Registration kPass({"convert-scaling-to-depthwise", "Apply factors for each channel as depthwise weights",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
