#pragma once

#include <string>
#include <vector>

#include "rewrite/history.h"

namespace passlens {

/// A step as a file can hold it.
struct Export {
  Snapshot model;
  /// The whole model beside the original, inside its planned arena if it has one.
  Verdict verdict;
  /// What the user should know: what passes said, lowerings left out, operator types new to the model.
  std::vector<std::string> messages;
};

/// The history up to a step, with passes replayed as needed so that it has no lowering rewrites.
History without_lowering(const History& history, int step, const Progress& progress = {});
/// The model at its end, compared with the original. Throws Error rather than return a model that computes something
/// else.
Export prepare_export(const History& history, int step, const Progress& progress = {});

}  // namespace passlens
