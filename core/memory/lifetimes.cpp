#include "memory/lifetimes.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <numeric>

#include "memory/coverage.h"

namespace passlens::memory {

std::vector<Lifetime> lifetimes_of(const Graph& graph) {
  std::vector<Lifetime> lifetimes;
  std::vector<int> index_of(graph.tensor_slots(), -1);
  const auto create = [&](TensorId id, int position) {
    if (id == TensorId::None || index_of[slot(id)] >= 0) return;
    const Tensor& tensor = graph[id];
    if (tensor.data || tensor.is_variable || tensor.bytes() == 0) return;
    index_of[slot(id)] = static_cast<int>(lifetimes.size());
    lifetimes.push_back({id, tensor.bytes(), position, position});
  };
  const auto read = [&](TensorId id, int position) {
    if (id != TensorId::None && index_of[slot(id)] >= 0) lifetimes[index_of[slot(id)]].last = position;
  };

  for (const TensorId id : graph.inputs) create(id, -1);
  int position = 0;
  for (const Operator* op : graph.operators()) {
    for (const TensorId id : op->inputs) read(id, position);
    for (const TensorId id : op->outputs) create(id, position);
    ++position;
  }
  for (const TensorId id : graph.outputs()) read(id, position);
  return lifetimes;
}

std::vector<std::int64_t> summed_bytes(const std::vector<Lifetime>& lifetimes, int positions) {
  std::vector<std::int64_t> bytes(positions + 1);
  for (const Lifetime& life : lifetimes) {
    bytes[std::max(life.first, 0)] += life.bytes;
    bytes[std::min(life.last + 1, positions)] -= life.bytes;
  }
  bytes.pop_back();
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}

std::int64_t planned_offset(const Model& model, int subgraph, TensorId tensor) {
  if (!model.memory_plan || subgraph >= std::ssize(model.memory_plan->offsets)) return -1;
  const Ints& offsets = model.memory_plan->offsets[subgraph];
  return slot(tensor) < offsets.size() ? offsets[slot(tensor)] : -1;
}

LiveMemory::LiveMemory(const Model& model, int subgraph) : lifetimes_(lifetimes_of(model.graph(subgraph))) {
  std::vector<Lifetime> unplanned;
  std::vector<Block> planned;
  for (const Lifetime& life : lifetimes_) {
    if (const std::int64_t offset = planned_offset(model, subgraph, life.tensor); offset >= 0) {
      planned.push_back({life.bytes, life.first, life.last, offset});
    } else {
      unplanned.push_back(life);
    }
  }
  const int positions = model.graph(subgraph).operator_count();
  bytes_ = summed_bytes(unplanned, positions);
  std::transform(bytes_.begin(), bytes_.end(), covered_bytes(planned, positions).begin(), bytes_.begin(), std::plus());
  if (!bytes_.empty()) {
    peak_position_ = static_cast<int>(std::max_element(bytes_.begin(), bytes_.end()) - bytes_.begin());
  }
}

std::vector<Lifetime> LiveMemory::tensors_at(int position) const {
  std::vector<Lifetime> live;
  std::copy_if(lifetimes_.begin(), lifetimes_.end(), std::back_inserter(live),
               [&](const Lifetime& life) { return life.first <= position && position <= life.last; });
  std::stable_sort(live.begin(), live.end(), [](const Lifetime& a, const Lifetime& b) { return a.bytes > b.bytes; });
  return live;
}

}  // namespace passlens::memory
