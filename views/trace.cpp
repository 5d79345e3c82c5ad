#include "views/trace.h"

#include <algorithm>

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

}  // namespace passlens::views
