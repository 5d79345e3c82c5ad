#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_set>

#include "rewrite/rewriter.h"

namespace passlens {

/// Thrown by Edit::decline.
struct Declined {
  std::string reason;
};

/// The graph that a pass edits, with what its edits share.
class Workbench {
 public:
  Workbench(Model& whole, Graph& edited, int index);

  /// Call after the signatures or the inputs have changed.
  void index_ports();
  bool is_input(TensorId id) const { return inputs_.contains(id); }
  bool is_visible(TensorId id) const;

  Model& model;
  Graph& graph;
  const int subgraph;
  /// Replaced records, kept so that references which the pass holds stay valid.
  std::vector<std::shared_ptr<const void>> retired;

 private:
  std::unordered_set<TensorId> inputs_;
  std::unordered_set<TensorId> signature_ports_;
};

/// What an edit has done, beside the graph as it now is.
struct Changes {
  /// Each touched record as it was; null for a new one.
  std::map<OperatorId, std::shared_ptr<const Operator>> old_operators;
  std::map<TensorId, std::shared_ptr<const Tensor>> old_tensors;
  /// Operators that were added, removed or changed in more than which tensor they read.
  std::set<OperatorId> edited;
  std::set<OperatorId> relied_on;
  /// Readers of the first tensor now read the second.
  std::map<TensorId, TensorId> forwarded;

  bool structural = false;
  std::optional<double> tolerance;
  std::vector<std::string> messages;
};

/// An Edit that is applied as it goes, and undone on destruction unless it is committed.
class Transaction final : public Edit {
 public:
  Transaction(Workbench& bench, const Operator* root);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() override;

  /// Removes what was left unused, and restores order and origins. Throws Error if the graph is left broken.
  void finish();
  void commit() { committed_ = true; }
  const Changes& changes() const { return changes_; }
  bool changed_anything() const { return !log_.empty() || old_model_ || old_interface_; }

  Format format() const override { return bench_.model.format; }
  const Graph& graph() const override { return graph_; }
  TensorId add(Tensor tensor) override;
  OperatorId add(Operator op) override;
  void place_before(OperatorId op) override { cursor_ = op; }
  void move_before(OperatorId op, OperatorId before) override;
  void update(Operator op) override;
  void update(Tensor tensor) override;
  void replace(const Operator& old, Operator with) override;
  void remove(const Operator& op) override;
  void remove(TensorId tensor) override;
  void forward(TensorId old, TensorId value) override;
  [[noreturn]] void decline(std::string reason) override { throw Declined{std::move(reason)}; }
  void rely_on(const Operator& op) override { changes_.relied_on.insert(op.id); }
  void proved_by_structure() override { changes_.structural = true; }
  void tolerate(double difference) override { changes_.tolerance = difference; }
  void tell_user(std::string message) override { changes_.messages.push_back(std::move(message)); }
  Model& model() override;
  void set_interface(TensorIds inputs, TensorIds outputs) override;

 private:
  /// One record, and an operator's place, just before a change.
  struct Undo {
    OperatorId op = OperatorId::None;
    TensorId tensor = TensorId::None;
    std::shared_ptr<const Operator> op_record{};
    std::shared_ptr<const Tensor> tensor_record{};
    OperatorId next = OperatorId::None;
  };

  void remember(OperatorId id);
  void remember(TensorId id);
  void drop_memory_plan();
  void store(Operator op);
  void rewire(TensorId from, TensorId to);
  void undo() noexcept;

  // The steps of finish().
  void remove_displaced();
  void remove_unused();
  void restore_order();
  void pull_producers_before(OperatorId reader, OperatorIds& pending);
  void verify() const;
  void assign_origins();
  bool is_needed(TensorId id) const;

  Workbench& bench_;
  Graph& graph_;
  OperatorId cursor_;
  Changes changes_;
  std::vector<Undo> log_;
  /// Operators whose output another has taken over.
  std::set<OperatorId> displaced_;
  std::set<OperatorId> moved_;
  std::optional<Model> old_model_;
  std::optional<std::pair<TensorIds, TensorIds>> old_interface_;
  bool committed_ = false;
};

}  // namespace passlens
