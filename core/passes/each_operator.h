#pragma once

#include <functional>

#include "rewrite/pass.h"

namespace passlens::passes {

/// Like Rewriter::for_each_operator(), but a long chain that collapses into one operator does so as a tree. Merged one
/// by one, it would copy an ever longer list of origins at each step.
void visit_operators(Rewriter& rewriter, const std::function<void(const Operator&)>& visit);

/// The body of a pass that looks at one operator at a time and keeps no state.
template <void (*Visit)(Rewriter&, const Operator&)>
void each_operator(Rewriter& rewriter) {
  visit_operators(rewriter, [&](const Operator& op) { Visit(rewriter, op); });
}

}  // namespace passlens::passes
