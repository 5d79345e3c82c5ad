#pragma once

#include <optional>
#include <string>

#include "ir/model.h"
#include "memory/arena_layout.h"

namespace passlens::memory {

/// Why running the model under its memory plan could give wrong results, if it could. Nothing if it has no plan.
/// It replays every write and read, and shares no code with the planner. arena_layout() gives each tensor's offset.
std::optional<std::string> find_plan_fault(const Model& model);

}  // namespace passlens::memory
