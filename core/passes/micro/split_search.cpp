#include "passes/micro/split_search.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "memory/planner.h"
#include "passes/micro/draft.h"

namespace passlens::passes {
namespace {

constexpr int kMostMeasured = 10;
constexpr int kBoldTries = 3;
/// A prediction within one part in this many is right.
constexpr int kTolerance = 100;
constexpr int kNearMiss = 10;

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

std::int64_t planned_arena(Model model, const Goal& goal) {
  const std::int64_t unplanned = memory::micro_arena(model).needed();
  if (!goal.aliasing) return unplanned;
  model.memory_plan = memory::plan_memory(model, *goal.aliasing, memory::kQuickRounds, goal.progress);
  return model.memory_plan ? std::min(unplanned, memory::micro_arena(model).needed()) : unplanned;
}

}  // namespace

SplitSearch::SplitSearch(const Model& model, const Goal& goal)
    : model_(model),
      goal_(goal),
      found_(find_split_options(model, goal)),
      whole_{memory::micro_arena(model).tail, workload_of(model).macs, file_bytes_of(model)} {}

/// Live bytes do not show that buffers may not fit side by side. A split that cannot be packed even alone takes the
/// blame, with the others of its region; if there is none, all share it.
void SplitSearch::learn_from(const Scheme& scheme, const Graph& built, const std::vector<Range>& places,
                             std::int64_t miss) {
  std::int64_t explained = 0;
  for (std::size_t index = 0; index < places.size(); ++index) {
    const SplitOption& tried = scheme.options[index];
    const std::int64_t head =
        memory::head_for(built, goal_.aliasing.value_or(memory::Aliasing::None),
                         {places[index].begin, places[index].end - 1, scheme.ceiling}, goal_.progress);
    if (head <= scheme.ceiling) continue;
    explained = std::max(explained, head - scheme.ceiling);
    for (SplitOption& option : found_.options) {
      if (option.split.region == tried.split.region) option.cost.peak += head - tried.cost.peak;
    }
  }
  if (2 * explained >= miss) return;
  for (const int choice : scheme.choices) found_.options[choice].cost.peak += miss / 2;
}

bool SplitSearch::measure(Scheme& scheme) {
  if (scheme.options.empty()) {
    scheme.outcome.arena = planned_arena(model_, goal_);
    return false;
  }
  settle_cuts(scheme, goal_);
  Draft draft(model_);
  IndexConstants constants;
  std::vector<Range> places;
  const auto growth = [&] { return draft.graph().operator_count() - model_.main().operator_count(); };
  for (const SplitOption& option : scheme.options) {
    const int begin = option.first + growth();
    draft.apply(option.split, constants);
    places.push_back({begin, option.last + 1 + growth()});
  }
  const Model built = draft.finish();
  const std::int64_t predicted = scheme.outcome.arena;
  scheme.outcome = {planned_arena(built, goal_), workload_of(built).macs, file_bytes_of(built)};
  const std::int64_t miss = scheme.outcome.arena - predicted;
  if (miss <= predicted / kTolerance) return false;
  learn_from(scheme, built.main(), places, miss);
  return true;
}

Scheme SplitSearch::choose() {
  std::vector<Scheme> schemes = proposals();
  Scheme best = *std::find_if(schemes.begin(), schemes.end(), [](const Scheme& s) { return s.options.empty(); });
  measure(best);
  // More operators are not worth a sliver of memory, unless a budget needs it.
  const std::int64_t worthwhile = best.outcome.arena - (goal_.budget ? 0 : best.outcome.arena / kTolerance);
  std::set<Ints> tried{{}};
  // How far earlier predictions fell short of a limit, which the next must leave to spare.
  Outcome margin;
  std::int64_t boldest = 0;
  const auto is_promising = [&](const Scheme& scheme) {
    const Outcome wary{scheme.outcome.arena + margin.arena, scheme.outcome.macs + margin.macs,
                       scheme.outcome.file_bytes + margin.file_bytes};
    return !tried.contains(scheme.choices) && scheme.outcome.arena >= boldest && goal_.allows(wary) &&
           goal_.fits(wary) == goal_.fits(scheme.outcome) && goal_.prefers(scheme.outcome, best.outcome);
  };
  for (int count = 0; count < kMostMeasured; ++count) {
    const auto next = std::find_if(schemes.begin(), schemes.end(), is_promising);
    if (next == schemes.end()) break;
    goal_.progress.report("Planning the best splits", static_cast<double>(count) / kMostMeasured);
    Scheme scheme = *next;
    const Outcome predicted = scheme.outcome;
    tried.insert(scheme.choices);
    if (measure(scheme)) schemes = proposals();
    const Outcome& got = scheme.outcome;
    if (goal_.fits(predicted) && !goal_.fits(got)) margin.arena = (got.arena - predicted.arena) * count / kMostMeasured;
    if (!goal_.allows(got)) margin = {0, got.macs - predicted.macs, got.file_bytes - predicted.file_bytes};
    if (got.arena <= worthwhile && goal_.prefers(got, best.outcome)) best = scheme;
    // If bold schemes keep missing, turn to modest ones, which pack more easily.
    if (count >= kBoldTries && !goal_.fits(predicted) && best.outcome.arena > predicted.arena)
      boldest = predicted.arena + (best.outcome.arena - predicted.arena) / 4;
  }
  if (goal_.fits(best.outcome)) try_near_misses(std::move(schemes), best);
  return best;
}

/// Settling the cuts can gain a little, so a cheaper scheme that is predicted just over the budget may yet fit.
void SplitSearch::try_near_misses(std::vector<Scheme> schemes, Scheme& best) {
  int tries = 0;
  for (Scheme& scheme : schemes) {
    const std::int64_t hoped = scheme.outcome.arena - kNearMiss * scheme.outcome.arena / kTolerance;
    if (goal_.fits(scheme.outcome) || !goal_.fits({hoped}) || scheme.outcome.macs >= best.outcome.macs) continue;
    measure(scheme);
    if (goal_.prefers(scheme.outcome, best.outcome)) best = std::move(scheme);
    if (++tries == kBoldTries) break;
  }
}

}  // namespace passlens::passes
