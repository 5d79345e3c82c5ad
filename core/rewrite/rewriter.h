#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/error.h"
#include "ir/builder.h"
#include "rewrite/context.h"

namespace passlens {

struct Pass;

/// One rewrite in the making. It takes effect whole, or not at all.
///
/// When it ends, pure operators and tensors that it left without readers are removed, operators are moved if their
/// order no longer holds, and new operators inherit the origins of those removed or changed.
class Edit : public Builder {
 public:
  /// New operators go before the rewrite's root, or before the operator given here; None puts them last.
  virtual void place_before(OperatorId op) = 0;
  virtual void move_before(OperatorId op, OperatorId before) = 0;

  /// Replaces the record with the same id. To change a constant, which may be shared, add a new one instead.
  virtual void update(Operator op) = 0;
  /// Likewise for a tensor. Its producer and its readers become part of the checked region.
  virtual void update(Tensor tensor) = 0;
  /// Gives `old` the kind, operands and options of `with`. It keeps its id, and its outputs if `with` has none.
  virtual void replace(const Operator& old, Operator with) = 0;
  virtual void remove(const Operator& op) = 0;
  /// Removes a tensor that nothing refers to.
  virtual void remove(TensorId tensor) = 0;

  /// Makes every reader of `old` read `value`, which must hold the same numbers in the same form. If callers see `old`,
  /// the producer of `value` writes it instead; where that cannot be, the rewrite is declined.
  virtual void forward(TensorId old, TensorId value) = 0;
  /// Abandons the rewrite, and records why.
  [[noreturn]] virtual void decline(std::string reason) = 0;

  /// Adds an untouched operator to the checked region, because the rewrite is right only for what it produces.
  virtual void rely_on(const Operator& op) = 0;
  /// Skips the numerical check, for a change that cannot alter a value: dead code, notes, order, a memory plan.
  virtual void proved_by_structure() = 0;
  /// For a lowering or lossy rewrite: integer results may differ by this many steps, floats by this share of their
  /// range.
  virtual void tolerate(double difference) = 0;
  /// A sentence for the export summary, such as what the firmware must now do.
  virtual void tell_user(std::string message) = 0;

  /// Signatures, metadata and the memory plan. Leave `graphs` alone, but for replacing a subgraph other than this one.
  virtual Model& model() = 0;
  /// Signatures lose the ports that go; new ports are added, under their tensors' names, to those of this graph.
  virtual void set_interface(TensorIds inputs, TensorIds outputs) = 0;
};

/// What a pass promises of one rewrite.
struct Claim {
  Exactness exactness = Exactness::Exact;
  Stage stage = Stage::Portable;
  /// What it would gain, shown if it is declined for want of permission.
  std::string gain{};
};

/// A pass's only way to a graph. Records that it hands out stay valid until the pass ends, but go out of date.
class Rewriter {
 public:
  virtual ~Rewriter() = default;

  virtual const Context& context() const = 0;
  /// The model as it is now, the graph being rewritten included. Edits change it in place.
  virtual const Model& model() const = 0;
  /// The model as it was loaded.
  virtual const Model& original() const = 0;
  virtual int subgraph() const = 0;
  const Graph& graph() const { return model().graph(subgraph()); }
  Format format() const { return model().format; }

  /// Every pass that the user chose, in order. Asking makes the step run again whenever that choice changes.
  virtual std::vector<const Pass*> chosen_passes() const = 0;
  /// Runs another pass as a part of this one, without its refusals. Returns whether it rewrote anything.
  virtual bool run_nested(const Pass& pass) = 0;

  /// Calls `visit` on each operator in order, and again on those in and around each rewrite, until nothing changes.
  virtual void for_each_operator(const std::function<void(const Operator&)>& visit) = 0;

  /// Runs `body`, checks the result, and keeps it if it is allowed and right. Returns whether it was kept.
  /// `root` anchors the rewrite and is named if it is declined; it may be null for a change to the whole graph.
  virtual bool rewrite(const Operator* root, const Claim& claim, const std::function<void(Edit&)>& body) = 0;
  bool rewrite(const Operator& root, const Claim& claim, const std::function<void(Edit&)>& body) {
    return rewrite(&root, claim, body);
  }
  /// Runs `body`, lets `inspect` look at model(), and undoes it all. For pricing. False if the body declined.
  virtual bool try_out(const Operator* root, const std::function<void(Edit&)>& body,
                       const std::function<void()>& inspect) = 0;

  /// Records that an operator matched but was left alone. The reason reads on from "because". The latest counts.
  virtual void decline(const Operator& op, std::string reason) = 0;
  /// Declines unless the condition holds, which it returns.
  bool require(bool condition, const Operator& op, std::string_view reason);

  /// Whether callers can see the tensor: a graph output, a variable, or named by a signature.
  virtual bool is_visible(TensorId tensor) const = 0;
  /// Whether `reader` is all that needs the tensor.
  bool is_private(TensorId tensor, const Operator& reader) const;
  /// The same, and if not, declines `reader` with the reason.
  bool require_private(TensorId tensor, const Operator& reader);
  /// The one operator that needs the tensor, or null.
  const Operator* sole_reader(TensorId tensor) const;
};

/// Whether an operator only computes its outputs from its inputs, touching no state.
bool is_pure(const Graph& graph, const Operator& op);
/// Whether it may go once nothing reads its outputs.
bool is_removable(const Graph& graph, const Operator& op);

}  // namespace passlens
