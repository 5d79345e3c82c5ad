#pragma once

#include <string>

#include "app/request.h"

namespace passlens::app {

/// Operators, work and the target's time and memory for two models, side by side.
std::string cost_table(const PassRequest& request, const Model& before, const Model& after);

}  // namespace passlens::app
