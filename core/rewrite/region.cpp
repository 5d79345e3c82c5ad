#include "rewrite/region.h"

#include <algorithm>
#include <unordered_map>

namespace passlens {
namespace {

/// How many untouched operators may join a region to connect its sides.
constexpr int kMostConnecting = 48;

/// One side of a region, in the ids of the whole graph.
class Side {
 public:
  Side(const Graph& graph, const Changes& changes, bool is_old) : graph_(graph), changes_(changes), is_old_(is_old) {
    for (const auto& [id, old] : changes.old_operators) {
      if (!is_old || !old) continue;
      for (const TensorId output : old->outputs) old_producers_[output] = old.get();
    }
  }

  const Operator* find(OperatorId id) const {
    const auto touched = is_old_ ? changes_.old_operators.find(id) : changes_.old_operators.end();
    if (touched != changes_.old_operators.end()) return touched->second.get();
    return graph_.has(id) ? &graph_[id] : nullptr;
  }

  const Tensor* find(TensorId id) const {
    const auto touched = is_old_ ? changes_.old_tensors.find(id) : changes_.old_tensors.end();
    if (touched != changes_.old_tensors.end()) return touched->second.get();
    return graph_.has(id) ? &graph_[id] : nullptr;
  }

  const Operator* producer(TensorId id) const {
    if (const auto old = old_producers_.find(id); old != old_producers_.end()) return old->second;
    const Operator* now = graph_.has(id) ? graph_.producer(id) : nullptr;
    return now != nullptr && is_old_ && changes_.old_operators.contains(now->id) ? nullptr : now;
  }

  void include(const Operator* op) {
    std::vector<const Operator*> pending{op};
    while (!pending.empty()) {
      op = pending.back();
      pending.pop_back();
      if (op == nullptr || !operators.emplace(op->id, op).second) continue;
      for (const TensorId output : op->outputs) {
        produced.insert(output);
        inputs.erase(output);
      }
      for (const TensorId input : op->inputs) pending.push_back(need(input));
    }
  }

  /// Notes that the tensor is read. Returns its producer if a made-up value will not do.
  const Operator* need(TensorId id) {
    const Tensor* tensor = find(id);
    if (tensor == nullptr || tensor->data || tensor->is_variable || produced.contains(id)) return nullptr;
    const Operator* source = producer(id);
    if (source == nullptr && tensor->shape.elements() == 0) return nullptr;
    inputs.insert(id);
    return source != nullptr && must_be_computed(*tensor, *source) ? source : nullptr;
  }

  std::map<OperatorId, const Operator*> operators;
  std::set<TensorId> produced;
  std::set<TensorId> inputs;
  TensorIds outputs;

 private:
  bool must_be_computed(const Tensor& tensor, const Operator& source) const {
    constexpr int kLongestIndexList = 16;
    constexpr std::size_t kMostOperators = 4096;
    if (tensor.type == DataType::Resource || tensor.type == DataType::Shape) return true;
    if (source.kind == Kind::Dequantize || source.kind == Kind::Densify) {
      const Operator* earlier = producer(source.input());
      return find(source.input())->is_constant() || (earlier != nullptr && earlier->kind == Kind::Densify);
    }
    const bool is_index =
        (tensor.type == DataType::Int32 || tensor.type == DataType::Int64) && tensor.quantization.empty();
    return is_index && tensor.shape.rank() <= 2 && tensor.shape.elements() <= kLongestIndexList &&
           family_of(source.kind) == Family::Tflite && !has_trait(source.kind, kHasEffects | kReadsState) &&
           operators.size() < kMostOperators;
  }

  const Graph& graph_;
  const Changes& changes_;
  bool is_old_;
  std::unordered_map<TensorId, const Operator*> old_producers_;
};

/// The side's operators with producers first, and otherwise by id, which for state is the order of the file.
std::vector<const Operator*> in_order(const Side& side) {
  std::vector<const Operator*> order;
  std::set<OperatorId> seen;
  for (const auto& [id, root] : side.operators) {
    std::vector<std::pair<const Operator*, std::size_t>> path;
    if (seen.insert(id).second) path.emplace_back(root, 0);
    while (!path.empty()) {
      auto& [op, next_input] = path.back();
      if (next_input == op->inputs.size()) {
        order.push_back(op);
        path.pop_back();
      } else if (const Operator* source = side.producer(op->inputs[next_input++]);
                 source != nullptr && side.operators.contains(source->id) && seen.insert(source->id).second) {
        path.emplace_back(source, 0);
      }
    }
  }
  return order;
}

/// Pairs each old result that the rest of the graph sees with the tensor that now holds it.
void pair_outputs(const Workbench& bench, const Changes& changes, Side& before, Side& after) {
  const Graph& graph = bench.graph;
  std::set<TensorId> affected;
  for (const auto& [id, old] : changes.old_tensors) affected.insert(id);
  std::set<TensorId> candidates;
  for (const Operator* op : in_order(before)) {
    const auto is_affected = [&](TensorId id) { return affected.contains(id); };
    if (!changes.edited.contains(op->id) && std::ranges::none_of(op->inputs, is_affected) &&
        std::ranges::none_of(op->outputs, is_affected))
      continue;
    affected.insert(op->outputs.begin(), op->outputs.end());
    candidates.insert(op->outputs.begin(), op->outputs.end());
  }
  for (const auto& [old, value] : changes.forwarded) {
    if (before.find(old) != nullptr) candidates.insert(old);
  }
  for (const TensorId old : candidates) {
    TensorId now = old;
    for (std::size_t hops = 0; hops < changes.forwarded.size() && changes.forwarded.contains(now); ++hops)
      now = changes.forwarded.at(now);
    if (!graph.has(now)) continue;
    const auto is_outside = [&](const Use& use) { return !after.operators.contains(use.op); };
    if (!bench.is_visible(now) && !graph.uses(now).empty() && std::ranges::none_of(graph.uses(now), is_outside))
      continue;
    before.outputs.push_back(old);
    after.outputs.push_back(now);
  }
  for (const TensorId output : before.outputs) before.include(before.need(output));
  for (const TensorId output : after.outputs) after.include(after.need(output));
}

/// The producer of the last computed input that `side` has and `other` lacks.
const Operator* last_one_sided_source(const Graph& graph, const Side& side, const Side& other) {
  const Operator* last = nullptr;
  for (const TensorId input : side.inputs) {
    const Operator* source = other.inputs.contains(input) ? nullptr : side.producer(input);
    if (source == nullptr || !graph.has(source->id)) continue;
    if (last == nullptr || graph.precedes(last->id, source->id)) last = source;
  }
  return last;
}

/// Adds producers, latest first, until the sides read the same tensors. Returns whether it could go further.
bool connect(const Graph& graph, Side& before, Side& after, bool wide) {
  const std::size_t limit = kMostConnecting + before.inputs.size() + after.inputs.size();
  for (std::size_t added = 0; added < limit; ++added) {
    const Operator* old_source = last_one_sided_source(graph, before, after);
    const Operator* new_source = last_one_sided_source(graph, after, before);
    if (old_source == nullptr && new_source == nullptr) return false;
    if (!wide && std::ranges::includes(before.inputs, after.inputs)) return true;
    const bool old_is_later =
        new_source == nullptr || (old_source != nullptr && graph.precedes(new_source->id, old_source->id));
    (old_is_later ? before : after).include(old_is_later ? old_source : new_source);
  }
  return false;
}

/// Copies a side into a graph with ids of its own, so that running it costs nothing for the rest of the model.
class Extraction {
 public:
  /// `other` describes inputs that this side does not have.
  Extraction(const Side& side, const Side& other) : side_(side), other_(other) {}

  std::shared_ptr<const Graph> extract(const std::set<TensorId>& inputs) {
    for (const TensorId input : inputs) {
      const Tensor* unread = side_.inputs.contains(input) ? nullptr : other_.find(input);
      graph_.inputs.push_back(unread != nullptr ? graph_.add(*unread) : local(input));
    }
    for (const Operator* original : in_order(side_)) {
      Operator op = *original;
      for (TensorIds* ids : {&op.inputs, &op.outputs, &op.intermediates}) {
        for (TensorId& id : *ids) id = local(id);
      }
      graph_.add(std::move(op));
    }
    TensorIds outputs = side_.outputs;
    for (TensorId& id : outputs) id = local(id);
    graph_.set_outputs(std::move(outputs));
    return std::make_shared<const Graph>(std::move(graph_));
  }

 private:
  TensorId local(TensorId id) {
    if (id == TensorId::None) return id;
    if (const auto known = locals_.find(id); known != locals_.end()) return known->second;
    const TensorId copy = locals_[id] = graph_.add(*side_.find(id));
    if (const auto blocks = graph_[copy].quantization.blocks) {
      auto tensor = std::make_shared<Tensor>(graph_[copy]);
      tensor->quantization.blocks = {local(blocks->scales), local(blocks->zero_points), blocks->size};
      graph_.put(std::move(tensor));
    }
    return copy;
  }

  const Side& side_;
  const Side& other_;
  Graph graph_;
  std::unordered_map<TensorId, TensorId> locals_;
};

}  // namespace

Region region_of(const Workbench& bench, const Changes& changes, bool wide) {
  Side before(bench.graph, changes, true);
  Side after(bench.graph, changes, false);
  for (const auto* group : {&changes.edited, &changes.relied_on}) {
    for (const OperatorId id : *group) {
      before.include(before.find(id));
      after.include(after.find(id));
    }
  }
  pair_outputs(bench, changes, before, after);
  const bool can_widen = connect(bench.graph, before, after, wide);
  std::set<TensorId> inputs = before.inputs;
  inputs.insert(after.inputs.begin(), after.inputs.end());
  return {Extraction(before, after).extract(inputs), Extraction(after, before).extract(inputs), can_widen};
}

}  // namespace passlens
