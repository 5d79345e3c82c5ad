// PAD on the channels   becomes   CONV_2D 1x1 of ones and zeros
//
// Vela fills the new channels from a constant in flash, and counts a read for every result.

#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto padding = as_padding(graph, &op);
  if (!padding) return;
  const Tensor& input = graph[padding->input];
  const Tensor& output = graph[padding->output];
  if (!is_feature_map(input) || !same_encoding(input, output) ||
      padding->fill != static_cast<double>(input.quantization.zero_point()))
    return;
  if (input.shape == output.shape || input.shape.with(3, output.shape[3]) != output.shape) return;
  rewrite_the_best_way(rewriter, op, {}, {[&](Edit& edit) {
                         Ints sources(output.shape[3], -1);
                         for (int channel = 0; channel < input.shape[3]; ++channel)
                           sources[padding->margins[3].before + channel] = channel;
                         emit_channel_selection(edit, input.id, sources, output.id);
                       }});
}

const Registration kPass({"convert-channel-pad-to-convolution", "Add channels of zeros with a 1x1 convolution",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
