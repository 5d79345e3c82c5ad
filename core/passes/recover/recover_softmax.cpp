// e = exp(x - max(x)),  e / sum(e)   =>   SOFTMAX
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

pattern::Pattern softmax_pattern() {
  using namespace pattern;
  const Pattern x = any("x");
  const Pattern shifted = either({x - reduction(Reduction::Form::Max, x).as("max"), x});
  return op({Kind::Exp}, {shifted}).as("e") / reduction(Reduction::Form::Sum, any("e")).as("sum");
}

void visit(Rewriter& rewriter, const Operator& root) {
  static const pattern::Pattern kSoftmax = softmax_pattern();
  const Graph& graph = rewriter.graph();
  const auto found = root.kind == Kind::Div ? pattern::match(graph, root, kSoftmax) : std::nullopt;
  if (!found) return;

  const Tensor& x = graph[(*found)["x"]];
  const auto is_along_last_axis = [&](std::string_view name) {
    const auto reduction = as_reduction(graph, found->op(name));
    return !reduction || (reduction->keeps_dimensions && reduction->axes == Ints{x.shape.rank() - 1});
  };
  if (!rewriter.require(x.type == DataType::Float32, root, "integer steps round differently from a SOFTMAX") ||
      !rewriter.require(is_along_last_axis("max") && is_along_last_axis("sum"), root,
                        "SOFTMAX works only along the last axis") ||
      !found->require_exclusive(rewriter)) {
    return;
  }
  rewrite_unless_worse(rewriter, root, {Exactness::Rounding}, [&](Edit& edit) {
    edit.replace(root, {.kind = Kind::Softmax, .inputs = {x.id}, .attributes = {{"beta", 1.0}}});
  });
}

const Registration kPass({"recover-softmax", "Put a SOFTMAX back together", each_operator<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
