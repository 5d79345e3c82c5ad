#pragma once

#include <functional>
#include <vector>

#include "rewrite/rewriter.h"

namespace passlens::passes {

/// Rewriter::rewrite, but only if the estimate for the chosen Ethos-U improves: fewer operators on the CPU, or as many
/// and fewer cycles. With no target chosen it must gain on one series and lose on none. A refusal states the cost.
bool rewrite_if_it_pays(Rewriter& rewriter, const Operator& root, const Claim& claim,
                        const std::function<void(Edit&)>& body);
/// The same, but a rewrite that leaves the estimate as it is also goes ahead.
bool rewrite_unless_it_costs(Rewriter& rewriter, const Operator& root, const Claim& claim,
                             const std::function<void(Edit&)>& body);

using Body = std::function<void(Edit&)>;
/// Takes the cheapest of several ways to rewrite, if it pays by more than the estimator's own error is likely to be.
/// For rewrites that trade one kind of work for another.
bool rewrite_the_best_way(Rewriter& rewriter, const Operator& root, const Claim& claim, const std::vector<Body>& ways);

/// Whether Vela would leave the operator on the CPU: for the chosen Ethos-U, or else for some series.
bool falls_back(const Rewriter& rewriter, const Operator& op);

}  // namespace passlens::passes
