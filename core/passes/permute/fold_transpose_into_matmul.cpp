// TRANSPOSE of the last two axes -> BATCH_MATMUL   =>   BATCH_MATMUL with that operand's adjoint flag flipped
#include "passes/never_worse.h"
#include "passes/permute/axis_orders.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool swaps_last_two_axes(const Ints& order) {
  const int rank = static_cast<int>(order.size());
  return rank >= 2 && order == order_arranging({rank - 1, rank - 2}, rank);
}

bool fold(Rewriter& rewriter, const Operator& op, std::size_t operand) {
  const Graph& graph = rewriter.graph();
  const auto transpose = as_permutation(graph, graph.producer(op.input(operand)));
  if (!transpose || !swaps_last_two_axes(transpose->order)) return false;

  const std::string_view flag = operand == 0 ? "adj_x" : "adj_y";
  const bool was_adjoint = op.attributes.flag(flag);
  const Tensor& source = graph[transpose->input];
  if (!rewriter.require(operand == 1 || was_adjoint, op, "XNNPACK does not take an adjoint left operand") ||
      !rewriter.require(!source.is_variable, op, "the transpose reads a variable") ||
      !rewriter.require(same_encoding(source, graph[transpose->output]) && !source.quantization.is_per_channel(), op,
                        "the transpose changes the quantisation") ||
      !rewriter.require_private(transpose->output, op)) {
    return false;
  }

  return rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    Operator product = op;
    product.inputs[operand] = transpose->input;
    product.attributes.set({flag, !was_adjoint});
    edit.update(product);
  });
}

void run(Rewriter& rewriter) {
  rewriter.for_each_operator([&](const Operator& op) {
    if (op.kind == Kind::BatchMatMul && !fold(rewriter, op, 1)) fold(rewriter, op, 0);
  });
}

const Registration kPass({"fold-transpose-into-matmul", "Let a matrix product transpose its own operand", run});

}  // namespace
}  // namespace passlens::passes
