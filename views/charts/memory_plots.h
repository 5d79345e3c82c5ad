#pragma once

#include <optional>
#include <vector>

#include "passes/micro/tradeoff.h"
#include "views/charts/chart.h"
#include "views/cost.h"
#include "views/tables/table.h"

namespace passlens::views {

/// Memory while each operator runs, over that of the original. Either cost may be null.
Plot timeline_plot(const CostPointer& original, const CostPointer& current, int subgraph,
                   std::optional<std::int64_t> budget);
/// What is in memory at one moment of that timeline.
Table resident_table(const Cost& cost, int subgraph, int moment, const std::vector<Resident>& residents);
/// The arena against extra work, as a share of `macs`.
Plot tradeoff_plot(const std::vector<passes::TradeoffPoint>& points, std::int64_t macs,
                   std::optional<std::int64_t> budget);

}  // namespace passlens::views
