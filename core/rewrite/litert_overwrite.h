#pragma once

#include <optional>
#include <string>

#include "rewrite/transaction.h"

namespace passlens {

/// Why LiteRT would miscompute the graph around an edit, unless it did so in the `original` too.
///
/// Its planner lets a reshape share its input's buffer, and lets arithmetic overwrite an input that has no other
/// reader. Of the tensors in one buffer it counts the readers of the first and the last only. So in
/// `x = a + b; y = RESHAPE(x); z = y * c`, z overwrites x even if x is read later (seen on LiteRT 2.4.1).
std::optional<std::string> find_litert_overwrite(const Graph& graph, const Changes& changes, const Graph& original);

}  // namespace passlens
