#pragma once

#include <cstdint>

#include "diagram/theme.h"
#include "views/cost.h"

namespace passlens::views {

enum class Colouring : std::uint8_t { Kind, Cycles, Memory, Placement, Macs, Weights };

/// Colours for one subgraph of both sides. Either cost may be null.
diagram::Overlay overlay_of(Colouring colouring, const Cost* before, const Cost* after, int subgraph);

}  // namespace passlens::views
