#include "passes/micro/split_cover.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <set>

namespace passlens::passes {
namespace {

/// What doubling the MACs is worth, as a share of the ceiling.
constexpr std::array kMacPrices{0.3, 2.0, 10.0, 1e4};
constexpr std::int64_t kMostCoverWork = 40'000'000;
constexpr int kMostCeilings = 160;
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
    scheme.choices.push_back(static_cast<int>(option - found.options.data()));
    scheme.ceiling = std::max(scheme.ceiling, option->cost.peak);
    scheme.outcome.arena += option->cost.tail;
    scheme.outcome.macs += option->cost.macs;
    scheme.outcome.file_bytes += kFileBytesPerOperator * option->cost.operators;
  }
  pass_over(found.live.end());
  scheme.outcome.arena += scheme.ceiling;
  return scheme;
}

}  // namespace

std::vector<Scheme> cover_schemes(const SplitOptions& found, const Outcome& whole, const Goal& goal) {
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

}  // namespace passlens::passes
