#pragma once

#include "rewrite/rewriter.h"

namespace passlens::passes {

/// Removes an operator that only passes `input` on. Declines if it also changes the shape or the encoding, applies an
/// activation, or takes a snapshot of a variable.
void bypass(Rewriter& rewriter, const Operator& op, TensorId input);

}  // namespace passlens::passes
