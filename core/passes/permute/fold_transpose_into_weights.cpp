// TRANSPOSE and RESHAPE that only reorder a layer's input channels -> the layer   =>   the layer, with reordered
// weights
//
// This is the flattening before a classifier that was trained channels-first, or a channel shuffle.
#include <algorithm>
#include <span>
#include <utility>

#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

/// If elements move only within rows of that length, the position in the result of each element of a source row.
std::optional<Ints> positions_within_rows(const Trace& traced, std::int64_t row) {
  const std::int64_t elements = product_of(traced.source);
  if (product_of(traced.result) != elements || elements % row != 0) return std::nullopt;
  const auto axes = runs_by_axis(traced.runs, {elements / row, row});
  if (!axes || (*axes)[0] != simplified({{elements / row, row}})) return std::nullopt;
  Ints sources{0};
  for (const Run& run : (*axes)[1]) {
    Ints longer;
    for (const int start : sources) {
      for (std::int64_t index = 0; index < run.count; ++index) {
        longer.push_back(static_cast<int>(start + index * run.stride));
      }
    }
    sources = std::move(longer);
  }
  return inverse(sources);
}

bool fold_chain(Rewriter& rewriter, const Operator& op, const Convolution& layer, std::span<const Movement> chain) {
  const Graph& graph = rewriter.graph();
  const auto traced = trace(graph, chain);
  const auto columns = traced ? positions_within_rows(*traced, layer.input_channels) : std::nullopt;
  if (!columns) return rewriter.require(false, op, "the transpose before it moves more than its input channels");
  if (!is_cheap_to_rearrange(rewriter, layer.weights)) {
    return rewriter.require(false, op, "its weights are shared, sparse or computed");
  }

  const Tensor& input = graph[layer.input];
  return rewrite_unless_worse(rewriter, op, {is_float(input.type) ? Exactness::Rounding : Exactness::Exact},
                              [&](Edit& edit) {
                                Convolution folded = layer;
                                folded.input = chain.front().input;
                                if (graph[folded.input].shape != input.shape)
                                  folded.input = edit.emit(ReshapeTo{folded.input, input.shape});
                                folded.weights = add_rearranged(edit, layer.weights, [&](const Tensor& weights) {
                                  return gathered(weights, weights.shape.rank() - 1, *columns);
                                });
                                edit.replace(op, operator_for(edit, folded, &op));
                              });
}

void fold(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = as_convolution(graph, &op);
  if (!layer || layer->form == Convolution::Form::Depthwise || layer->groups != 1) return;
  const std::vector<Movement> chain = movements_before(graph, layer->input);
  if (chain.empty() || !rewriter.is_private(layer->input, op)) return;
  for (std::size_t length = private_tail(rewriter, chain); length > 0; --length) {
    const auto part = std::span(chain).last(length);
    const bool transposes = std::any_of(part.begin(), part.end(), [](const Movement& m) { return !m.order.empty(); });
    if (transposes && fold_chain(rewriter, op, *layer, part)) return;
  }
}

const Registration kPass({"fold-transpose-into-weights", "Reorder a layer's weights in place of its input channels",
                          each_operator<fold>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
