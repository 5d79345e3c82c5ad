#include "cut/selection.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace passlens::cut {
namespace {

/// Stands for every variable and table, since a subgraph may reach any of them by name.
const std::string kAnyResource = "*";

/// Equal for tensors that are the same piece of state, and empty for others.
std::string state_key(const Graph& graph, TensorId id) {
  if (id == TensorId::None || (!graph[id].is_variable && graph[id].type != DataType::Resource)) return "";
  const Operator* handle = graph[id].is_variable ? nullptr : graph.producer(id);
  if (!handle) return std::to_string(slot(id));
  std::string key(handle->type_name());
  for (const Attribute& option : handle->attributes) key += "/" + option.text();
  return key;
}

/// Whether each subgraph, or any that it calls, uses variables or tables.
class StateInSubgraphs {
 public:
  explicit StateInSubgraphs(const Model& model) : model_(model) {}

  bool is_reached_by(const Operator& op) {
    return std::ranges::any_of(called_subgraphs(op), [&](int index) { return is_in(index); });
  }

 private:
  bool is_in(int index) {
    if (const auto found = known_.find(index); found != known_.end()) return found->second;
    return known_[index] = std::ranges::any_of(model_.graph(index).operators(), [&](const Operator* op) {
             return info_of(op->declared_kind()).category == Category::State || is_reached_by(*op);
           });
  }

  const Model& model_;
  std::map<int, bool> known_;
};

class Walk {
 public:
  Walk(const Model& model, const Boundary& boundary)
      : graph_(model.graph(boundary.subgraph)),
        subgraphs_(model),
        selection_{std::vector<bool>(graph_.operator_slots()), std::vector<bool>(graph_.tensor_slots())},
        is_new_input_(graph_.tensor_slots()),
        pending_(boundary.outputs) {
    for (const TensorId id : boundary.inputs) is_new_input_[slot(id)] = true;
    for (const Operator* op : graph_.operators()) index_writes(*op);
  }

  Selection run() {
    while (!pending_.empty() || !pending_state_.empty()) {
      pending_.empty() ? take_writers_of_next_state() : take_next_tensor();
    }
    return std::move(selection_);
  }

 private:
  void index_writes(const Operator& op) {
    const bool writes_its_inputs = has_trait(op.kind, kHasEffects) || info_of(op.kind).category == Category::Recurrent;
    for (const TensorId id : op.inputs) {
      if (const std::string key = state_key(graph_, id); writes_its_inputs && !key.empty())
        writers_[key].push_back(&op);
    }
    for (const TensorId id : op.outputs) {
      if (graph_[id].is_variable) writers_[state_key(graph_, id)].push_back(&op);
    }
    if (subgraphs_.is_reached_by(op)) writers_[kAnyResource].push_back(&op);
  }

  void take(const Operator& op) {
    if (selection_.operators[slot(op.id)]) return;
    selection_.operators[slot(op.id)] = true;
    pending_.insert(pending_.end(), op.inputs.begin(), op.inputs.end());
    pending_.insert(pending_.end(), op.intermediates.begin(), op.intermediates.end());
    // CALL_ONCE only sets state up, whereas a loop or a branch may read any of it.
    if (op.kind == Kind::CallOnce || !subgraphs_.is_reached_by(op) || std::exchange(needs_all_state_, true)) return;
    for (const auto& [key, writers] : writers_) pending_state_.push_back(key);
  }

  void take_next_tensor() {
    const TensorId id = pending_.back();
    pending_.pop_back();
    if (id == TensorId::None || selection_.tensors[slot(id)]) return;
    selection_.tensors[slot(id)] = true;
    if (const auto& blocks = graph_[id].quantization.blocks)
      pending_.insert(pending_.end(), {blocks->scales, blocks->zero_points});
    if (is_new_input_[slot(id)]) return;
    if (std::string key = state_key(graph_, id); !key.empty()) pending_state_.push_back(std::move(key));
    if (graph_[id].type == DataType::Resource) pending_state_.push_back(kAnyResource);
    if (const Operator* producer = graph_.producer(id)) take(*producer);
  }

  void take_writers_of_next_state() {
    const auto writers = writers_.extract(pending_state_.back());
    pending_state_.pop_back();
    if (!writers) return;
    for (const Operator* op : writers.mapped()) take(*op);
  }

  const Graph& graph_;
  StateInSubgraphs subgraphs_;
  Selection selection_;
  std::vector<bool> is_new_input_;
  std::map<std::string, std::vector<const Operator*>> writers_;
  TensorIds pending_;
  std::vector<std::string> pending_state_;
  bool needs_all_state_ = false;
};

}  // namespace

Selection select(const Model& model, const Boundary& boundary) {
  return Walk(model, boundary).run();
}

Ints reachable_subgraphs(const Model& model, const Graph& graph) {
  Ints found;
  std::vector<bool> is_found(model.graphs.size());
  const auto visit = [&](const Graph& caller) {
    for (const Operator* op : caller.operators()) {
      for (const int called : called_subgraphs(*op)) {
        if (!is_found.at(called)) found.push_back(called);
        is_found[called] = true;
      }
    }
  };
  visit(graph);
  for (std::size_t next = 0; next < found.size(); ++next) visit(model.graph(found[next]));
  return found;
}

}  // namespace passlens::cut
