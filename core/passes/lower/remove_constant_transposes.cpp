//   constant -> TRANSPOSE   =>   constant'

#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto permutation = as_permutation(graph, &op);
  if (!permutation || !graph[permutation->input].is_constant() || !can_rearrange(graph, permutation->input)) return;
  if (!rewriter.require(!rewriter.is_visible(op.output()), op, "its result is a model output")) return;
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    edit.remove(op);
    make_constant_of(edit, op.output(), transposed(graph[permutation->input], permutation->order));
  });
}

const Registration kPass({"remove-constant-transposes", "Transpose constants ahead of time, even shared ones",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
