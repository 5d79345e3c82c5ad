#include "passes/micro/tradeoff.h"

#include <algorithm>
#include <utility>

#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "passes/micro/split_search.h"
#include "passes/micro/widening.h"

namespace passlens::passes {
namespace {

/// Each point that is measured must promise this much less than the one before.
constexpr double kStep = 0.92;

/// Sorts by MACs, and keeps what is smaller than everything before it.
template <typename Item, typename Key>
void keep_frontier(std::vector<Item>& items, Key key) {
  std::stable_sort(items.begin(), items.end(), [&](const Item& a, const Item& b) { return key(a) < key(b); });
  std::vector<Item> frontier;
  for (Item& item : items) {
    if (frontier.empty() || key(item).second < key(frontier.back()).second) frontier.push_back(std::move(item));
  }
  items = std::move(frontier);
}

}  // namespace

std::vector<TradeoffPoint> memory_tradeoff(const Model& model, const Progress& progress) {
  if (model.format != Format::Tflite || model.main().operator_count() == 0) return {};
  const std::int64_t macs = workload_of(model).macs;
  const Goal goal{.original_macs = macs, .progress = progress};
  if (model.is_compiled()) return {{memory::micro_arena(model).needed(), 0}};

  std::vector<TradeoffPoint> points;
  for (const std::vector<Widening>& widenings : widening_choices(model.main())) {
    const Model widened_model = with_widenings(model, widenings);
    SplitSearch search(widened_model, goal);
    std::vector<Scheme> schemes = search.proposals();
    keep_frontier(schemes, [](const Scheme& scheme) { return std::pair(scheme.outcome.macs, scheme.outcome.arena); });
    double next = static_cast<double>(schemes.front().outcome.arena);
    for (Scheme& scheme : schemes) {
      const auto predicted = static_cast<double>(scheme.outcome.arena);
      if (predicted > next && &scheme != &schemes.back()) continue;
      next = kStep * predicted;
      search.measure(scheme);
      points.push_back({scheme.outcome.arena, std::max<std::int64_t>(0, scheme.outcome.macs - macs)});
    }
  }
  keep_frontier(points, [](const TradeoffPoint& point) { return std::pair(point.extra_macs, point.arena_bytes); });
  return points;
}

}  // namespace passlens::passes
