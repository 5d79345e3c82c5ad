// Two operators in a row that only change the shape   =>   one RESHAPE, or none
//
// SQUEEZE, EXPAND_DIMS, a PACK or UNPACK of one tensor and a slice of everything count too.
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

void merge(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto second = as_movement(graph, &op);
  if (!second || !second->only_reshapes()) return;
  const auto first = as_movement(graph, graph.producer(second->input));
  if (!first || !first->only_reshapes()) return;

  const Shape& shape = graph[second->output].shape;
  const auto sizes = sizes_of(graph[first->input].shape);
  const bool is_expressible = sizes && sizes_of(shape, product_of(*sizes));
  if (!rewriter.require(is_expressible, op, "a reshape can leave only one size open")) return;

  if (graph[first->input].shape == shape &&
      rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { edit.forward(second->output, first->input); })) {
    return;
  }
  const auto only_reshapes = [](const Movement& reader) { return reader.only_reshapes(); };
  if (!rewriter.require(is_only_moved(rewriter, first->output, only_reshapes), op,
                        "the first reshape has other readers")) {
    return;
  }
  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    edit.replace(op, operator_for(edit, ReshapeTo{first->input, shape, second->output}));
  });
}

const Registration kPass({"merge-reshapes", "Make two changes of shape in a row into one, or none",
                          each_operator<merge>});

}  // namespace
}  // namespace passlens::passes
