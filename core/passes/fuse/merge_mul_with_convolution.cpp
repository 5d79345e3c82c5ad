//   W (x * m) + b   =>   (W m) x + b

#include "passes/fuse/affine.h"
#include "rewrite/pass.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, SizeGuard& size, const Operator& op) {
  const auto found = match_step_before_layer(rewriter, op, ConstantStep::Form::Scale);
  if (!found || !found->require_editable_weights(rewriter, size, op)) return;
  std::vector<float> weights = pattern::read_constant(rewriter.graph(), found->layer.weights);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] *= found->values[static_cast<std::size_t>(found->layer.input_channel_of(static_cast<std::int64_t>(i)))];
  }
  found->merge(rewriter, op, weights, {});
}

const Registration kPass({"merge-mul-with-convolution", "Fold a constant factor into the weights of the layer after it",
                          each_operator_within_size<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
