#pragma once

#include <functional>

#include "rewrite/rewriter.h"

// What keeps the default pipeline from harming a model on some runtime.
namespace passlens::passes {

/// Rewriter::rewrite, but declined if TFLite Micro could no longer run the model or would need a larger arena, or if
/// Vela would leave more operators on the CPU. In a pipeline for an Ethos-U, its estimate decides instead.
bool rewrite_unless_worse(Rewriter& rewriter, const Operator& root, const Claim& claim,
                          const std::function<void(Edit&)>& body);

/// Whether an operand is a constant whose rearranged copy can take its place without adding an operator or much data.
bool is_cheap_to_rearrange(const Rewriter& rewriter, TensorId id);

}  // namespace passlens::passes
