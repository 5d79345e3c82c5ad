#include "rewrite/rewriter.h"

#include <algorithm>
#include <array>

namespace passlens {

std::string_view name_of(Stage stage) {
  return stage == Stage::Portable ? "portable" : "lowering";
}

std::string_view name_of(Exactness exactness) {
  constexpr std::array kNames{"exact", "rounding", "lossy", "interface"};
  return kNames.at(static_cast<std::size_t>(exactness));
}

bool Rewriter::require(bool condition, const Operator& op, std::string_view reason) {
  if (!condition) decline(op, std::string(reason));
  return condition;
}

bool Rewriter::is_private(TensorId tensor, const Operator& reader) const {
  const Operator* sole = sole_reader(tensor);
  return sole != nullptr && sole->id == reader.id;
}

bool Rewriter::require_private(TensorId tensor, const Operator& reader) {
  return require(!is_visible(tensor), reader, "the value between the operators is also a model output") &&
         require(is_private(tensor, reader), reader, "another operator also reads the value between the operators");
}

const Operator* Rewriter::sole_reader(TensorId tensor) const {
  const std::span<const Use> uses = graph().uses(tensor);
  if (uses.empty() || is_visible(tensor)) return nullptr;
  const bool is_sole = std::ranges::all_of(uses, [&](const Use& use) { return use.op == uses.front().op; });
  return is_sole ? &graph()[uses.front().op] : nullptr;
}

bool is_pure(const Graph& graph, const Operator& op) {
  return !has_trait(op.kind, kReadsState) && is_removable(graph, op);
}

bool is_removable(const Graph& graph, const Operator& op) {
  const auto is_variable = [&](TensorId id) { return id != TensorId::None && graph[id].is_variable; };
  return !has_trait(op.kind, kHasEffects) && std::ranges::none_of(op.inputs, is_variable) &&
         std::ranges::none_of(op.outputs, is_variable);
}

}  // namespace passlens
