// A slice of a slice   =>   one slice
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

void merge(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto second = as_movement(graph, &op);
  if (!second || !second->slice) return;
  const auto first = as_movement(graph, graph.producer(second->input));
  if (!first || !first->slice) return;

  const auto keeps_axes = [&](const Movement& movement) {
    return movement.slice && movement.slice->size == graph[movement.output].shape.sizes();
  };
  if (!rewriter.require(keeps_axes(*first) && keeps_axes(*second), op, "a slice also drops or adds an axis") ||
      !rewriter.require(is_only_moved(rewriter, first->output, keeps_axes), op, "the first slice has other readers")) {
    return;
  }

  const Slice& outer = *first->slice;
  Slice merged = *second->slice;
  merged.input = outer.input;
  for (std::size_t axis = 0; axis < merged.size.size(); ++axis) {
    merged.begin[axis] = outer.begin[axis] + merged.begin[axis] * outer.stride[axis];
    merged.stride[axis] = merged.size[axis] == 1 ? 1 : merged.stride[axis] * outer.stride[axis];
  }
  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { edit.replace(op, operator_for(edit, merged)); });
}

const Registration kPass({"merge-slices", "Make a slice of a slice into one", each_operator<merge>});

}  // namespace
}  // namespace passlens::passes
