#include "views/charts/memory_plots.h"

#include <algorithm>

#include "base/text.h"
#include "views/text.h"

namespace passlens::views {
namespace {

const Moment& moment_at(const Cost& cost, int subgraph, int moment) {
  return cost.graph(subgraph)->timeline.at(static_cast<std::size_t>(moment));
}

QString operator_at(const Cost& cost, int subgraph, int moment) {
  const Graph& graph = cost.model->graph(subgraph);
  const OperatorId id = moment_at(cost, subgraph, moment).op;
  return graph.has(id) ? shown(graph[id].label()) : "a removed operator";
}

void add_timeline(Plot& plot, const CostPointer& cost, int subgraph, const QString& name, Tone tone) {
  const GraphCost* graph = cost ? cost->graph(subgraph) : nullptr;
  Series& series = plot.series.emplace_back(Series{.shape = Series::Shape::Area, .tone = tone});
  if (graph == nullptr || graph->timeline.empty()) return;
  series.name = name + "peak " + shown(short_bytes(moment_at(*cost, subgraph, graph->peak()).bytes));
  for (const Moment& moment : graph->timeline) series.values.push_back(static_cast<double>(moment.bytes));
}

}  // namespace

Plot timeline_plot(const CostPointer& original, const CostPointer& current, int subgraph,
                   std::optional<std::int64_t> budget) {
  Plot plot{.in_bytes = true};
  if (!current) return plot;
  if (original != current) add_timeline(plot, original, subgraph, "Before: ", Tone::Muted);
  add_timeline(plot, current, subgraph, current->on_npu ? "SRAM: " : "Activations: ", Tone::Accent);
  if (budget && *budget > current->reserved_bytes) plot.limit = static_cast<double>(*budget - current->reserved_bytes);
  plot.placeholder = current->failure.empty() ? "There is no timeline for this graph." : sentence(current->failure);
  plot.describe = [current, subgraph](int moment) {
    return operator_at(*current, subgraph, moment) + '\n' +
           shown(short_bytes(moment_at(*current, subgraph, moment).bytes));
  };
  return plot;
}

Table resident_table(const Cost& cost, int subgraph, int moment, const std::vector<Resident>& residents) {
  const QString place = cost.graph(subgraph)->peak() == moment ? "Peak, at " : "At ";
  return {.columns = {{place + operator_at(cost, subgraph, moment)},
                      {shown(short_bytes(moment_at(cost, subgraph, moment).bytes)), 9, true}},
          .rows = static_cast<int>(residents.size()),
          .cell = [residents](int row, int column) {
            const Resident& resident = residents[static_cast<std::size_t>(row)];

            return shown(column == 0 ? resident.label : short_bytes(resident.bytes));
          }};
}

Plot tradeoff_plot(const std::vector<passes::TradeoffPoint>& points, std::int64_t macs,
                   std::optional<std::int64_t> budget) {
  Plot plot{.series = {{"Arena against extra MACs", Series::Shape::Curve}},
            .in_bytes = true,
            .placeholder = "There is nothing to trade."};
  if (points.empty()) return plot;
  const auto share = [macs](std::int64_t extra) {
    return '+' +
           QString::number(100.0 * static_cast<double>(extra) / static_cast<double>(std::max<std::int64_t>(macs, 1)),
                           'f', 1) +
           '%';
  };
  const std::int64_t least = points.front().extra_macs;
  const std::int64_t most = points.back().extra_macs;
  for (const passes::TradeoffPoint& point : points) {
    plot.series.front().values.push_back(static_cast<double>(point.arena_bytes));
    plot.series.front().positions.push_back(
        most == least ? 0 : static_cast<double>(point.extra_macs - least) / static_cast<double>(most - least));
  }
  plot.labels = {{0, share(least)}};
  if (most > least) plot.labels.insert(plot.labels.end(), {{0.5, share((least + most) / 2)}, {1, share(most)}});
  if (budget) plot.limit = static_cast<double>(*budget);
  plot.describe = [points, share](int index) {
    const passes::TradeoffPoint& point = points[static_cast<std::size_t>(index)];
    return shown(short_bytes(point.arena_bytes)) + " for " + share(point.extra_macs) +
           " MACs\nClick to make it the budget";
  };
  return plot;
}

}  // namespace passlens::views
