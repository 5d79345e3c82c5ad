#pragma once

#include "base/progress.h"
#include "ir/graph.h"

namespace passlens::passes {

/// The graph's operators in an order with as low a peak of live bytes as a bounded search finds. Operators that touch
/// state keep their order among themselves, and those far from the peak stay where they are.
OperatorIds leanest_order(const Graph& graph, const Progress& progress = {});

}  // namespace passlens::passes
