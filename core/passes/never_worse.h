#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rewrite/rewriter.h"

// What keeps the default pipeline from harming a model on some runtime.
namespace passlens::passes {

/// Why a rewrite would make the model worse, if it would: TFLite Micro could no longer run it or would need a larger
/// arena, or Vela would leave more operators on the CPU. The default pipeline asks this of every rewrite.
std::optional<std::string> harm_of(Rewriter& rewriter, const Operator& root, const std::function<void(Edit&)>& body);

/// Rewriter::rewrite, but in a pipeline for one runtime declined if it would do harm there.
bool rewrite_unless_worse(Rewriter& rewriter, const Operator& root, const Claim& claim,
                          const std::function<void(Edit&)>& body);

/// Whether an operand is a constant whose rearranged copy can take its place without adding an operator or much data.
bool is_cheap_to_rearrange(const Rewriter& rewriter, TensorId id);

}  // namespace passlens::passes
