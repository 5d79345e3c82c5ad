#pragma once

#include "rewrite/history.h"
#include "rewrite/transaction.h"

namespace passlens {

/// Runs one pass on one graph, and records in a Step what it did and declined.
class GraphRewriter final : public Rewriter {
 public:
  GraphRewriter(Workbench& bench, const Model& original, const Recipe& recipe, bool may_lower, Step& step)
      : bench_(bench),
        original_(original),
        recipe_(recipe),
        context_(recipe.context),
        may_lower_(may_lower),
        step_(step) {}

  void run(const Pass& pass);
  /// Whether the graph was edited, even if all of it was undone.
  bool touched() const { return touched_; }

  const Context& context() const override { return context_; }
  const Model& model() const override { return bench_.model; }
  const Model& original() const override { return original_; }
  int subgraph() const override { return bench_.subgraph; }
  std::vector<const Pass*> chosen_passes() const override;
  bool run_nested(const Pass& pass) override;
  void for_each_operator(const std::function<void(const Operator&)>& visit) override;
  bool rewrite(const Operator* root, const Claim& claim, const std::function<void(Edit&)>& body) override;
  bool try_out(const Operator* root, const std::function<void(Edit&)>& body,
               const std::function<void()>& inspect) override;
  void decline(const Operator& op, std::string reason) override { declined_[op.id] = refusal(&op, std::move(reason)); }
  bool is_visible(TensorId tensor) const override { return bench_.is_visible(tensor); }

 private:
  Refusal refusal(const Operator* root, std::string reason) const;
  /// Why a rewrite with that claim may not be made, if it may not.
  std::optional<std::string> objection_to(const Claim& claim) const;
  Verdict check(const Changes& changes, const Claim& claim) const;
  void record(OperatorId root, const Claim& claim, const Changes& changes, Verdict verdict);
  void revisit_around(const Operator& op);

  Workbench& bench_;
  const Model& original_;
  const Recipe& recipe_;
  const Context& context_;
  bool may_lower_;
  Step& step_;
  std::map<OperatorId, Refusal> declined_;
  /// Roots of rewrites that failed their check, which are not tried again.
  std::set<OperatorId> failed_;
  OperatorIds revisit_;
  bool touched_ = false;
};

}  // namespace passlens
