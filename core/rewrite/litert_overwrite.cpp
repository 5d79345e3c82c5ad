#include "rewrite/litert_overwrite.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/text.h"

namespace passlens {
namespace {

/// Keeps the search around one edit short on a tensor with very many readers, or a very long chain of reshapes.
constexpr std::size_t kMostReaders = 64;
constexpr int kMostViews = 8;

bool is_view(const Operator& op) {
  return has_trait(op.kind, kMemoryOnly) || op.kind == Kind::Bitcast;
}

/// The input whose buffer the operator would compute in, or None.
TensorId overwritten_input(const Graph& graph, const Operator& op) {
  const bool is_binary = op.kind == Kind::Add || op.kind == Kind::Sub || op.kind == Kind::Mul || op.kind == Kind::Div;
  if (!is_binary && op.kind != Kind::Softmax && op.kind != Kind::DynamicUpdateSlice) return TensorId::None;
  if (graph.is_output(op.output())) return TensorId::None;
  for (const TensorId id : {op.input(0), is_binary ? op.input(1) : TensorId::None}) {
    if (!graph.producer(id) || graph.uses(id).size() > 1 || graph.is_output(id)) continue;
    const bool is_scalar = graph[id].bytes() <= 4 && graph[id].shape.is_static();
    if (!is_scalar && graph[id].bytes() == graph[op.output()].bytes()) return id;
  }
  return TensorId::None;
}

/// A tensor that the operator would overwrite although it is read later, or None.
TensorId victim_of(const Graph& graph, const Operator& op) {
  TensorId tensor = overwritten_input(graph, op);
  if (tensor == TensorId::None) return tensor;
  TensorId victim = TensorId::None;
  const auto is_later = [&](const Use& use) { return graph.precedes(op.id, use.op); };
  for (int views = 0; views < kMostViews && !graph.is_output(tensor); ++views) {
    const Operator& producer = *graph.producer(tensor);
    if (!is_view(producer) || !graph.producer(producer.input())) break;
    tensor = producer.input();
    if (std::ranges::any_of(graph.uses(tensor), is_later)) victim = tensor;
  }
  const bool owns_buffer =
      graph.is_output(tensor) || overwritten_input(graph, *graph.producer(tensor)) == TensorId::None;
  const bool is_protected = owns_buffer && (graph.uses(tensor).size() > 1 || graph.is_output(tensor));
  return is_protected ? TensorId::None : victim;
}

/// The operators that could come to compute in the tensor's buffer.
void collect_writers(const Graph& graph, TensorId tensor, int depth, std::set<TensorId>& seen, OperatorIds& writers) {
  if (!graph.has(tensor) || !graph.producer(tensor) || depth > kMostViews || !seen.insert(tensor).second) return;
  const std::span<const Use> uses = graph.uses(tensor);
  for (const Use& use : uses.last(std::min(uses.size(), kMostReaders))) {
    const Operator& reader = graph[use.op];
    const bool overwrites = overwritten_input(graph, reader) == tensor;
    if (overwrites) writers.push_back(reader.id);
    if (overwrites || is_view(reader)) collect_writers(graph, reader.output(), depth + 1, seen, writers);
  }
}

}  // namespace

std::optional<std::string> find_litert_overwrite(const Graph& graph, const Changes& changes, const Graph& original) {
  std::set<TensorId> seen;
  OperatorIds writers;
  for (const auto& [id, old] : changes.old_operators) {
    for (const Operator* op : {old.get(), graph.has(id) ? &graph[id] : nullptr}) {
      if (!op) continue;
      for (const TensorId input : op->inputs) collect_writers(graph, input, 0, seen, writers);
      for (const TensorId output : op->outputs) collect_writers(graph, output, 0, seen, writers);
    }
  }
  for (const OperatorId id : writers) {
    const TensorId victim = victim_of(graph, graph[id]);
    if (victim == TensorId::None || (original.has(id) && victim_of(original, original[id]) != TensorId::None)) continue;
    return fmt::format("LiteRT would then run {} in place, over '{}' while that is still needed", graph[id].label(),
                       printable(graph[victim].name));
  }
  return std::nullopt;
}

}  // namespace passlens
