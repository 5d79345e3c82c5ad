#include "passes/waste/level_table.h"

#include <vector>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "ir/views/arithmetic.h"

namespace passlens::passes {

TensorId levelwise_input(const Graph& graph, const Operator& op) {
  if (op.outputs.size() != 1 || family_of(op.kind) == Family::Lowered) return TensorId::None;
  TensorId input = TensorId::None;
  if (has_trait(op.kind, kUnary)) {
    for (std::size_t index = 1; index < op.inputs.size(); ++index) {
      if (op.inputs[index] == TensorId::None || !graph[op.inputs[index]].is_constant()) return TensorId::None;
    }
    if (!op.attributes.flag("per_channel")) input = op.input();
  } else if (const auto arithmetic = as_arithmetic(graph, &op)) {
    const auto is_number = [&](TensorId id) {
      return graph[id].is_constant() && !graph[id].quantization.is_per_channel() && uniform_value(graph[id]);
    };
    if (is_number(arithmetic->right)) {
      input = arithmetic->left;
    } else if (is_number(arithmetic->left)) {
      input = arithmetic->right;
    }
  }
  if (input == TensorId::None) return input;
  const Tensor& from = graph[input];
  const Tensor& to = graph[op.output()];
  const bool is_plain = !from.data && !from.is_variable && from.shape == to.shape &&
                        !from.quantization.is_per_channel() && !to.quantization.is_per_channel();
  return is_plain ? input : TensorId::None;
}

std::optional<Tensor> apply_to_levels(const Graph& graph, const Operator& op, const Tensor& levels) {
  try {
    std::vector<Tensor> values;
    for (const TensorId id : op.inputs) {
      const Tensor& operand = graph[id];
      if (!operand.is_constant()) {
        values.push_back(levels);
      } else if (has_trait(op.kind, kBroadcasts)) {
        values.push_back(gathered(reshaped(operand, {static_cast<int>(operand.shape.elements())}), 0, Ints{0}));
      } else {
        values.push_back(operand);
      }
    }
    std::vector<const Tensor*> operands;
    for (const Tensor& value : values) operands.push_back(&value);
    return eval::evaluate(graph, op, operands).at(0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace passlens::passes
