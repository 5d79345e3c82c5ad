// A chain of reshapes, transposes, slices and one-index gathers   =>   the shortest chain that moves elements alike
//
// Elements are traced through the chain, so it does not matter how it splits and joins axes on the way.
#include <algorithm>
#include <span>
#include <utility>

#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/route.h"

namespace passlens::passes {
namespace {

/// Every runtime transposes and slices tensors of this rank.
constexpr int kSafeRank = 4;

struct Saving {
  std::int64_t transposed_elements = 0;
  int operators = 0;
  auto operator<=>(const Saving&) const = default;
};

/// Runtimes copy such a slice element by element, which is slower than a transpose.
bool is_scattered(const std::optional<Slice>& slice) {
  return slice && (skips_elements(*slice) || (slice->size.back() == 1 && slice->size.size() > 1));
}

/// What a route saves over the operators that it makes needless, or nothing if it is worse in some way.
std::optional<Saving> saving_of(const Graph& graph, const Route& route, const Trace& traced,
                                std::span<const Movement> replaced) {
  Saving saving{.operators = static_cast<int>(replaced.size()) - route.operators()};
  const DataType type = graph[replaced.back().output].type;
  double time_saved = 0;
  int highest_rank = kSafeRank;
  auto read = traced.read.end() - std::ssize(replaced);
  for (const Movement& movement : replaced) {
    const Shape& shape = graph[movement.input].shape;
    if (!movement.only_reshapes()) highest_rank = std::max(highest_rank, shape.rank());
    if (!movement.order.empty()) {
      saving.transposed_elements += *read;
      time_saved += static_cast<double>(*read) * slowness_of(shape, movement.order, type);
    }
    ++read;
  }
  if (!route.order.empty()) {
    saving.transposed_elements -= product_of(traced.result);
    time_saved -= static_cast<double>(product_of(traced.result)) * slowness_of(route.runs, type);
  }
  const bool is_too_deep =
      std::ssize(route.order) > highest_rank || (route.slice && std::ssize(traced.source) > highest_rank);
  const bool scatters =
      is_scattered(route.slice) &&
      std::none_of(replaced.begin(), replaced.end(), [](const Movement& m) { return is_scattered(m.slice); });
  if (is_too_deep || scatters || saving.operators < 0 || saving.transposed_elements < 0 || time_saved < 0)
    return std::nullopt;
  return saving;
}

void shorten(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (!as_movement(graph, &op)) return;
  const std::vector<Movement> chain = movements_before(graph, op.output());
  const std::size_t needless = private_tail(rewriter, chain);

  Saving best;
  Route shortest;
  std::span<const Movement> bypassed;
  for (std::size_t length = 2; length <= chain.size(); ++length) {
    const auto part = std::span(chain).last(length);
    const Shape& source = graph[part.front().input].shape;
    const auto traced = trace(graph, part);
    const auto route = traced ? route_for(*traced, source) : std::nullopt;
    if (!traced || !route) continue;
    const auto saving = saving_of(graph, *route, *traced, part.last(std::min(length, needless)));
    if (!saving || *saving <= best) continue;
    best = *saving;
    shortest = *route;
    bypassed = part;
  }
  if (bypassed.empty()) {
    if (needless > 1) rewriter.decline(op, "no shorter chain moves the elements in the same way");
    return;
  }

  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) {
    for (const Movement& movement : bypassed.first(bypassed.size() - 1)) edit.rely_on(*movement.op);
    take_route(edit, shortest, bypassed.front().input, op);
  });
}

const Registration kPass({"shorten-data-movement",
                          "Replace a chain of reshapes, transposes and slices by the shortest that does the same",
                          each_operator<shorten>});

}  // namespace
}  // namespace passlens::passes
