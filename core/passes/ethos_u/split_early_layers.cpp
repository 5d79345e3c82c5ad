// x -> CONV -> ... -> y   becomes   strips of x, each through its own copy of the layers, and a CONCATENATION
//
// Vela's cascades stop at a branch. Strips go through branches, at the cost of computing their overlap twice.

#include <algorithm>

#include "npu/estimate.h"
#include "passes/micro/split.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kMostRegions = 4;
constexpr int kLongestRegion = 48;
constexpr int kLargestGraph = 1500;

struct Outcome {
  int cpu_operators = 0;
  /// Bytes over the budget.
  std::int64_t excess = 0;
  std::int64_t cycles = 0;

  auto operator<=>(const Outcome&) const = default;
};

Outcome outcome_of(const Rewriter& rewriter) {
  const npu::Estimate estimate = npu::estimate(rewriter.graph(), *rewriter.context().npu);
  return {estimate.cpu_operators, std::max<std::int64_t>(estimate.sram_bytes - *rewriter.context().budget, 0),
          estimate.cycles};
}

/// Whether only the operator's result is live after it.
std::vector<bool> find_narrows(const Graph& graph, const std::vector<const Operator*>& order) {
  std::vector<bool> narrows;
  std::int64_t pending_uses = 0;
  for (const Operator* op : order) {
    pending_uses -= std::ranges::count_if(op->inputs, [&](TensorId input) { return graph.producer(input) != nullptr; });
    narrows.push_back(pending_uses == 0 && op->outputs.size() == 1);
    for (const TensorId output : op->outputs) pending_uses += graph.has(output) ? std::ssize(graph.uses(output)) : 0;
  }
  return narrows;
}

/// Regions around the peak that start and end where the graph is one tensor wide.
std::vector<std::pair<const Operator*, const Operator*>> regions_around_peak(const Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const npu::GraphEstimate estimate = npu::estimate(graph, *rewriter.context().npu).graphs.front();
  if (estimate.peak < 0) return {};
  const std::vector<const Operator*> order = graph.operators();
  const std::vector<bool> narrows = find_narrows(graph, order);
  const auto peak =
      static_cast<int>(std::ranges::find(order, estimate.timeline[estimate.peak].op, &Operator::id) - order.begin());
  constexpr std::size_t kMostStarts = 3;
  Ints starts;
  for (int first = std::min(peak, graph.operator_count() - 1); first >= std::max(peak - kLongestRegion, 0); --first) {
    if (first == 0 || (narrows[first - 1] && starts.size() < kMostStarts)) starts.push_back(first);
  }
  std::vector<std::pair<const Operator*, const Operator*>> regions;
  for (const int first : starts) {
    for (int last = peak; last < std::min(first + kLongestRegion, graph.operator_count()); ++last) {
      if (narrows[last] && last > first) regions.emplace_back(order[first], order[last]);
    }
  }
  return regions;
}

bool split_best_region(Rewriter& rewriter, const Outcome& now) {
  const auto body_of = [](const Split& split) {
    return [&split](Edit& edit) {
      IndexConstants constants;
      apply_split(edit, split, constants);
    };
  };
  Outcome best = now;
  std::optional<Split> chosen;
  for (const auto& [first, last] : regions_around_peak(rewriter)) {
    for (const int count : {2, 3, 4, 6, 8}) {
      const std::optional<Split> split = even_strips(rewriter.graph(), *first, *last, count);
      if (!split) continue;
      rewriter.try_out(last, body_of(*split), [&] {
        if (const Outcome outcome = outcome_of(rewriter); outcome.excess < now.excess && outcome < best) {
          best = outcome;
          chosen = split;
        }
      });
    }
  }
  return chosen && rewriter.rewrite(*chosen->region->stages().front().op, {}, body_of(*chosen));
}

void split_early_layers(Rewriter& rewriter) {
  const Context& context = rewriter.context();
  if (!context.budget || !context.npu || rewriter.format() != Format::Tflite ||
      rewriter.graph().operator_count() > kLargestGraph)
    return;
  for (int region = 0; region < kMostRegions; ++region) {
    const Outcome now = outcome_of(rewriter);
    if (now.excess == 0 || !split_best_region(rewriter, now)) return;
  }
}

const Registration kPass({"split-early-layers", "Compute the layers at the SRAM peak in strips, to meet a budget",
                          split_early_layers});

}  // namespace
}  // namespace passlens::passes
