#include "rewrite/transaction.h"

#include <algorithm>

namespace passlens {
namespace {

void update_ports(std::vector<Signature::Port>& ports, const Graph& graph, const TensorIds& old, const TensorIds& now) {
  const auto holds = [](const TensorIds& ids, TensorId id) { return std::ranges::find(ids, id) != ids.end(); };
  TensorIds inherited;
  for (Signature::Port& port : ports) {
    if (holds(now, port.tensor)) continue;
    // A tensor that takes the place of another in the list also takes its name in the signature.
    const auto position = static_cast<std::size_t>(std::ranges::find(old, port.tensor) - old.begin());
    const bool replaced = position < std::min(old.size(), now.size()) && !holds(old, now[position]);
    port.tensor = replaced ? now[position] : TensorId::None;
    inherited.push_back(port.tensor);
  }
  std::erase_if(ports, [](const Signature::Port& port) { return port.tensor == TensorId::None; });
  for (const TensorId id : now) {
    if (!holds(old, id) && !holds(inherited, id)) ports.push_back({graph[id].name, id});
  }
}

}  // namespace

Workbench::Workbench(Model& whole, Graph& edited, int index) : model(whole), graph(edited), subgraph(index) {
  index_ports();
}

void Workbench::index_ports() {
  inputs_ = {graph.inputs.begin(), graph.inputs.end()};
  signature_ports_.clear();
  for (const Signature& signature : model.signatures) {
    if (signature.subgraph != subgraph) continue;
    for (const Signature::Port& port : signature.inputs) {
      if (!is_input(port.tensor)) signature_ports_.insert(port.tensor);
    }
    for (const Signature::Port& port : signature.outputs) signature_ports_.insert(port.tensor);
  }
}

bool Workbench::is_visible(TensorId id) const {
  return graph.is_output(id) || graph[id].is_variable || signature_ports_.contains(id);
}

Transaction::Transaction(Workbench& bench, const Operator* root)
    : bench_(bench),
      graph_(bench.graph),
      cursor_(root != nullptr && graph_.has(root->id) ? root->id : OperatorId::None) {}

Transaction::~Transaction() {
  if (!committed_) undo();
}

TensorId Transaction::add(Tensor tensor) {
  tensor.stored_signature.clear();
  remember(static_cast<TensorId>(graph_.tensor_slots()));
  return graph_.add(std::move(tensor));
}

OperatorId Transaction::add(Operator op) {
  const auto id = static_cast<OperatorId>(graph_.operator_slots());
  op.id = id;
  op.file_index = -1;
  op.version = 0;
  changes_.edited.insert(id);
  store(std::move(op));
  return id;
}

void Transaction::move_before(OperatorId op, OperatorId before) {
  remember(op);
  moved_.insert(op);
  graph_.move(op, before);
}

void Transaction::update(Operator op) {
  if (const Operator& old = graph_[op.id]; op.kind != old.kind) op.details = nullptr;
  if (op.kind != Kind::Custom && family_of(op.kind) != Family::Opaque) op.version = 0;
  changes_.edited.insert(op.id);
  store(std::move(op));
}

void Transaction::update(Tensor tensor) {
  const Tensor& old = graph_[tensor.id];
  if (tensor.shape != old.shape) tensor.stored_signature.clear();
  const bool retyped = !same_encoding(tensor, old) || tensor.shape.rank() != old.shape.rank();
  std::vector<const Operator*> neighbours = graph_.consumers(tensor.id);
  if (const Operator* producer = graph_.producer(tensor.id)) neighbours.push_back(producer);
  remember(tensor.id);
  graph_.put(std::make_shared<const Tensor>(std::move(tensor)));
  for (const Operator* op : neighbours) {
    changes_.relied_on.insert(op->id);
    // The version that an operator needs depends on its operands' types and ranks.
    if (retyped && op->version != 0) update(*op);
  }
}

void Transaction::replace(const Operator& old, Operator with) {
  Operator op = graph_[old.id];
  op.kind = with.kind;
  op.inputs = std::move(with.inputs);
  if (!with.outputs.empty()) op.outputs = std::move(with.outputs);
  op.attributes = std::move(with.attributes);
  op.intermediates = std::move(with.intermediates);
  if (!with.notes.empty()) op.notes = std::move(with.notes);
  if (!with.custom_name.empty()) op.custom_name = std::move(with.custom_name);
  if (!with.group.empty()) op.group = std::move(with.group);
  update(std::move(op));
}

void Transaction::remove(const Operator& op) {
  const OperatorId id = op.id;
  if (!graph_.has(id)) return;
  remember(id);
  changes_.edited.insert(id);
  if (cursor_ == id) cursor_ = graph_.next(id);
  graph_.erase(id);
}

void Transaction::remove(TensorId tensor) {
  if (old_model_) bench_.index_ports();
  if (bench_.is_input(tensor)) fail("a graph input cannot be removed");
  remember(tensor);
  graph_.erase(tensor);
}

void Transaction::forward(TensorId old, TensorId value) {
  if (old == value) return;
  if (!bench_.is_visible(old)) return rewire(old, value);

  const Operator* producer = graph_.producer(value);
  if (producer == nullptr || bench_.is_visible(value) || graph_[old].is_variable ||
      !same_form(graph_[old], graph_[value])) {
    decline("its result is also a model output, whose name no other operator can take over");
  }
  if (const Operator* replaced = graph_.producer(old)) {
    if (replaced->outputs.size() != 1 || replaced == producer) decline("its result is also a model output");
    remove(*replaced);
  }
  Operator heir = *producer;
  std::ranges::replace(heir.outputs, value, old);
  changes_.edited.insert(heir.id);
  store(std::move(heir));
  rewire(value, old);
}

Model& Transaction::model() {
  if (!old_model_) old_model_ = bench_.model;
  return bench_.model;
}

void Transaction::set_interface(TensorIds inputs, TensorIds outputs) {
  if (!old_interface_) old_interface_.emplace(graph_.inputs, graph_.outputs());
  drop_memory_plan();
  model().interface_changed = true;
  for (Signature& signature : model().signatures) {
    if (signature.subgraph != bench_.subgraph) continue;
    update_ports(signature.inputs, graph_, graph_.inputs, inputs);
    update_ports(signature.outputs, graph_, graph_.outputs(), outputs);
  }
  graph_.inputs = std::move(inputs);
  graph_.set_outputs(std::move(outputs));
  bench_.index_ports();
}

void Transaction::remember(OperatorId id) {
  drop_memory_plan();
  Undo entry{.op = id};
  if (graph_.has(id)) {
    entry.op_record = graph_.record(id);
    entry.next = graph_.next(id);
    bench_.retired.push_back(entry.op_record);
  }
  changes_.old_operators.try_emplace(id, entry.op_record);
  log_.push_back(std::move(entry));
}

void Transaction::remember(TensorId id) {
  drop_memory_plan();
  Undo entry{.tensor = id};
  if (graph_.has(id)) {
    entry.tensor_record = graph_.record(id);
    bench_.retired.push_back(entry.tensor_record);
  }
  changes_.old_tensors.try_emplace(id, entry.tensor_record);
  log_.push_back(std::move(entry));
}

void Transaction::drop_memory_plan() {
  // A plan that this edit has set itself already allows for the edit.
  const bool set_here = old_model_ && old_model_->memory_plan != bench_.model.memory_plan;
  if (log_.empty() && bench_.model.memory_plan && !set_here) model().memory_plan.reset();
}

void Transaction::store(Operator op) {
  for (const TensorId output : op.outputs) {
    const Operator* producer = graph_.producer(output);
    if (producer != nullptr && producer->id != op.id) displaced_.insert(producer->id);
  }
  remember(op.id);
  graph_.put(std::make_shared<const Operator>(std::move(op)), cursor_);
}

void Transaction::rewire(TensorId from, TensorId to) {
  changes_.forwarded[from] = to;
  for (const Operator* reader : graph_.consumers(from)) {
    // A new operator that computes the replacement from the old value keeps reading it.
    if (reader == graph_.producer(to)) continue;
    Operator op = *reader;
    std::ranges::replace(op.inputs, from, to);
    store(std::move(op));
  }
}

void Transaction::undo() noexcept {
  if (old_interface_) graph_.set_outputs({});
  for (auto entry = log_.rbegin(); entry != log_.rend(); ++entry) {
    if (entry->tensor_record) {
      graph_.put(entry->tensor_record);
    } else if (entry->op_record) {
      graph_.put(entry->op_record, entry->next);
      graph_.move(entry->op, entry->next);
    } else if (graph_.has(entry->op)) {
      graph_.erase(entry->op);
    } else if (graph_.has(entry->tensor)) {
      graph_.erase(entry->tensor);
    }
  }
  for (const OperatorId id : displaced_) {
    if (graph_.has(id)) graph_.put(graph_.record(id));
  }
  if (old_interface_) {
    graph_.inputs = old_interface_->first;
    graph_.set_outputs(old_interface_->second);
  }
  if (old_model_) {
    bench_.model = std::move(*old_model_);
    bench_.index_ports();
  }
}

}  // namespace passlens
