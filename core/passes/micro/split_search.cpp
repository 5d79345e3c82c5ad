#include "passes/micro/split_search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>
#include <utility>

#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "memory/planner.h"
#include "passes/micro/draft.h"

namespace passlens::passes {
namespace {

/// What doubling the MACs is worth, as a share of the ceiling.
constexpr std::array kMacPrices{0.3, 2.0, 10.0, 1e4};
constexpr std::int64_t kMostCoverWork = 40'000'000;
constexpr int kMostCeilings = 160;
constexpr int kMostMeasured = 8;
constexpr std::int64_t kFileBytesPerOperator = 190;

using Cover = std::vector<const SplitOption*>;

/// The cheapest options that bring every operator under the ceiling, if any do.
std::optional<Cover> cheapest_cover(const SplitOptions& found, std::int64_t ceiling, double bytes_per_mac) {
  constexpr double kImpossible = std::numeric_limits<double>::infinity();
  const int count = static_cast<int>(found.live.size());
  // Both are indexed by the number of operators that are dealt with.
  std::vector<double> cost(count + 1, kImpossible);
  Cover last_choice(count + 1);
  cost[0] = 0;
  auto option = found.options.begin();
  for (int position = 0; position < count; ++position) {
    if (found.live[position] <= ceiling) cost[position + 1] = cost[position];
    for (; option != found.options.end() && option->last == position; ++option) {
      const double total = cost[option->first] + static_cast<double>(option->cost.tail) +
                           bytes_per_mac * static_cast<double>(std::max<std::int64_t>(option->cost.macs, 0));
      if (option->cost.peak > ceiling || total >= cost[position + 1]) continue;
      cost[position + 1] = total;
      last_choice[position + 1] = &*option;
    }
  }
  if (cost[count] == kImpossible) return {};
  Cover cover;
  for (int done = count; done > 0; done = last_choice[done] != nullptr ? last_choice[done]->first : done - 1) {
    if (last_choice[done] != nullptr) cover.push_back(last_choice[done]);
  }
  std::reverse(cover.begin(), cover.end());
  return cover;
}

/// `whole` is the model unsplit, less its head.
Scheme scheme_of(const Cover& cover, const SplitOptions& found, const Outcome& whole) {
  Scheme scheme{.outcome = whole};
  auto next = found.live.begin();
  const auto pass_over = [&](auto end) {
    for (; next != end; ++next) scheme.ceiling = std::max(scheme.ceiling, *next);
  };
  for (const SplitOption* option : cover) {
    pass_over(found.live.begin() + option->first);
    next = found.live.begin() + option->last + 1;
    scheme.options.push_back(*option);
    scheme.ceiling = std::max(scheme.ceiling, option->cost.peak);
    scheme.outcome.arena += option->cost.tail;
    scheme.outcome.macs += option->cost.macs;
    scheme.outcome.file_bytes += kFileBytesPerOperator * option->cost.operators;
  }
  pass_over(found.live.end());
  scheme.outcome.arena += scheme.ceiling;
  return scheme;
}

/// A region whose input a split has just filled from one end empties it from that end last, and so runs the other way.
void settle_cuts(Scheme& scheme, const Goal& goal) {
  SplitPricer pricer(goal.aliasing.value_or(memory::Aliasing::None));
  bool backward = false;
  for (SplitOption& option : scheme.options) {
    if (option.split.region->values().front().is_contiguous) {
      option.split.backward = std::exchange(backward, !backward);
      pricer.balance(option.split, option.split.count(), option.live_after);
    }
    pricer.polish(option.split, option.live_after);
  }
}

}  // namespace

std::vector<Scheme> propose_schemes(const Model& model, const Goal& goal) {
  const SplitOptions found = find_split_options(model, goal);
  const Outcome whole{memory::micro_arena(model).tail, workload_of(model).macs, file_bytes_of(model)};
  std::vector<Scheme> schemes{scheme_of({}, found, whole)};
  if (found.options.empty()) return schemes;

  const auto top = static_cast<double>(schemes.front().ceiling);
  const auto bottom = static_cast<double>(std::max<std::int64_t>(found.floor, 1));
  const std::int64_t cover_work = std::ssize(kMacPrices) * (std::ssize(found.live) + std::ssize(found.options));
  const auto steps = static_cast<int>(std::clamp<std::int64_t>(kMostCoverWork / cover_work, 4, kMostCeilings));
  std::set<Cover> seen{{}};
  for (int step = 0; step < steps; ++step) {
    goal.progress.poll();
    // The steps are finest near the floor, where the choice is made.
    const double ceiling = bottom * std::pow(top / bottom, std::pow(static_cast<double>(step) / steps, 1.5));
    for (const double price : kMacPrices) {
      const double bytes_per_mac = price * ceiling / static_cast<double>(std::max<std::int64_t>(whole.macs, 1));
      const std::optional<Cover> cover = cheapest_cover(found, std::llround(ceiling), bytes_per_mac);
      if (cover && seen.insert(*cover).second) schemes.push_back(scheme_of(*cover, found, whole));
    }
  }
  std::stable_sort(schemes.begin(), schemes.end(),
                   [&](const Scheme& a, const Scheme& b) { return goal.prefers(a.outcome, b.outcome); });
  return schemes;
}

std::int64_t planned_arena(Model model, const Goal& goal) {
  const std::int64_t unplanned = memory::micro_arena(model).needed();
  if (!goal.aliasing) return unplanned;
  model.memory_plan = memory::plan_memory(model, *goal.aliasing, memory::kQuickRounds, goal.progress);
  return model.memory_plan ? std::min(unplanned, memory::micro_arena(model).needed()) : unplanned;
}

void measure_scheme(const Model& model, const Goal& goal, Scheme& scheme) {
  if (scheme.options.empty()) {
    scheme.outcome.arena = planned_arena(model, goal);
    return;
  }
  settle_cuts(scheme, goal);
  Draft draft(model);
  IndexConstants constants;
  for (const SplitOption& option : scheme.options) draft.apply(option.split, constants);
  const Model built = draft.finish();
  scheme.outcome = {planned_arena(built, goal), workload_of(built).macs, file_bytes_of(built)};
}

Scheme choose_scheme(const Model& model, const Goal& goal) {
  std::vector<Scheme> schemes = propose_schemes(model, goal);
  const auto whole = std::find_if(schemes.begin(), schemes.end(), [](const Scheme& s) { return s.options.empty(); });
  Scheme best = std::move(*whole);
  schemes.erase(whole);
  measure_scheme(model, goal, best);

  // Predictions are optimistic. Once one has missed, the next must promise to do better by some of that.
  Outcome missed;
  int measured = 0;
  for (Scheme& scheme : schemes) {
    if (!goal.prefers(scheme.outcome, best.outcome) || !goal.allows(scheme.outcome)) continue;
    if ((missed.arena > 0 && scheme.outcome.arena > missed.arena) ||
        (missed.file_bytes > 0 && scheme.outcome.file_bytes > missed.file_bytes)) {
      continue;
    }
    goal.progress.report("Planning the best splits", static_cast<double>(measured) / kMostMeasured);
    const Outcome predicted = scheme.outcome;
    measure_scheme(model, goal, scheme);
    if (goal.fits(predicted) && !goal.fits(scheme.outcome)) {
      missed.arena = predicted.arena - (scheme.outcome.arena - *goal.budget) * (1 + measured) / 4;
    }
    if (!goal.allows({0, 0, scheme.outcome.file_bytes})) missed.file_bytes = predicted.file_bytes * 99 / 100;
    if (goal.prefers(scheme.outcome, best.outcome)) best = std::move(scheme);
    if (++measured == kMostMeasured) break;
  }
  return best;
}

}  // namespace passlens::passes
