#include "passes/ethos_u/pricing.h"

#include <algorithm>

#include "base/text.h"
#include "npu/estimate.h"

namespace passlens::passes {
namespace {

/// Each price is an estimate of the whole graph, since prefetching and SRAM tie operators together.
constexpr int kLargestPriced = 4000;

struct Price {
  int cpu_operators = 0;
  std::int64_t cycles = 0;
  std::int64_t sram_bytes = 0;
};

std::span<const npu::Target> targets_for(const Context& context) {
  static const std::vector<npu::Target> kOneOfEachSeries{npu::make_target({.name = "ethos-u55-128"}),
                                                         npu::make_target({.name = "ethos-u65-256"}),
                                                         npu::make_target({.name = "ethos-u85-256"})};
  return context.npu ? std::span(context.npu.get(), 1) : kOneOfEachSeries;
}

std::vector<Price> prices_of(const Rewriter& rewriter) {
  std::vector<Price> prices;
  for (const npu::Target& target : targets_for(rewriter.context())) {
    const npu::Estimate estimate = npu::estimate(rewriter.graph(), target);
    prices.push_back({estimate.cpu_operators, estimate.cycles, estimate.sram_bytes});
  }
  return prices;
}

/// What the rewrite would cost on one target, if anything.
std::optional<std::string> loss(const Price& before, const Price& after, const Context& context) {
  if (after.cpu_operators > before.cpu_operators)
    return "leave " + counted(after.cpu_operators - before.cpu_operators, "more operator") + " on the CPU";
  if (after.cpu_operators < before.cpu_operators) return std::nullopt;
  if (after.cycles > before.cycles) {
    const auto extra = static_cast<double>(after.cycles - before.cycles);
    return fmt::format("cost {} more cycles ({:+.1f}%)", with_commas(after.cycles - before.cycles),
                       100 * extra / static_cast<double>(std::max<std::int64_t>(before.cycles, 1)));
  }
  // Speed is not worth SRAM that the user has said is short.
  const bool size_comes_first = context.npu && context.npu->optimise == npu::Optimise::Size;
  const bool over_budget = context.budget && after.sram_bytes > *context.budget;
  if (after.sram_bytes > before.sram_bytes && (size_comes_first || over_budget))
    return fmt::format("need {} more SRAM", short_bytes(after.sram_bytes - before.sram_bytes));
  return std::nullopt;
}

std::pair<int, std::int64_t> total_of(const std::vector<Price>& prices) {
  std::pair<int, std::int64_t> total;
  for (const Price& price : prices) total = {total.first + price.cpu_operators, total.second + price.cycles};
  return total;
}

/// `least_gain` is the share of the cycles that must be saved on some target; if negative, none need be.
bool rewrite_at_a_price(Rewriter& rewriter, const Operator& root, const Claim& claim, const std::vector<Body>& ways,
                        double least_gain) {
  if (ways.empty() || !rewriter.require(rewriter.graph().operator_count() <= kLargestPriced, root,
                                        "the graph is too large to price each rewrite"))
    return false;
  const Body* best = nullptr;
  std::vector<Price> after;
  for (const Body& way : ways) {
    rewriter.try_out(&root, way, [&] {
      std::vector<Price> prices = prices_of(rewriter);
      if (best != nullptr && total_of(prices) >= total_of(after)) return;
      best = &way;
      after = std::move(prices);
    });
  }
  // A body that has declined does so again, and this time its reason is recorded.
  if (best == nullptr) return rewriter.rewrite(root, claim, ways.front());

  const std::vector<Price> before = prices_of(rewriter);
  bool gains = false;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (const auto cost = loss(before[i], after[i], rewriter.context())) {
      return rewriter.require(false, root,
                              fmt::format("on {} it would {}", targets_for(rewriter.context())[i].name(), *cost));
    }
    const auto saved = static_cast<double>(before[i].cycles - after[i].cycles);
    gains = gains || after[i].cpu_operators < before[i].cpu_operators ||
            saved > least_gain * static_cast<double>(before[i].cycles);
  }
  const std::int64_t saved = before.front().cycles - after.front().cycles;
  return rewriter.require(
             gains || least_gain < 0, root,
             saved == 0 ? "it would save no cycles" : fmt::format("it would save only {}", counted(saved, "cycle"))) &&
         rewriter.rewrite(root, claim, *best);
}

}  // namespace

bool rewrite_if_it_pays(Rewriter& rewriter, const Operator& root, const Claim& claim, const Body& body) {
  return rewrite_at_a_price(rewriter, root, claim, {body}, 0);
}

bool rewrite_unless_it_costs(Rewriter& rewriter, const Operator& root, const Claim& claim, const Body& body) {
  return rewrite_at_a_price(rewriter, root, claim, {body}, -1);
}

bool rewrite_the_best_way(Rewriter& rewriter, const Operator& root, const Claim& claim, const std::vector<Body>& ways) {
  constexpr double kLeastGain = 0.003;
  return rewrite_at_a_price(rewriter, root, claim, ways, kLeastGain);
}

bool falls_back(const Rewriter& rewriter, const Operator& op) {
  return std::ranges::any_of(targets_for(rewriter.context()), [&](const npu::Target& target) {
    return !npu::place(rewriter.graph(), op, target).on_npu();
  });
}

}  // namespace passlens::passes
