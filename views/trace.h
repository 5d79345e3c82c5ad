#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.h"
#include "views/cost.h"
#include "views/item.h"

namespace passlens::views {

enum class Flow : std::uint8_t { Upstream, Downstream };

/// The operators that write what an item reads, or that read what it writes.
std::vector<Item> neighbours_of(const Graph& graph, const Item& item, Flow flow);
/// The item, and every operator that it depends on or that depends on it.
std::vector<Item> trace(const Graph& graph, const Item& item, Flow flow);
/// A tensor itself, or an operator's results or its inputs other than weights.
TensorIds signals_of(const Graph& graph, const Item& item, Flow flow);

/// Of the parts of a graph that the target can run without a break, the one with the most work.
OperatorIds largest_supported_part(const Cost& cost, int subgraph);

}  // namespace passlens::views
