// MAX_POOL 5x5, 9x9 and 13x13 of one tensor   =>   three MAX_POOL 5x5, each of the one before
//
// This is the spatial pyramid of YOLO. The maximum over a large window is a maximum of those over smaller ones.
#include <array>

#include "passes/each_operator.h"
#include "passes/never_worse.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kMostReaders = 16;

/// A max pool whose window is centred on each cell.
std::optional<Pool> as_centred_pool(const Graph& graph, const Operator& op) {
  const auto pool = as_pool(graph, &op);
  if (!pool || pool->form != Pool::Form::Max || pool->window.stride != std::array{1, 1}) return std::nullopt;
  for (const std::size_t axis : {0U, 1U}) {
    const int kernel = pool->window.kernel[axis];
    if (kernel % 2 == 0 || pool->window.padding[axis] != Margin{kernel / 2, kernel / 2}) return std::nullopt;
  }
  return pool;
}

/// The window that is left to cover after `inner`, or nothing if that does not fit inside `outer`.
std::optional<Window> remainder_of(const Window& outer, const Window& inner) {
  Window rest = outer;
  for (const std::size_t axis : {0U, 1U}) {
    rest.kernel[axis] -= inner.kernel[axis] - 1;
    if (rest.kernel[axis] < 1) return std::nullopt;
    rest.padding[axis] = {rest.kernel[axis] / 2, rest.kernel[axis] / 2};
  }
  return rest;
}

std::int64_t area_of(const Window& window) {
  return std::int64_t{window.kernel[0]} * window.kernel[1];
}

void cascade(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto outer = as_centred_pool(graph, op);
  if (!outer || !is_pure(graph, op) || graph.uses(outer->input).size() > kMostReaders) return;

  Pool best = *outer;
  for (const Operator* sibling : graph.consumers(outer->input)) {
    const auto inner = graph.precedes(sibling->id, op.id) ? as_centred_pool(graph, *sibling) : std::nullopt;
    const auto rest = inner ? remainder_of(outer->window, inner->window) : std::nullopt;
    if (!inner || !rest || area_of(*rest) == 1 || area_of(*rest) >= area_of(best.window)) continue;
    const bool is_plain =
        inner->activation == Activation::None && same_encoding(graph[inner->input], graph[inner->output]);
    if (!rewriter.require(is_plain, op, "the smaller pool also changes its values")) continue;
    best.input = inner->output;
    best.window = *rest;
  }
  if (best.input == outer->input) return;
  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { edit.replace(op, operator_for(edit, best)); });
}

const Registration kPass({"cascade-max-pools", "Compute a wide max pool from a narrower one of the same tensor",
                          each_operator<cascade>});

}  // namespace
}  // namespace passlens::passes
