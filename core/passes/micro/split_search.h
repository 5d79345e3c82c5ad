#pragma once

#include <cstdint>
#include <vector>

#include "passes/micro/split_cover.h"

namespace passlens::passes {

/// Finds the splits that suit a goal best. The model and the goal must outlive it.
class SplitSearch {
 public:
  SplitSearch(const Model& model, const Goal& goal);

  /// With predicted outcomes, the goal's favourite first. One of them splits nothing.
  std::vector<Scheme> proposals() const { return cover_schemes(found_, whole_, goal_); }
  /// Settles the scheme's cuts, builds it, plans its memory, and replaces the prediction by what that gave.
  /// Returns whether the prediction was too low, in which case later proposals allow for it.
  bool measure(Scheme& scheme);
  /// The goal's favourite among the few proposals that are worth measuring.
  Scheme choose();

 private:
  void try_near_misses(std::vector<Scheme> schemes, Scheme& best);
  void learn_from(const Scheme& scheme, const Graph& built, const std::vector<Range>& places, std::int64_t miss);

  const Model& model_;
  const Goal& goal_;
  SplitOptions found_;
  Outcome whole_;
};

}  // namespace passlens::passes
