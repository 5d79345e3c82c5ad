//   ADD of rank 6   =>   RESHAPE -> ADD of rank 4 or less -> RESHAPE

#include <climits>
#include <vector>
#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

constexpr int kNpuRank = 4;

/// Merges neighbouring axes along which each operand either is whole or broadcasts alike. Gives each operand's shape.
std::vector<Shape> merged_shapes(const Shape& result, const std::vector<Shape>& operands, bool keeps_channels) {
  std::vector<Shape> merged(operands.size());
  std::vector<bool> previous;
  for (int axis = 0; axis < result.rank(); ++axis) {
    const bool stays_apart = keeps_channels && axis == result.rank() - 1;
    if (result[axis] == 1 && !stays_apart) continue;
    std::vector<bool> is_whole;
    for (const Shape& operand : operands) is_whole.push_back(operand[axis] == result[axis]);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_whole == previous && !stays_apart) {
        merged[i] = merged[i].with(-1, merged[i][-1] * operands[i][axis]);
      } else {
        merged[i].append(operands[i][axis]);
      }
    }
    previous = std::move(is_whole);
  }
  for (Shape& shape : merged) {
    if (shape.rank() == 0) shape.append(1);
  }
  return merged;
}

void visit(Rewriter& rewriter, const Operator& op) {
  if (family_of(op.kind) != Family::Tosa || !has_trait(op.kind, kUnary | kBroadcasts)) return;
  const Graph& graph = rewriter.graph();
  const Shape& result = graph[op.output()].shape;
  if (result.rank() <= kNpuRank) return;
  if (!rewriter.require(result.is_static() && result.elements() <= INT_MAX, op, "its size is dynamic or too large"))
    return;

  // Shifts, multipliers, zero points and tables follow the data, and are vectors.
  std::vector<Shape> operands;
  for (const TensorId id : op.inputs) {
    if (graph[id].shape.rank() != result.rank()) break;
    operands.push_back(graph[id].shape);
  }
  const std::vector<Shape> merged = merged_shapes(result, operands, op.attributes.flag("per_channel"));
  if (!rewriter.require(!merged.empty() && merged.front().rank() <= kNpuRank, op,
                        "its operands broadcast along too many separate axes")) {
    return;
  }
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    Operator flat{.kind = op.kind, .inputs = op.inputs, .attributes = op.attributes};
    for (std::size_t i = 0; i < merged.size(); ++i) {
      const Tensor& operand = graph[op.inputs[i]];
      flat.inputs[i] =
          operand.is_constant() ? edit.add(reshaped(operand, merged[i])) : edit.emit(ReshapeTo{operand.id, merged[i]});
    }
    edit.replace(op, operator_for(edit, ReshapeTo{edit.emit(std::move(flat), op.output()), result, op.output()}));
  });
}

const Registration kPass({"decompose-elementwise",
                          "Merge the axes of a TOSA elementwise operator until it has at most four",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
