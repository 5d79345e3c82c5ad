#include "passes/cleanup/bypass.h"

namespace passlens::passes {

void bypass(Rewriter& rewriter, const Operator& op, TensorId input) {
  const Tensor& from = rewriter.graph()[input];
  const Tensor& to = rewriter.graph()[op.output()];
  if (!rewriter.require(fused_activation(op) == Activation::None, op, "it also applies an activation") ||
      !rewriter.require(from.shape == to.shape, op, "it also changes the shape") ||
      !rewriter.require(same_encoding(from, to), op, "it also changes the type or quantisation") ||
      !rewriter.require(is_pure(rewriter.graph(), op), op, "it copies a variable")) {
    return;
  }
  rewriter.rewrite(op, {}, [&](Edit& edit) {
    edit.remove(op);
    edit.forward(op.output(), input);
  });
}

}  // namespace passlens::passes
