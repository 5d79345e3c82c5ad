#include "memory/lifetimes.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

namespace passlens::memory {
namespace {

/// The length of a union of address ranges that come and go.
class Coverage {
 public:
  explicit Coverage(std::vector<std::int64_t> edges) : edges_(std::move(edges)) {
    std::sort(edges_.begin(), edges_.end());
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    nodes_.resize(4 * edges_.size());
  }

  void change(std::int64_t begin, std::int64_t end, int count) { change(1, 0, edges_.size() - 1, {begin, end, count}); }
  std::int64_t length() const { return nodes_[1].length; }

 private:
  struct Node {
    int count = 0;
    std::int64_t length = 0;
  };
  struct Change {
    std::int64_t begin;
    std::int64_t end;
    int count;
  };

  void change(std::size_t at, std::size_t low, std::size_t high, const Change& what) {
    if (what.end <= edges_[low] || edges_[high] <= what.begin) return;
    Node& node = nodes_[at];
    if (what.begin <= edges_[low] && edges_[high] <= what.end) {
      node.count += what.count;
    } else {
      change(2 * at, low, (low + high) / 2, what);
      change(2 * at + 1, (low + high) / 2, high, what);
    }
    if (node.count > 0) {
      node.length = edges_[high] - edges_[low];
    } else {
      node.length = high - low == 1 ? 0 : nodes_[2 * at].length + nodes_[2 * at + 1].length;
    }
  }

  std::vector<std::int64_t> edges_;
  std::vector<Node> nodes_;
};

struct Event {
  int position;
  int count;
  std::int64_t begin;
  std::int64_t end;
};

void add_covered_bytes(std::vector<Event> events, std::vector<std::int64_t>& bytes) {
  if (events.empty()) return;
  std::vector<std::int64_t> edges;
  for (const Event& event : events) edges.push_back(event.count > 0 ? event.begin : event.end);
  Coverage coverage(std::move(edges));
  std::sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.position < b.position; });
  auto next = events.begin();
  for (int position = 0; position < std::ssize(bytes); ++position) {
    for (; next != events.end() && next->position <= position; ++next) {
      coverage.change(next->begin, next->end, next->count);
    }
    bytes[position] += coverage.length();
  }
}

}  // namespace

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
  std::vector<Event> events;
  for (const Lifetime& life : lifetimes_) {
    if (const std::int64_t offset = planned_offset(model, subgraph, life.tensor); offset >= 0) {
      events.push_back({life.first, 1, offset, offset + life.bytes});
      events.push_back({life.last + 1, -1, offset, offset + life.bytes});
    } else {
      unplanned.push_back(life);
    }
  }
  bytes_ = summed_bytes(unplanned, model.graph(subgraph).operator_count());
  add_covered_bytes(std::move(events), bytes_);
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
