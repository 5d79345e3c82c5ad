#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/progress.h"
#include "ir/model.h"

namespace passlens::passes {

/// One way to run a model on TFLite Micro.
struct TradeoffPoint {
  /// The smallest arena that works on the host build; as a budget it gives about this point.
  std::int64_t arena_bytes = 0;
  /// Beyond those of the model that was given.
  std::int64_t extra_macs = 0;
};

/// What strips, channel groups and a memory plan can make of a model that has none of them yet, such as the step
/// before `widen-kernels`. From no extra work to the smallest arena: each point is smaller and dearer than the last.
/// Empty if the model is not a .tflite. It takes about a second, so call it off the GUI thread. Throws Cancelled.
std::vector<TradeoffPoint> memory_tradeoff(const Model& model, const Progress& progress = {});

/// Sentences on one line that say what keeps the arena at its size: head and tail, the peak and the tensors there,
/// and what might lower it. For a budget that was not met.
std::string explain_arena(const Model& model);

}  // namespace passlens::passes
