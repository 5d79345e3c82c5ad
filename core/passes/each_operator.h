#pragma once

#include "rewrite/pass.h"

namespace passlens::passes {

/// The body of a pass that looks at one operator at a time and keeps no state.
template <void (*Visit)(Rewriter&, const Operator&)>
void each_operator(Rewriter& rewriter) {
  rewriter.for_each_operator([&](const Operator& op) { Visit(rewriter, op); });
}

}  // namespace passlens::passes
