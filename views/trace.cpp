#include "views/trace.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ir/values.h"

namespace passlens::views {

TensorIds signals_of(const Graph& graph, const Item& item, Flow flow) {
  if (item.is_tensor()) return {item.tensor};
  TensorIds tensors = flow == Flow::Upstream ? graph[item.op].inputs : graph[item.op].outputs;
  std::erase_if(tensors, [&](TensorId id) {
    return !graph.has(id) || (flow == Flow::Upstream && stored_constant(graph, id) != nullptr);
  });
  return tensors;
}

std::vector<Item> neighbours_of(const Graph& graph, const Item& item, Flow flow) {
  std::vector<Item> neighbours;
  for (const TensorId id : signals_of(graph, item, flow)) {
    for (const Operator* op : flow == Flow::Upstream ? std::vector{graph.producer(id)} : graph.consumers(id)) {
      if (op != nullptr) neighbours.push_back(item.with(op->id));
    }
  }
  return neighbours;
}

std::vector<Item> trace(const Graph& graph, const Item& item, Flow flow) {
  std::vector<Item> reached{item};
  std::vector<bool> seen(graph.operator_slots());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (const Item& neighbour : neighbours_of(graph, reached[next], flow)) {
      if (seen[slot(neighbour.op)]) continue;
      seen[slot(neighbour.op)] = true;
      reached.push_back(neighbour);
    }
  }
  return reached;
}

// An operator's stage counts the unsupported stretches on the longest path to it, so no path between two operators of
// one stage leaves the target.
OperatorIds largest_supported_part(const Cost& cost, int subgraph) {
  const Graph& graph = cost.model->graph(subgraph);
  const std::vector<OperatorCost>& costs = cost.graph(subgraph)->operators;
  const auto runs = [&](const Operator& op) {
    return costs[slot(op.id)].place == (cost.on_npu ? Place::Npu : Place::Cpu);
  };
  std::vector<std::size_t> stages(graph.operator_slots());
  std::map<std::size_t, std::pair<std::int64_t, OperatorIds>> parts;
  for (const Operator* op : graph.operators()) {
    std::size_t& stage = stages[slot(op->id)];
    for (const TensorId input : op->inputs) {
      const Operator* producer = graph.producer(input);
      if (producer != nullptr)
        stage = std::max(stage, stages[slot(producer->id)] + (runs(*op) && !runs(*producer) ? 1 : 0));
    }
    if (!runs(*op)) continue;
    parts[stage].first += 1 + costs[slot(op->id)].work.macs;
    parts[stage].second.push_back(op->id);
  }
  const auto largest = std::ranges::max_element(parts, {}, [](const auto& part) { return part.second.first; });
  return parts.empty() ? OperatorIds() : largest->second.second;
}

}  // namespace passlens::views
