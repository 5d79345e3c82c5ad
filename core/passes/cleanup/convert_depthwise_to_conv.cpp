//   x [N,H,W,1] -> DEPTHWISE_CONV_2D [1,h,w,M]   =>   CONV_2D [M,h,w,1]

#include "ir/values.h"
#include "passes/constants.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, SizeGuard& size, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = as_convolution(graph, &op);
  if (!layer || layer->form != Convolution::Form::Depthwise || layer->output_channels == layer->input_channels) return;

  const bool is_hybrid = is_float(graph[layer->input].type) && !is_float(graph[layer->weights].type);
  if (!rewriter.require(layer->input_channels == 1, op, "each filter must see only one of several input channels") ||
      !rewriter.require(can_rearrange(graph, layer->weights), op, "its weights are not a dense constant") ||
      !rewriter.require(!is_hybrid, op, "the two hybrid kernels quantise their inputs differently") ||
      !rewriter.require(layer->bias != TensorId::None, op, "CONV_2D needs a bias") ||
      !size.require_room(op, stored_constant(graph, layer->weights)->bytes(), size.freed_by(layer->weights, op))) {
    return;
  }

  const Ints order = rewriter.format() == Format::Tosa ? Ints{3, 0, 1, 2} : Ints{3, 1, 2, 0};
  const bool rounds = is_float(graph[layer->input].type);
  rewriter.rewrite(op, {rounds ? Exactness::Rounding : Exactness::Exact}, [&](Edit& edit) {
    Convolution plain = *layer;
    plain.form = Convolution::Form::Plain;
    plain.weights =
        add_rearranged(edit, layer->weights, [&](const Tensor& weights) { return transposed(weights, order); });
    edit.replace(op, operator_for(edit, plain, &op));
  });
}

const Registration kPass({"convert-depthwise-to-conv",
                          "Turn a depthwise convolution of one input channel into a plain one",
                          each_operator_within_size<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
