// a + (-b)   =>   a - b;    a - (-b)   =>   a + b;    -(-x)   =>   x;    where -b is also 0 - b or b * -1
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

using namespace pattern;

Pattern negated(const Pattern& value) {
  return either({op({Kind::Neg, Kind::TosaNegate}, {value}), constant(0.0F, 0) - value, value * constant(-1.0F, 0)});
}

void fold(Rewriter& rewriter, const Operator& root) {
  static const Pattern kTwice = negated(negated(any("b")));
  static const Pattern kSum =
      either({(any("a") + negated(any("b"))).activated(), (any("a") - negated(any("b"))).activated()});
  const Graph& graph = rewriter.graph();
  if (info_of(root.kind).category != Category::Arithmetic || root.outputs.size() != 1) return;
  const Tensor& result = graph[root.output()];
  if (!is_float(result.type)) return;
  const auto twice = match(graph, root, kTwice);
  const auto found = twice ? twice : match(graph, root, kSum);
  if (!found || !found->require_exclusive(rewriter)) return;

  const TensorId b = (*found)["b"];
  const Shape& negation = twice ? result.shape : graph[found->operators().at(1)->output()].shape;
  if (!rewriter.require(graph[b].shape == negation, root, "the negation also broadcasts")) return;
  if (!twice && root.input(0) == root.input(1)) return;
  // Only the sign of a zero can change.
  rewrite_unless_worse(rewriter, root, {Exactness::Rounding}, [&](Edit& edit) {
    const auto sum = as_arithmetic(graph, &root);
    if (twice || !sum) {
      edit.forward(result.id, b);
      return;
    }
    const auto form = sum->form == Arithmetic::Form::Add ? Arithmetic::Form::Sub : Arithmetic::Form::Add;
    edit.replace(root, operator_for(edit, Arithmetic{form, (*found)["a"], b, result.id, sum->activation}));
  });
}

const Registration kPass({"fold-negation", "Let a sum or difference take over a negation", each_operator<fold>,
                          Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
