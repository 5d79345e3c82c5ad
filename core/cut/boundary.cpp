#include <algorithm>
#include <charconv>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cut/cut.h"
#include "ir/values.h"

namespace passlens::cut {
namespace {

/// Weights, state and scratch come along with the operators that use them.
bool flows(const Graph& graph, TensorId id) {
  if (id == TensorId::None || graph[id].is_variable || graph[id].type == DataType::Resource) return false;
  return !stored_constant(graph, id) && (graph.producer(id) || graph.is_input(id));
}

Ints indices_named(const Graph& graph, std::string_view name) {
  Ints indices;
  for (const Tensor* tensor : graph.tensors()) {
    if (tensor->name == name) indices.push_back(static_cast<int>(tensor->id));
  }
  return indices;
}

[[noreturn]] void fail_to_find(const Graph& graph, std::string_view name) {
  std::vector<std::string> names;
  for (const Tensor* tensor : graph.tensors()) {
    if (!tensor->is_constant()) names.push_back(tensor->name);
  }
  if (names.empty()) fail("there is no tensor '{}'", name);
  // Converters make names so long that people type only a part.
  const auto holder =
      std::ranges::find_if(names, [&](const std::string& other) { return other.find(name) != std::string::npos; });
  fail("there is no tensor '{}'; did you mean '{}'?", name,
       printable(holder == names.end() ? nearest(name, names) : *holder));
}

}  // namespace

Boundary boundary_of(const Model& model, int subgraph, std::span<const OperatorId> operators) {
  const Graph& graph = model.graph(subgraph);
  const std::set<OperatorId> chosen(operators.begin(), operators.end());
  const auto is_outside = [&](const Use& use) { return !chosen.contains(use.op); };
  Boundary boundary{.subgraph = subgraph};
  std::set<TensorId> listed;
  for (const Operator* op : graph.operators()) {
    if (!chosen.contains(op->id)) continue;
    for (const TensorId id : op->inputs) {
      const Operator* producer = graph.producer(id);
      const bool is_inner = producer && chosen.contains(producer->id);
      if (!is_inner && flows(graph, id) && listed.insert(id).second) boundary.inputs.push_back(id);
    }
    for (const TensorId id : op->outputs) {
      const bool leaves =
          graph.is_output(id) || graph.uses(id).empty() || std::ranges::any_of(graph.uses(id), is_outside);
      if (leaves && flows(graph, id)) boundary.outputs.push_back(id);
    }
  }
  if (boundary.outputs.empty()) fail("the chosen operators have no result to hand out");
  return boundary;
}

TensorId find_tensor(const Graph& graph, std::string_view name) {
  const Ints named = indices_named(graph, name);
  if (named.size() == 1) return TensorId{named.front()};
  if (named.size() > 1) fail("tensors {} are all named '{}'; give an index instead", joined(named), name);
  const std::string_view digits = name.substr(name.starts_with('#') ? 1 : 0);
  int index = -1;
  if (digits.empty() ||
      std::from_chars(digits.data(), digits.data() + digits.size(), index).ptr != digits.data() + digits.size()) {
    fail_to_find(graph, name);
  }
  if (!graph.has(TensorId{index})) fail("there is no tensor {}; the graph has {}", digits, graph.tensor_slots());
  return TensorId{index};
}

TensorIds find_tensors(const Graph& graph, std::span<const std::string> words) {
  TensorIds ids;
  while (!words.empty()) {
    std::size_t count = words.size();
    while (count > 1 && indices_named(graph, joined(words.first(count), ",")).empty()) --count;
    ids.push_back(find_tensor(graph, joined(words.first(count), ",")));
    words = words.subspan(count);
  }
  return ids;
}

}  // namespace passlens::cut
