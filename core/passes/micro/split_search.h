#pragma once

#include <vector>

#include "passes/micro/split_options.h"

namespace passlens::passes {

/// Splits of regions that do not overlap, in order.
struct Scheme {
  std::vector<SplitOption> options;
  Outcome outcome;
  /// The most live bytes that it leaves.
  std::int64_t ceiling = 0;
};

/// For each of many ceilings on live memory, the cheapest covers of the operators above it. Their outcomes are
/// predictions, and the goal's favourite comes first. One of them splits nothing.
std::vector<Scheme> propose_schemes(const Model& model, const Goal& goal);

/// Settles the scheme's cuts and directions, builds it, plans its memory, and replaces the prediction by what that gave.
void measure_scheme(const Model& model, const Goal& goal, Scheme& scheme);

/// The goal's favourite among the few proposals that are worth measuring.
Scheme choose_scheme(const Model& model, const Goal& goal);

/// The smallest arena that works for the model once the goal's planning is done.
std::int64_t planned_arena(Model model, const Goal& goal);

}  // namespace passlens::passes
