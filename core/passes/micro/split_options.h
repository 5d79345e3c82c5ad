#pragma once

#include <cstdint>
#include <vector>

#include "passes/micro/goal.h"
#include "passes/micro/split_cost.h"

namespace passlens::passes {

/// One way to split one region, priced.
struct SplitOption {
  Split split;
  SplitCost cost;
  /// Positions of the region's first and last operators.
  int first = 0;
  int last = 0;
  std::int64_t live_after = 0;
};

/// The ways to lower the memory of a model's main graph, which must outlive this.
struct SplitOptions {
  /// Live bytes at each operator if it is left whole.
  std::vector<std::int64_t> live;
  /// No choice of splits gets below this.
  std::int64_t floor = 0;
  /// In order of their last operator.
  std::vector<SplitOption> options;
};

/// Prices the regions that reach above the floor, the highest first, until a cap on the work is met.
SplitOptions find_split_options(const Model& model, const Goal& goal);

}  // namespace passlens::passes
