//   PACK(a, b)   =>   CONCATENATION(RESHAPE(a), RESHAPE(b)), each with a unit axis

#include <algorithm>
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::Pack) return;
  const Graph& graph = rewriter.graph();
  const Tensor& result = graph[op.output()];
  const Ints signature = result.shape.signature();
  const auto is_like_result = [&](TensorId id) { return same_encoding(graph[id], result); };
  if (!rewriter.require(std::all_of(op.inputs.begin(), op.inputs.end(), is_like_result), op,
                        "its operands' quantisation differs") ||
      !rewriter.require(std::count(signature.begin(), signature.end(), -1) <= 1, op,
                        "a reshape cannot leave two axes dynamic")) {
    return;
  }
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    // A negative axis counts from the end of the result, not of the operands.
    Concatenation joined{.output = result.id, .axis = result.shape.resolve(op.attributes.integer("axis"))};
    for (const TensorId id : op.inputs)
      joined.inputs.push_back(edit.emit(ReshapeTo{id, result.shape.with(joined.axis, 1)}));
    edit.replace(op, operator_for(edit, joined));
  });
}

const Registration kPass({"fixup-pack-input", "Turn PACK into reshapes and a concatenation", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
