#include "ir/shape_inference.h"

#include <unordered_map>

#include "ir/shapes/rules.h"

namespace passlens {
namespace {

std::unordered_map<Kind, shapes::Rule>& rule_table() {
  static std::unordered_map<Kind, shapes::Rule> table;
  return table;
}

shapes::Rule rule_for(Kind kind) {
  if (const auto found = rule_table().find(kind); found != rule_table().end()) return found->second;
  if (has_trait(kind, kUnary)) return shapes::unchanged;
  return has_trait(kind, kBroadcasts) ? shapes::broadcast_all : nullptr;
}

}  // namespace

shapes::Rules::Rules(std::initializer_list<std::pair<Kind, Rule>> rules) {
  rule_table().insert(rules.begin(), rules.end());
}

shapes::Shapes shapes::unchanged(const Operands& in) {
  return {in.shape()};
}

shapes::Shapes shapes::broadcast_all(const Operands& in) {
  Shape shape = broadcast(in.shape(0), in.shape(1));
  for (std::size_t index = 2; index < in.count(); ++index) shape = broadcast(shape, in.shape(index));
  return {shape};
}

std::optional<std::vector<Shape>> infer_shapes(const Operator& op, std::span<const Tensor* const> inputs) {
  const shapes::Rule rule = rule_for(op.declared_kind());
  if (rule == nullptr) return std::nullopt;
  try {
    return rule(Operands(op, inputs));
  } catch (const UnknownValue&) {
    return std::nullopt;
  }
}

std::vector<const Tensor*> operands_of(const Graph& graph, const Operator& op) {
  std::vector<const Tensor*> operands;
  operands.reserve(op.inputs.size());
  for (const TensorId id : op.inputs) operands.push_back(id == TensorId::None ? nullptr : &graph[id]);
  return operands;
}

}  // namespace passlens
