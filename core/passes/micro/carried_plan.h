#pragma once

#include <optional>

#include "rewrite/rewriter.h"

namespace passlens::passes {

/// The file's own offsets, for the tensors that are still there. Ids are stable, so they may well still be right.
std::optional<MemoryPlan> carried_over(const Rewriter& rewriter);

}  // namespace passlens::passes
