// RESHAPE that only adds or drops leading unit axes -> arithmetic   =>   the arithmetic, which broadcasts anyway
#include <algorithm>

#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

Ints without_leading_units(const Shape& shape) {
  Ints sizes = shape.signature();
  sizes.erase(sizes.begin(), std::find_if(sizes.begin(), sizes.end(), [](int size) { return size != 1; }));
  return sizes;
}

bool fold_operand(Rewriter& rewriter, const Operator& op, std::size_t side) {
  const Graph& graph = rewriter.graph();
  const auto reshape = as_movement(graph, graph.producer(op.input(side)));
  if (!reshape || !reshape->only_reshapes()) return false;
  const Shape& source = graph[reshape->input].shape;
  if (!sizes_of(source) || without_leading_units(source) != without_leading_units(graph[reshape->output].shape)) {
    return false;
  }

  const int rank = std::max(source.rank(), graph[op.input(1 - side)].shape.rank());
  if (!rewriter.require(rank == graph[op.output()].shape.rank(), op, "the reshape gives its result its rank") ||
      !rewriter.require(op.input(0) != op.input(1), op, "it reads the reshaped tensor twice") ||
      !rewriter.require_private(reshape->output, op)) {
    return false;
  }
  return rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    Operator broadcasting = op;
    broadcasting.inputs[side] = reshape->input;
    edit.update(broadcasting);
  });
}

void fold(Rewriter& rewriter, const Operator& op) {
  // TOSA wants operands of equal rank.
  if (rewriter.format() != Format::Tflite || !as_arithmetic(rewriter.graph(), &op)) return;
  if (!fold_operand(rewriter, op, 0)) fold_operand(rewriter, op, 1);
}

const Registration kPass({"fold-reshape-into-broadcast",
                          "Let arithmetic broadcast in place of a reshape that adds leading axes",
                          each_operator<fold>});

}  // namespace
}  // namespace passlens::passes
