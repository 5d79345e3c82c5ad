// TRANSPOSE that moves only axes of size one   =>   RESHAPE
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/axis_orders.h"

namespace passlens::passes {
namespace {

void convert(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto transpose = as_permutation(graph, &op);
  if (!transpose || !moves_only_unit_axes(graph[transpose->input].shape, transpose->order)) return;

  const Tensor& input = graph[transpose->input];
  const Shape shape = input.shape.permuted(transpose->order);
  if (!rewriter.require(sizes_of(shape).has_value(), op, "a reshape can leave only one size open")) return;
  if (!rewriter.require(!input.quantization.is_per_channel(), op, "its input is quantised per channel")) return;

  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    edit.replace(op, operator_for(edit, ReshapeTo{transpose->input, shape, transpose->output}));
  });
}

const Registration kPass({"convert-transpose-to-reshape", "Make a transpose that moves only unit axes a reshape",
                          each_operator<convert>});

}  // namespace
}  // namespace passlens::passes
