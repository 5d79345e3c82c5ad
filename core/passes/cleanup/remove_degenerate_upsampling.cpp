//   x [1,6,8,4] -> RESIZE to 6x8   =>   x

#include "ir/values.h"
#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

/// TOSA states a ratio and an offset for each axis, so a resize can keep the size and still move the samples.
bool samples_in_place(const Graph& graph, const Operator& op) {
  if (op.kind != Kind::TosaResize) return true;
  const Ints ratios = constant_ints(graph, op.input(1)).value_or(Ints());
  return ratios.size() == 4 && ratios[0] == ratios[1] && ratios[2] == ratios[3] &&
         constant_ints(graph, op.input(2)) == Ints{0, 0};
}

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::ResizeBilinear && op.kind != Kind::ResizeNearestNeighbor && op.kind != Kind::TosaResize) return;
  const Graph& graph = rewriter.graph();
  const Shape& from = graph[op.input()].shape;
  if (from.rank() != 4 || from.sizes() != graph[op.output()].shape.sizes()) return;
  if (rewriter.require(constant_ints(graph, op.input(1)).has_value(), op, "its size is computed at run time") &&
      rewriter.require(!from.is_dynamic(1) && !from.is_dynamic(2), op, "its input's height or width is dynamic") &&
      rewriter.require(samples_in_place(graph, op), op, "it shifts or stretches the image")) {
    bypass(rewriter, op, op.input());
  }
}

const Registration kPass({"remove-degenerate-upsampling", "Remove a resize to the size that its input already has",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
