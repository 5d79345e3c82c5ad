#pragma once

#include "rewrite/transaction.h"

namespace passlens {

/// The operators that a rewrite touched, before and after, as two small graphs that can be run.
/// Their boundary slots are ordered: both take the same inputs, and their outputs correspond by position.
struct Region {
  std::shared_ptr<const Graph> before;
  std::shared_ptr<const Graph> after;
  /// Whether one side has an input that the other ignores and that is computed, so that a wider region may differ.
  bool can_widen = false;
};

/// Where only one side reads a tensor, its producers join the region until the sides meet. A narrow region stops
/// once the new side reads nothing that the old does not; a wide one goes on.
Region region_of(const Workbench& bench, const Changes& changes, bool wide);

}  // namespace passlens
