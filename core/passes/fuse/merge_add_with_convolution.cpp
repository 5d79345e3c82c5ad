//   W (x + c) + b   =>   W x + (b + W c)

#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/fuse/affine.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// Whether some weight can meet a cell that is not in the input.
bool reads_padding(const Convolution& layer, const Shape& input) {
  if (layer.form == Convolution::Form::Dense) return false;
  if (layer.form == Convolution::Form::Transposed || layer.window.pads()) return true;
  const auto may_pad = [&](int axis) { return input.is_dynamic(axis + 1) && layer.window.extent(axis) > 1; };
  return layer.window.mode == Window::Mode::Same && (may_pad(0) || may_pad(1));
}

void visit(Rewriter& rewriter, const Operator& op) {
  const auto found = match_step_before_layer(rewriter, op, ConstantStep::Form::Shift);
  if (!found) return;
  const Graph& graph = rewriter.graph();
  const Convolution& layer = found->layer;
  if (!rewriter.require(!reads_padding(layer, graph[layer.input].shape), op, "padded cells never got the addend") ||
      !rewriter.require(stored_constant(graph, layer.weights), op, "its weights are not constant") ||
      !rewriter.require(graph[layer.weights].type == DataType::Float32, op, "it quantises its input as it runs") ||
      !require_moderate(rewriter, op, found->values)) {
    return;
  }
  const std::vector<float> weights = pattern::read_constant(graph, layer.weights);
  const std::vector<float> bias = found->bias(graph);
  std::vector<double> sums(bias.begin(), bias.end());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const auto index = static_cast<std::int64_t>(i);
    sums[static_cast<std::size_t>(layer.output_channel_of(index))] +=
        double{weights[i]} * found->values[static_cast<std::size_t>(layer.input_channel_of(index))];
  }
  found->merge(rewriter, op, {}, std::vector<float>(sums.begin(), sums.end()));
}

const Registration kPass({"merge-add-with-convolution", "Fold a constant addend into the bias of the layer after it",
                          each_operator<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
