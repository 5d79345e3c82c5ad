// TRANSPOSE -> TRANSPOSE   =>   one TRANSPOSE, or none if the second undoes the first
#include "passes/each_operator.h"
#include "passes/never_worse.h"

namespace passlens::passes {
namespace {

void combine(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto second = as_permutation(graph, &op);
  if (!second) return;
  const auto first = as_permutation(graph, graph.producer(second->input));
  if (!first && !is_identity(second->order)) return;

  const TensorId source = first ? first->input : second->input;
  const Ints order = first ? composed(first->order, second->order) : second->order;
  if (!rewriter.require(!graph[source].is_variable, op, "it reads a variable, which may change in between")) return;
  if (!rewriter.require(same_encoding(graph[source], graph[second->output]), op, "the quantisation changes")) return;

  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    if (is_identity(order)) {
      edit.forward(second->output, source);
    } else {
      edit.replace(op, operator_for(edit, Permutation{source, second->output, order}));
    }
  });
}

const Registration kPass({"combine-transposes", "Make two transposes in a row into one, or none",
                          each_operator<combine>});

}  // namespace
}  // namespace passlens::passes
