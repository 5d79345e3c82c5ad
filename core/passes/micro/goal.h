#pragma once

#include <cstdint>
#include <optional>

#include "memory/aliasing.h"
#include "rewrite/rewriter.h"

namespace passlens::passes {

/// What a version of a model costs, in all.
struct Outcome {
  std::int64_t arena = 0;
  std::int64_t macs = 0;
  std::int64_t file_bytes = 0;
};

/// What the micro passes aim at, and what they may use to get there.
struct Goal {
  bool splits_rows = true;
  bool splits_channels = true;
  /// Nothing if the runtime will lay out the arena itself.
  std::optional<memory::Aliasing> aliasing = memory::Aliasing::Rows;
  std::optional<std::int64_t> budget{};
  /// Of the model as loaded. Without a budget, each may grow by a tenth.
  std::int64_t original_macs = 0;
  std::int64_t original_file_bytes = 0;
  Progress progress{};

  bool fits(const Outcome& outcome) const { return budget && outcome.arena <= *budget; }
  bool allows(const Outcome& outcome) const;
  /// With a budget: the fewest MACs that fit, or else the smallest arena. Without: the smallest arena, where 1% less
  /// is worth 5% more MACs.
  bool prefers(const Outcome& one, const Outcome& other) const;
};

/// The goal of the run that the rewriter is part of.
Goal goal_of(const Rewriter& rewriter);

/// The size of the model's file; for one that is very large or cannot be written, of its weights.
std::int64_t file_bytes_of(const Model& model);

/// Whether the rewriter is on the main graph of a .tflite, the only graph that these passes change.
bool is_on_main_tflite_graph(const Rewriter& rewriter);

}  // namespace passlens::passes
