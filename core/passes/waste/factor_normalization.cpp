// x * scale + (offset - mean * scale)   =>   (x - mean) * scale + offset
//
// Keras writes a layer normalisation the first way, which pays only if the bracket is much smaller than x.
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

void factor(Rewriter& rewriter, const Operator& root) {
  using namespace pattern;
  using enum Arithmetic::Form;
  static const Pattern kExpanded =
      (any("x") * any("scale") + (any("offset") - (any("mean") * any("scale")).as("shift"))).activated();
  const Graph& graph = rewriter.graph();
  const auto sum = as_arithmetic(graph, &root);
  const auto found = sum && sum->form == Add ? match(graph, root, kExpanded) : std::nullopt;
  if (!sum || !found) return;

  const Match& part = *found;
  const Tensor& result = graph[sum->output];
  if (!rewriter.require(is_float(result.type), root, "integer steps would round differently") ||
      !rewriter.require(graph[part["shift"]].shape == result.shape, root, "its shift is cheaper as it is") ||
      !part.require_exclusive(rewriter)) {
    return;
  }
  rewrite_unless_worse(rewriter, root, {Exactness::Rounding}, [&](Edit& edit) {
    const TensorId centred = edit.emit(Arithmetic{Sub, part["x"], part["mean"]});
    const TensorId scaled = edit.emit(Arithmetic{Mul, centred, part["scale"]});
    edit.replace(root, operator_for(edit, Arithmetic{Add, scaled, part["offset"], result.id, sum->activation}));
  });
}

const Registration kPass({"factor-normalization", "Scale once where a normalisation scales both the input and its mean",
                          each_operator<factor>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
