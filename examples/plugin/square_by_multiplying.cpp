// An example plug-in. Try it with: passlens optimize MODEL -o OUT --plugin build/example-plugin.so
//
//   POW(x, 2)   =>   MUL(x, x)

#include "passes/each_operator.h"
#include "passes/plugin.h"
#include "rewrite/pattern.h"

namespace {

using namespace passlens;

void visit(Rewriter& rewriter, const Operator& op) {
  using namespace pattern;
  static const Pattern kSquare = arithmetic(Arithmetic::Form::Pow, any("x"), constant(2, 0));
  const Graph& graph = rewriter.graph();
  const auto found = match(graph, op, kSquare);
  if (!found) return;

  const TensorId x = (*found)["x"];
  if (!rewriter.require(graph[x].type == DataType::Float32, op, "it is not float32") ||
      !rewriter.require(graph[x].shape == graph[op.output()].shape, op, "the exponent broadcasts the base")) {
    return;
  }
  rewriter.rewrite(op, {Exactness::Rounding}, [&](Edit& edit) {
    edit.replace(op, operator_for(edit, Arithmetic{Arithmetic::Form::Mul, x, x, op.output()}));
  });
}

}  // namespace

PASSLENS_PLUGIN({"square-by-multiplying", "Turn POW(x, 2) into MUL(x, x)", passes::each_operator<visit>,
                 Exactness::Rounding})
