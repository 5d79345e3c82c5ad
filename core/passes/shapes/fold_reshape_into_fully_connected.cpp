// RESHAPE -> FULLY_CONNECTED   =>   FULLY_CONNECTED, which flattens its input anyway
// FULLY_CONNECTED -> RESHAPE   =>   FULLY_CONNECTED that keeps, or no longer keeps, its input's outer axes
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

/// Whether the layer must keep dimensions to give that result from that input; nothing if neither way does.
std::optional<bool> keeps_dimensions_for(const Shape& input, const Shape& result, const Convolution& layer) {
  const auto sizes = sizes_of(input);
  if (!sizes || sizes->empty() || layer.input_channels == 0 || product_of(*sizes) % layer.input_channels != 0) {
    return std::nullopt;
  }
  const std::int64_t rows = product_of(*sizes) / layer.input_channels;
  const auto wanted = sizes_of(result, rows * layer.output_channels);
  if (wanted == Sizes{rows, layer.output_channels}) return false;
  Sizes kept = *sizes;
  kept.back() = layer.output_channels;
  return sizes->back() == layer.input_channels && wanted == kept ? std::optional(true) : std::nullopt;
}

std::optional<Movement> as_plain_reshape(const Graph& graph, const Operator* op) {
  const auto movement = as_movement(graph, op);
  return movement && movement->only_reshapes() ? movement : std::nullopt;
}

bool absorb(Rewriter& rewriter, const Operator& op, const Convolution& layer, TensorId input, TensorId output) {
  const Graph& graph = rewriter.graph();
  const auto keeps = keeps_dimensions_for(graph[input].shape, graph[output].shape, layer);
  if (!keeps) return rewriter.require(false, op, "it cannot give the reshaped result itself");
  return rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    if (output != layer.output) edit.remove(*graph.producer(output));
    Operator dense = op;
    dense.inputs[0] = input;
    dense.outputs[0] = output;
    dense.attributes.set({"keep_num_dims", *keeps});
    edit.update(dense);
  });
}

void fold(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer =
      op.kind == Kind::FullyConnected && op.outputs.size() == 1 ? as_convolution(graph, &op) : std::nullopt;
  if (!layer) return;
  auto before = as_plain_reshape(graph, graph.producer(layer->input));
  if (before && !rewriter.require_private(layer->input, op)) before.reset();
  const auto after = as_plain_reshape(graph, rewriter.sole_reader(layer->output));

  if (before && after && absorb(rewriter, op, *layer, before->input, after->output)) return;
  if (after && absorb(rewriter, op, *layer, layer->input, after->output)) return;
  if (before) absorb(rewriter, op, *layer, before->input, layer->output);
}

const Registration kPass({"fold-reshape-into-fully-connected",
                          "Let a fully connected layer do the reshapes before and after it", each_operator<fold>});

}  // namespace
}  // namespace passlens::passes
