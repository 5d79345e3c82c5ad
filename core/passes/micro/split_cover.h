#pragma once

#include <cstdint>
#include <vector>

#include "passes/micro/split_options.h"

namespace passlens::passes {

/// Splits of regions that do not overlap, in order.
struct Scheme {
  std::vector<SplitOption> options;
  /// The index of each among those that were found.
  Ints choices;
  Outcome outcome;
  /// The most live bytes that it leaves.
  std::int64_t ceiling = 0;
};

/// For each of many ceilings on live memory, the cheapest covers of the operators above it. Their outcomes are
/// predictions, and the goal's favourite comes first. One of them splits nothing.
/// `whole` is the outcome of the model unsplit, less its head.
std::vector<Scheme> cover_schemes(const SplitOptions& found, const Outcome& whole, const Goal& goal);

}  // namespace passlens::passes
