//   (W x + b) + c   =>   W x + (b + c)

#include "passes/each_operator.h"
#include "passes/fuse/affine.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const auto found = match_step_after_layer(rewriter, op, ConstantStep::Form::Shift);
  if (!found) return;
  std::vector<float> bias = found->bias(rewriter.graph());
  for (std::size_t channel = 0; channel < bias.size(); ++channel) bias[channel] += found->values[channel];
  found->merge(rewriter, op, {}, bias);
}

const Registration kPass({"merge-convolution-with-add", "Fold a constant addend into the bias of the layer before it",
                          each_operator<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
