#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/records.h"

namespace passlens {

/// One input slot of one operator.
struct Use {
  OperatorId op = OperatorId::None;
  int input = 0;
  bool operator==(const Use&) const = default;
};

/// Operators in execution order, and tensors that know their producer and their uses.
/// Records are immutable and shared between copies, so equal addresses mean that nothing changed.
/// Asking for an id that is absent throws Error.
class Graph {
 public:
  std::string name;
  TensorIds inputs;
  std::shared_ptr<const FileDetails> details;

  const TensorIds& outputs() const { return outputs_; }
  bool is_output(TensorId id) const { return node(id).output_count > 0; }
  /// Takes time in proportion to the inputs only for a tensor with neither producer nor data.
  bool is_input(TensorId id) const;

  bool has(TensorId id) const { return slot(id) < tensors_.size() && tensors_[slot(id)].record; }
  bool has(OperatorId id) const { return slot(id) < operators_.size() && operators_[slot(id)].record; }
  const Tensor& operator[](TensorId id) const { return *node(id).record; }
  const Operator& operator[](OperatorId id) const { return *node(id).record; }
  const std::shared_ptr<const Tensor>& record(TensorId id) const { return node(id).record; }
  const std::shared_ptr<const Operator>& record(OperatorId id) const { return node(id).record; }

  /// Every id is below these, so they size a table indexed by slot().
  std::size_t tensor_slots() const { return tensors_.size(); }
  std::size_t operator_slots() const { return operators_.size(); }
  int operator_count() const { return operator_count_; }

  /// In execution order. Both lists are made on each call.
  std::vector<const Operator*> operators() const;
  /// In order of id.
  std::vector<const Tensor*> tensors() const;
  OperatorId next(OperatorId id) const { return node(id).next; }
  OperatorId previous(OperatorId id) const { return node(id).previous; }
  bool precedes(OperatorId a, OperatorId b) const { return node(a).rank < node(b).rank; }

  /// Null for an input, a constant or TensorId::None.
  const Operator* producer(TensorId id) const;
  /// ADD(x, x) uses x twice. Edits invalidate the span.
  std::span<const Use> uses(TensorId id) const { return node(id).uses; }
  /// Each reader once, in execution order.
  std::vector<const Operator*> consumers(TensorId id) const;

  // Building. Passes do not call these: they go through the Rewriter.

  /// Gives the record the next id.
  TensorId add(Tensor tensor);
  /// Gives the record the next id, and puts it before another operator or else last.
  OperatorId add(Operator op, OperatorId before = OperatorId::None);
  /// Stores a record under its own id, in place of any that is there.
  void put(std::shared_ptr<const Tensor> tensor);
  /// Likewise. `before` counts only if the id is vacant.
  void put(std::shared_ptr<const Operator> op, OperatorId before = OperatorId::None);
  void erase(TensorId id);
  void erase(OperatorId id);
  void move(OperatorId id, OperatorId before);
  void set_outputs(TensorIds outputs);

 private:
  struct TensorNode {
    std::shared_ptr<const Tensor> record;
    std::vector<Use> uses;
    OperatorId producer = OperatorId::None;
    int output_count = 0;
  };
  struct OperatorNode {
    std::shared_ptr<const Operator> record;
    OperatorId previous = OperatorId::None;
    OperatorId next = OperatorId::None;
    std::uint64_t rank = 0;
  };

  const TensorNode& node(TensorId id) const {
    if (!has(id)) fail_missing(id);
    return tensors_[slot(id)];
  }
  const OperatorNode& node(OperatorId id) const {
    if (!has(id)) fail_missing(id);
    return operators_[slot(id)];
  }
  [[noreturn]] static void fail_missing(TensorId id);
  [[noreturn]] static void fail_missing(OperatorId id);

  void connect(const Operator& op);
  void disconnect(const Operator& op);
  void link(OperatorId id, OperatorId before);
  void unlink(OperatorId id);
  void assign_rank(OperatorId id);

  std::vector<TensorNode> tensors_;
  std::vector<OperatorNode> operators_;
  TensorIds outputs_;
  OperatorId first_ = OperatorId::None;
  OperatorId last_ = OperatorId::None;
  int operator_count_ = 0;
};

}  // namespace passlens
