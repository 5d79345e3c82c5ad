#include "passes/permute/layout_value.h"

#include <algorithm>
#include <set>
#include <utility>

#include "ir/values.h"
#include "passes/permute/axis_orders.h"

namespace passlens::passes {
namespace {

/// A transpose of a transpose is a value of its own, which keeps every copy one step from its root.
std::optional<Permutation> as_copy(const Graph& graph, const Operator* op) {
  auto copy = as_permutation(graph, op);
  if (!copy || as_permutation(graph, graph.producer(copy->input))) return std::nullopt;
  const Tensor& input = graph[copy->input];
  const bool is_read = !graph.uses(copy->output).empty() || graph.is_output(copy->output);
  const bool is_computed = !input.is_variable && stored_constant(graph, copy->input) == nullptr;
  return is_read && is_computed && same_encoding(input, graph[copy->output]) ? copy : std::nullopt;
}

class LayoutChange {
 public:
  LayoutChange(Edit& edit, const LayoutPlan& plan) : edit_(edit), graph_(edit.graph()), plan_(plan) {}

  void run(const std::vector<LayoutValue>& values) {
    for (const LayoutValue& value : values) prepare(value);
    OperatorIds order;
    for (const auto& [id, layout] : plan_) order.push_back(id);
    std::sort(order.begin(), order.end(), [&](OperatorId a, OperatorId b) { return graph_.precedes(a, b); });
    for (const OperatorId id : order) rebuild(graph_[id], plan_.at(id));
    for (const auto& [old, value] : duplicates_) edit_.forward(old, value);
  }

 private:
  /// The tensors that hold a value, by layout.
  struct Holdings {
    const LayoutValue* value = nullptr;
    Ints produced;
    std::map<Ints, TensorId> tensors;
    /// Tensors that something outside the plan still reads.
    std::set<TensorId> needed;
  };

  void prepare(const LayoutValue& value) {
    Holdings& held = holdings_[value.root];
    held.value = &value;
    held.produced = planned_layout(value.terminals.front(), plan_);
    for (const Terminal& terminal : value.terminals) {
      Ints layout = planned_layout(terminal, plan_);
      if (layout != terminal.layout) {
        if (!terminal.port.is_output) wanted_[{terminal.op, terminal.port.index}] = {&held, std::move(layout)};
      } else {
        held.needed.insert(terminal.tensor);
      }
    }
    // An operator may swap one copy for another, and the check must know how they are related.
    for (const Permutation& copy : value.copies) edit_.rely_on(*graph_.producer(copy.output));
    if (!is_identity(held.produced)) return;
    held.tensors.emplace(held.produced, value.root);
    for (const Permutation& copy : value.copies) held.tensors.emplace(copy.order, copy.output);
  }

  void rebuild(const Operator& old, const Relayout& layout) {
    Operator op = old;
    edit_.place_before(old.id);
    for (std::size_t index = 0; index < op.inputs.size(); ++index) {
      const auto found = wanted_.find({old.id, index});
      if (found != wanted_.end()) op.inputs[index] = tensor_for(*found->second.first, found->second.second, old.id);
    }
    std::vector<Holdings*> results;
    for (std::size_t index = 0; index < op.outputs.size(); ++index) {
      if (layout.outputs[index].empty()) continue;
      results.push_back(&holdings_.at(op.outputs[index]));
      op.outputs[index] = new_result(*results.back());
    }
    edit_.replace(old, in_new_layout(edit_, old, op, layout));
    edit_.place_before(graph_.next(op.id));
    for (Holdings* held : results) serve_other_readers(*held);
  }

  TensorId tensor_for(Holdings& held, const Ints& layout, OperatorId reader) {
    const auto found = held.tensors.find(layout);
    if (found == held.tensors.end()) return held.tensors[layout] = edit_.emit(conversion(held, layout, TensorId::None));
    const Operator* producer = graph_.producer(found->second);
    if (producer != nullptr && graph_.precedes(reader, producer->id)) edit_.move_before(producer->id, reader);
    return found->second;
  }

  /// A copy that already has the new layout is written directly, so that its readers and its name stay.
  TensorId new_result(Holdings& held) {
    for (const Permutation& copy : held.value->copies) {
      if (copy.order != held.produced) continue;
      edit_.remove(*graph_.producer(copy.output));
      return held.tensors[held.produced] = copy.output;
    }
    const TensorId root = held.value->root;
    return held.tensors[held.produced] = edit_.add_like(root, graph_[root].shape.permuted(held.produced), "/permuted");
  }

  void serve_other_readers(Holdings& held) {
    const TensorId root = held.value->root;
    if (held.needed.contains(root)) {
      const Ints layout = identity_order(graph_[root].shape.rank());
      held.tensors[layout] = edit_.emit(conversion(held, layout, root));
    }
    for (const Permutation& copy : held.value->copies) {
      if (!held.needed.contains(copy.output)) continue;
      const auto [holder, is_first] = held.tensors.emplace(copy.order, copy.output);
      if (is_first) {
        edit_.replace(*graph_.producer(copy.output), operator_for(edit_, conversion(held, copy.order, copy.output)));
      } else if (holder->second != copy.output) {
        duplicates_.emplace_back(copy.output, holder->second);
      }
    }
  }

  static Permutation conversion(const Holdings& held, const Ints& layout, TensorId output) {
    return {held.tensors.at(held.produced), output, composed(inverse(held.produced), layout)};
  }

  Edit& edit_;
  const Graph& graph_;
  const LayoutPlan& plan_;
  std::map<TensorId, Holdings> holdings_;
  std::map<std::pair<OperatorId, std::size_t>, std::pair<Holdings*, Ints>> wanted_;
  std::vector<std::pair<TensorId, TensorId>> duplicates_;
};

}  // namespace

TensorId root_of(const Graph& graph, TensorId tensor) {
  const auto copy = as_copy(graph, graph.producer(tensor));
  return copy ? copy->input : tensor;
}

LayoutValue value_at(const Rewriter& rewriter, TensorId root) {
  const Graph& graph = rewriter.graph();
  const Ints as_computed = identity_order(graph[root].shape.rank());
  LayoutValue value{.root = root, .terminals = {{.tensor = root, .layout = as_computed}}};
  if (const Operator* producer = graph.producer(root)) {
    const auto index = std::find(producer->outputs.begin(), producer->outputs.end(), root) - producer->outputs.begin();
    value.terminals[0].op = producer->id;
    value.terminals[0].port = {true, static_cast<std::size_t>(index)};
  }
  const auto add_readers = [&](TensorId tensor, const Ints& layout) {
    if (rewriter.is_visible(tensor)) value.terminals.push_back({.tensor = tensor, .layout = layout});
    for (const Use& use : graph.uses(tensor)) {
      if (const auto copy = as_copy(graph, &graph[use.op]); copy && use.input == 0) {
        value.copies.push_back(*copy);
      } else {
        value.terminals.push_back({use.op, {false, static_cast<std::size_t>(use.input)}, tensor, layout});
      }
    }
  };
  add_readers(root, as_computed);
  for (const Permutation& copy : std::vector(value.copies)) add_readers(copy.output, copy.order);
  return value;
}

TensorIds moved_roots(const Graph& graph, const Operator& op, const Relayout& layout) {
  TensorIds roots;
  for (std::size_t index = 0; index < op.inputs.size(); ++index) {
    if (layout.inputs[index].empty() || stored_constant(graph, op.inputs[index]) != nullptr) continue;
    roots.push_back(root_of(graph, op.inputs[index]));
  }
  for (std::size_t index = 0; index < op.outputs.size(); ++index) {
    if (!layout.outputs[index].empty()) roots.push_back(op.outputs[index]);
  }
  return roots;
}

Ints planned_layout(const Terminal& terminal, const LayoutPlan& plan) {
  const auto found = plan.find(terminal.op);
  if (found == plan.end() || found->second[terminal.port].empty()) return terminal.layout;
  return composed(terminal.layout, found->second[terminal.port]);
}

void change_layouts(Edit& edit, const LayoutPlan& plan, const std::vector<LayoutValue>& values) {
  LayoutChange(edit, plan).run(values);
}

}  // namespace passlens::passes
