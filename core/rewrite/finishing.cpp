// What a Transaction does once the pass has made its changes.

#include <algorithm>

#include "base/text.h"
#include "ir/verifier.h"
#include "rewrite/transaction.h"

namespace passlens {
namespace {

void merge_into(Ints& origins, const Ints& more) {
  origins.insert(origins.end(), more.begin(), more.end());
}

void sort_unique(Ints& origins) {
  std::ranges::sort(origins);
  origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
}

/// The origins of whatever feeds the operator, or else of its first reader.
Ints origins_nearby(const Graph& graph, const Operator& op) {
  for (const TensorId input : op.inputs) {
    if (const Operator* producer = graph.producer(input); producer != nullptr && !producer->origins.empty())
      return producer->origins;
  }
  const bool is_read = op.output() != TensorId::None && !graph.uses(op.output()).empty();
  return is_read ? graph[graph.uses(op.output()).front().op].origins : Ints();
}

}  // namespace

void Transaction::finish() {
  if (old_model_) bench_.index_ports();
  remove_displaced();
  remove_unused();
  restore_order();
  verify();
  assign_origins();
}

bool Transaction::is_needed(TensorId id) const {
  return id != TensorId::None && (!graph_.uses(id).empty() || bench_.is_visible(id));
}

void Transaction::remove_displaced() {
  for (const OperatorId id : displaced_) {
    if (!graph_.has(id)) continue;
    const Operator& op = graph_[id];
    const auto is_lost = [&](TensorId output) { return graph_.producer(output) != &op; };
    if (std::ranges::none_of(op.outputs, is_lost)) continue;
    const bool still_needed = std::ranges::any_of(op.outputs, [&](TensorId t) { return !is_lost(t) && is_needed(t); });
    if (still_needed || !is_removable(graph_, op)) fail("{} shares an output with another operator", op.label());
    remove(op);
  }
}

void Transaction::remove_unused() {
  TensorIds released;
  std::set<TensorId> referenced;
  for (const auto& [id, old] : changes_.old_operators) {
    if (old) released.insert(released.end(), old->inputs.begin(), old->inputs.end());
    if (old && !graph_.has(id)) released.insert(released.end(), old->intermediates.begin(), old->intermediates.end());
    if (graph_.has(id)) referenced.insert(graph_[id].intermediates.begin(), graph_[id].intermediates.end());
    for (const TensorId output : old ? old->outputs : TensorIds()) {
      if (graph_.has(output) && graph_.producer(output) == nullptr) released.push_back(output);
    }
  }
  for (const auto& [id, old] : changes_.old_tensors) {
    if (!old) released.push_back(id);
    if (const auto blocks = graph_.has(id) ? graph_[id].quantization.blocks : std::nullopt)
      referenced.insert({blocks->scales, blocks->zero_points});
  }
  for (const auto& [old, value] : changes_.forwarded) released.push_back(old);
  if (old_interface_) {
    released.insert(released.end(), old_interface_->first.begin(), old_interface_->first.end());
    released.insert(released.end(), old_interface_->second.begin(), old_interface_->second.end());
  }

  while (!released.empty()) {
    const TensorId id = released.back();
    released.pop_back();
    if (!graph_.has(id) || is_needed(id) || bench_.is_input(id) || referenced.contains(id)) continue;
    const Operator* producer = graph_.producer(id);
    if (producer == nullptr) {
      remember(id);
      graph_.erase(id);
    } else if (is_removable(graph_, *producer) &&
               std::ranges::none_of(producer->outputs, [&](TensorId t) { return is_needed(t); })) {
      released.insert(released.end(), producer->inputs.begin(), producer->inputs.end());
      released.insert(released.end(), producer->outputs.begin(), producer->outputs.end());
      remove(*producer);
    }
  }
}

void Transaction::restore_order() {
  OperatorIds pending;
  for (const auto& [id, old] : changes_.old_operators) {
    if (!graph_.has(id)) continue;
    pending.push_back(id);
    if (old && old->outputs == graph_[id].outputs && !moved_.contains(id)) continue;
    for (const TensorId output : graph_[id].outputs) {
      if (output == TensorId::None) continue;
      for (const Use& use : graph_.uses(output)) pending.push_back(use.op);
    }
  }
  while (!pending.empty()) {
    const OperatorId reader = pending.back();
    pending.pop_back();
    pull_producers_before(reader, pending);
  }
}

void Transaction::pull_producers_before(OperatorId reader, OperatorIds& pending) {
  std::set<OperatorId> late;
  for (OperatorIds frontier{reader}; !frontier.empty();) {
    const Operator& op = graph_[frontier.back()];
    frontier.pop_back();
    for (const TensorId input : op.inputs) {
      const Operator* producer = graph_.producer(input);
      if (producer == nullptr || graph_[input].is_variable || graph_.precedes(producer->id, reader)) continue;
      if (producer->id == reader) fail("{} would read its own result", producer->label());
      if (!is_pure(graph_, *producer)) decline(fmt::format("{} would have to run earlier", producer->label()));
      if (late.insert(producer->id).second) frontier.push_back(producer->id);
    }
  }
  OperatorIds ordered(late.begin(), late.end());
  std::ranges::sort(ordered, [&](OperatorId a, OperatorId b) { return graph_.precedes(a, b); });
  for (const OperatorId id : ordered) move_before(id, reader);
  pending.insert(pending.end(), ordered.begin(), ordered.end());
}

void Transaction::verify() const {
  const auto require_source = [&](TensorId id) {
    if (!graph_.has(id) || !is_needed(id) || graph_.producer(id) != nullptr) return;
    const Tensor& tensor = graph_[id];
    if (tensor.data || tensor.is_variable || bench_.is_input(id) || tensor.shape.elements() == 0) return;
    fail("nothing writes the tensor '{}'", printable(tensor.name));
  };
  for (const auto& [id, old] : changes_.old_tensors) {
    if (!old) require_source(id);
  }
  for (const auto& [id, old] : changes_.old_operators) {
    if (old) std::ranges::for_each(old->outputs, require_source);
  }
  for (const auto* group : {&changes_.edited, &changes_.relied_on}) {
    for (const OperatorId id : *group) {
      if (const auto cause = graph_.has(id) ? find_inconsistency(graph_, graph_[id]) : std::nullopt)
        fail("{}: {}", graph_[id].label(), *cause);
    }
  }
}

void Transaction::assign_origins() {
  // Past this many, an edit is many small changes, and each new operator comes only from those beside it.
  constexpr std::size_t kLargestPattern = 24;
  OperatorIds survivors;
  Ints all;
  std::size_t sources = 0;
  std::map<TensorId, const Operator*> old_producers;
  for (const OperatorId id : changes_.edited) {
    if (graph_.has(id)) survivors.push_back(id);
    const Operator* old = changes_.old_operators.at(id).get();
    if (old == nullptr) continue;
    ++sources;
    merge_into(all, old->origins);
    for (const TensorId output : old->outputs) old_producers[output] = old;
  }
  std::ranges::sort(survivors, [&](OperatorId a, OperatorId b) { return graph_.precedes(a, b); });
  for (const OperatorId id : survivors) {
    Operator op = graph_[id];
    if (sources <= kLargestPattern && (survivors.size() == 1 || op.origins.empty())) merge_into(op.origins, all);
    for (const TensorId output : op.outputs) {
      if (const auto old = old_producers.find(output); old != old_producers.end())
        merge_into(op.origins, old->second->origins);
    }
    if (op.origins.empty()) op.origins = origins_nearby(graph_, op);
    sort_unique(op.origins);
    if (op.origins != graph_[id].origins) store(std::move(op));
  }
}

}  // namespace passlens
