#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/progress.h"
#include "ir/model.h"
#include "memory/aliasing.h"

namespace passlens::memory {

/// Rounds of search for comparing candidates, and for the plan that is kept, which is then at least as good.
constexpr int kQuickRounds = 4;
constexpr int kThoroughRounds = 32;

/// A plan that leaves every tensor to the runtime.
MemoryPlan open_plan(const Model& model);

/// Why a model cannot be given a plan, if it cannot; the text reads on from "because".
std::optional<std::string> planning_objection(const Model& model);

/// Offsets for the main graph's tensors that make the head as small as the search can, with room for the reference
/// kernels' scratch. Nothing if there is an objection, or the graph is too large to search or to address.
std::optional<MemoryPlan> plan_memory(const Model& model, Aliasing aliasing, int rounds, const Progress& progress = {});

/// Positions of operators, both included, and a size that is good enough for them.
struct Stretch {
  int first = 0;
  int last = 0;
  std::int64_t enough = 0;
};

/// The head that a quick search finds for a stretch alone, which tells what keeps a plan above the live bytes.
std::int64_t head_for(const Graph& graph, Aliasing aliasing, const Stretch& stretch, const Progress& progress = {});

}  // namespace passlens::memory
