//   sparse -> DENSIFY [-> DEQUANTIZE] -> CONV_2D weights   =>   dense constant weights

#include "base/limits.h"
#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = as_convolution(graph, &op);
  if (!layer || (layer->form != Convolution::Form::Plain && layer->form != Convolution::Form::Depthwise)) return;
  const Operator* unpacker = graph.producer(layer->weights);
  const Tensor* stored = stored_constant(graph, layer->weights);
  if (!unpacker || !stored || !stored->sparsity) return;
  if (!rewriter.require(!rewriter.is_visible(layer->weights), op, "its weights are a model output") ||
      !rewriter.require(graph[layer->weights].bytes() <= limits::kCheckBytes, op, "its dense weights are too large")) {
    return;
  }
  rewriter.rewrite(op, {}, [&](Edit& edit) {
    const Tensor dense = unpacked(graph, layer->weights);
    edit.remove(*unpacker);
    make_constant_of(edit, layer->weights, dense);
  });
}

const Registration kPass({"merge-densify", "Expand a convolution's sparse weights ahead of time, for a larger file",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
