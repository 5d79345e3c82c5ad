// TRANSPOSE -> MEAN over the last axis   becomes   MEAN over the axis that it came from -> TRANSPOSE
// MEAN over depth of HxWxC               becomes   RESHAPE -> MEAN over depth of 1x(HW)xC -> RESHAPE
//
// Ethos-U55 and U65 average over depth only if the height, the width or the depth is 1.

#include <algorithm>

#include "passes/each_operator.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void take_before_transpose(Edit& edit, const Reduction& mean, const Permutation& permutation) {
  Reduction early{.input = permutation.input};
  for (const int axis : mean.axes) early.axes.push_back(permutation.order[axis]);
  std::ranges::sort(early.axes);
  const TensorId reduced = edit.emit(early, mean.output);
  edit.emit(ReshapeTo{edit.emit(Permutation{.input = reduced, .order = permutation.order}),
                      edit.graph()[mean.output].shape, mean.output});
}

void take_over_rows(Edit& edit, const Reduction& mean) {
  const Shape shape = edit.graph()[mean.input].shape;
  if (mean.axes.front() + std::ssize(mean.axes) != shape.rank())
    edit.decline("it averages over the depth and an axis that is not next to it");
  const auto length = static_cast<int>(shape.elements() / edit.graph()[mean.output].shape.elements());
  const TensorId rows = edit.emit(ReshapeTo{mean.input, {1, 1, static_cast<int>(shape.elements() / length), length}});
  edit.emit(ReshapeTo{edit.emit(Reduction{.input = rows, .axes = {3}}, mean.output), edit.graph()[mean.output].shape,
                      mean.output});
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto mean = op.kind == Kind::Mean ? as_reduction(graph, &op) : std::nullopt;
  if (!mean || mean->axes.empty()) return;
  const Tensor& input = graph[mean->input];
  if (!input.is_quantized() || !input.shape.is_static() || input.shape.elements() == 0 ||
      mean->axes.back() != input.shape.rank() - 1 || !falls_back(rewriter, op))
    return;
  std::vector<Body> ways{[&](Edit& edit) { take_over_rows(edit, *mean); }};
  const auto permutation = as_permutation(graph, graph.producer(mean->input));
  if (permutation && same_encoding(graph[permutation->input], input))
    ways.emplace_back([&](Edit& edit) { take_before_transpose(edit, *mean, *permutation); });
  rewrite_the_best_way(rewriter, op, {}, ways);
}

const Registration kPass({"move-mean-off-depth", "Restate a mean over depth in a form that the NPU takes",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
