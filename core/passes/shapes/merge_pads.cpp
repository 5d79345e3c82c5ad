// PAD -> PAD with the same value   =>   one PAD;   a PAD that adds nothing   =>   nothing
#include <algorithm>

#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"
#include "passes/never_worse.h"

namespace passlens::passes {
namespace {

void merge(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto second = as_padding(graph, &op);
  if (!second) return;
  if (std::all_of(second->margins.begin(), second->margins.end(), [](Margin margin) { return margin == Margin{}; })) {
    bypass(rewriter, op, second->input);
    return;
  }
  const auto first = as_padding(graph, graph.producer(second->input));
  if (!first) return;

  const Tensor& source = graph[first->input];
  if (!rewriter.require(first->fill == second->fill, op, "the two fill with different values") ||
      !rewriter.require(same_encoding(source, graph[second->output]), op, "the quantisation changes") ||
      !rewriter.require(!source.is_variable, op, "the first reads a variable") ||
      !rewriter.require_private(first->output, op)) {
    return;
  }

  Padding merged = *second;
  merged.input = first->input;
  for (std::size_t axis = 0; axis < merged.margins.size(); ++axis) {
    merged.margins[axis].before += first->margins[axis].before;
    merged.margins[axis].after += first->margins[axis].after;
  }
  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { edit.replace(op, operator_for(edit, merged)); });
}

const Registration kPass({"merge-pads", "Make two pads in a row into one, and remove one that adds nothing",
                          each_operator<merge>});

}  // namespace
}  // namespace passlens::passes
