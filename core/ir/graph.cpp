#include "ir/graph.h"

#include <algorithm>

#include "base/error.h"

namespace passlens {
namespace {

constexpr std::uint64_t kRankGap = std::uint64_t{1} << 32;

/// Searching from both ends keeps sweeps in either direction quick on a tensor with many readers.
void erase_use(std::vector<Use>& uses, Use use) {
  std::ptrdiff_t at = 0;
  while (uses.begin()[at] != use && uses.end()[-1 - at] != use) ++at;
  uses.erase(uses.begin()[at] == use ? uses.begin() + at : uses.end() - 1 - at);
}

}  // namespace

bool Graph::is_input(TensorId id) const {
  const TensorNode& tensor = node(id);
  return tensor.producer == OperatorId::None && !tensor.record->data && std::ranges::find(inputs, id) != inputs.end();
}

std::vector<const Operator*> Graph::operators() const {
  std::vector<const Operator*> result;
  result.reserve(operator_count_);
  for (OperatorId id = first_; id != OperatorId::None; id = operators_[slot(id)].next) {
    result.push_back(operators_[slot(id)].record.get());
  }
  return result;
}

std::vector<const Tensor*> Graph::tensors() const {
  std::vector<const Tensor*> result;
  result.reserve(tensors_.size());
  for (const TensorNode& tensor : tensors_) {
    if (tensor.record) result.push_back(tensor.record.get());
  }
  return result;
}

const Operator* Graph::producer(TensorId id) const {
  if (id == TensorId::None) return nullptr;
  const OperatorId op = node(id).producer;
  return op == OperatorId::None ? nullptr : &(*this)[op];
}

std::vector<const Operator*> Graph::consumers(TensorId id) const {
  std::vector<const Operator*> result;
  for (const Use& use : uses(id)) {
    if (result.empty() || result.back()->id != use.op) result.push_back(&(*this)[use.op]);
  }
  std::ranges::sort(result, [&](const Operator* a, const Operator* b) { return precedes(a->id, b->id); });
  result.erase(std::unique(result.begin(), result.end()), result.end());
  return result;
}

TensorId Graph::add(Tensor tensor) {
  const auto id = static_cast<TensorId>(tensors_.size());
  tensor.id = id;
  put(std::make_shared<const Tensor>(std::move(tensor)));
  return id;
}

OperatorId Graph::add(Operator op, OperatorId before) {
  const auto id = static_cast<OperatorId>(operators_.size());
  op.id = id;
  put(std::make_shared<const Operator>(std::move(op)), before);
  return id;
}

void Graph::put(std::shared_ptr<const Tensor> tensor) {
  if (tensor->id == TensorId::None) fail_missing(tensor->id);
  const std::size_t index = slot(tensor->id);
  if (index >= tensors_.size()) tensors_.resize(index + 1);
  tensors_[index].record = std::move(tensor);
}

void Graph::put(std::shared_ptr<const Operator> op, OperatorId before) {
  const OperatorId id = op->id;
  if (id == OperatorId::None) fail_missing(id);
  for (const TensorIds* side : {&op->inputs, &op->outputs, &op->intermediates}) {
    for (const TensorId tensor : *side) {
      if (tensor != TensorId::None && !has(tensor)) fail_missing(tensor);
    }
  }
  if (slot(id) >= operators_.size()) operators_.resize(slot(id) + 1);
  const Operator* old = has(id) ? &(*this)[id] : nullptr;
  if (old == nullptr) {
    link(id, before);
    ++operator_count_;
    connect(*op);
  } else if (old->inputs.size() != op->inputs.size() || old->outputs != op->outputs) {
    disconnect(*old);
    connect(*op);
  } else {
    // Rewiring one operand of a very wide operator must not touch the uses of all the others.
    for (int i = 0; i < std::ssize(op->inputs); ++i) {
      if (old->inputs[i] == op->inputs[i]) continue;
      if (old->inputs[i] != TensorId::None) erase_use(tensors_[slot(old->inputs[i])].uses, {id, i});
      if (op->inputs[i] != TensorId::None) tensors_[slot(op->inputs[i])].uses.push_back({id, i});
    }
    for (const TensorId output : op->outputs) {
      if (output != TensorId::None) tensors_[slot(output)].producer = id;
    }
  }
  operators_[slot(id)].record = std::move(op);
}

void Graph::erase(TensorId id) {
  const TensorNode& tensor = node(id);
  if (!tensor.uses.empty() || tensor.producer != OperatorId::None || tensor.output_count > 0) {
    fail("tensor {} is still in use", slot(id));
  }
  tensors_[slot(id)] = {};
}

void Graph::erase(OperatorId id) {
  disconnect((*this)[id]);
  unlink(id);
  operators_[slot(id)] = {};
  --operator_count_;
}

void Graph::move(OperatorId id, OperatorId before) {
  if (id == before || next(id) == before) return;
  unlink(id);
  link(id, before);
}

void Graph::set_outputs(TensorIds outputs) {
  for (const TensorId id : outputs) {
    if (!has(id)) fail_missing(id);
  }
  for (const TensorId id : outputs_) --tensors_[slot(id)].output_count;
  outputs_ = std::move(outputs);
  for (const TensorId id : outputs_) ++tensors_[slot(id)].output_count;
}

void Graph::fail_missing(TensorId id) {
  if (id == TensorId::None) fail("an operator lacks a tensor that it needs");
  fail("there is no tensor {}", static_cast<int>(id));
}

void Graph::fail_missing(OperatorId id) {
  fail("there is no operator {}", static_cast<int>(id));
}

void Graph::connect(const Operator& op) {
  int position = 0;
  for (const TensorId input : op.inputs) {
    if (input != TensorId::None) tensors_[slot(input)].uses.push_back({op.id, position});
    ++position;
  }
  for (const TensorId output : op.outputs) {
    if (output != TensorId::None) tensors_[slot(output)].producer = op.id;
  }
}

void Graph::disconnect(const Operator& op) {
  int position = 0;
  for (const TensorId input : op.inputs) {
    if (input != TensorId::None) erase_use(tensors_[slot(input)].uses, {op.id, position});
    ++position;
  }
  for (const TensorId output : op.outputs) {
    // During an edit another operator may have taken the tensor over already.
    if (output != TensorId::None && tensors_[slot(output)].producer == op.id) {
      tensors_[slot(output)].producer = OperatorId::None;
    }
  }
}

void Graph::link(OperatorId id, OperatorId before) {
  const OperatorId after = before == OperatorId::None ? last_ : previous(before);
  operators_[slot(id)].previous = after;
  operators_[slot(id)].next = before;
  (after == OperatorId::None ? first_ : operators_[slot(after)].next) = id;
  (before == OperatorId::None ? last_ : operators_[slot(before)].previous) = id;
  assign_rank(id);
}

void Graph::unlink(OperatorId id) {
  const OperatorNode& op = node(id);
  (op.previous == OperatorId::None ? first_ : operators_[slot(op.previous)].next) = op.next;
  (op.next == OperatorId::None ? last_ : operators_[slot(op.next)].previous) = op.previous;
}

// Spreads out the shortest run from `id` whose range of ranks exceeds the square of its length, which takes
// logarithmic time on average (Dietz and Sleator).
void Graph::assign_rank(OperatorId id) {
  const OperatorId before = operators_[slot(id)].previous;
  const std::uint64_t base = before == OperatorId::None ? 0 : operators_[slot(before)].rank;
  std::uint64_t count = 2;
  OperatorId end = operators_[slot(id)].next;
  for (; end != OperatorId::None && operators_[slot(end)].rank - base <= count * count; ++count) {
    end = operators_[slot(end)].next;
  }
  const std::uint64_t gap = end == OperatorId::None ? kRankGap : (operators_[slot(end)].rank - base) / count;
  for (std::uint64_t rank = base + gap; id != end; id = operators_[slot(id)].next, rank += gap) {
    operators_[slot(id)].rank = rank;
  }
}

}  // namespace passlens
