//   x [N,1,1,C] -> CONV_2D 1x1   =>   FULLY_CONNECTED that keeps its dimensions

#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"

#include <array>

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = op.kind == Kind::Conv2D ? as_convolution(graph, &op) : std::nullopt;
  if (!layer || layer->window.kernel != std::array{1, 1}) return;
  const Tensor& input = graph[layer->input];
  if (input.shape[1] != 1 || input.shape[2] != 1) return;

  const bool is_hybrid = is_float(input.type) && !is_float(graph[layer->weights].type);
  if (!rewriter.require(!input.shape.is_dynamic(1) && !input.shape.is_dynamic(2), op, "its input's size is dynamic") ||
      !rewriter.require(layer->groups == 1, op, "each filter sees only its own group of channels") ||
      !rewriter.require(!layer->window.pads(), op, "it pads its input") ||
      !rewriter.require(can_rearrange(graph, layer->weights), op, "its weights are not a dense constant") ||
      !rewriter.require(!is_hybrid, op, "the two hybrid kernels quantise their inputs differently") ||
      !rewriter.require(layer->activation == Activation::None || can_fuse(Kind::FullyConnected, layer->activation), op,
                        "FULLY_CONNECTED does not take its activation")) {
    return;
  }

  // LiteRT's integer FULLY_CONNECTED rounds once where CONV_2D rounds twice, so only a back end may swap them.
  const bool is_float_layer = is_float(input.type);
  const Claim claim = is_float_layer ? Claim{Exactness::Rounding} : Claim{Exactness::Lossy, Stage::Lowering};
  rewriter.rewrite(op, claim, [&](Edit& edit) {
    Convolution dense = *layer;
    dense.form = Convolution::Form::Dense;
    dense.keeps_dimensions = true;
    dense.weights = add_rearranged(edit, layer->weights, [&](const Tensor& weights) {
      return reshaped(weights, {layer->output_channels, layer->input_channels});
    });
    edit.replace(op, operator_for(edit, dense, &op));
    if (!is_float_layer) edit.tolerate(1);
  });
}

const Registration kPass({"make-fully-connected-from-convolution",
                          "Turn a 1x1 convolution of a single pixel into a fully connected layer", each_operator<visit>,
                          Exactness::Lossy, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
