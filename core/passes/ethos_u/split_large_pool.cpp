// MAX_POOL_2D 13x13   becomes   MAX_POOL_2D 1x13 -> MAX_POOL_2D 13x1
//
// A maximum of maxima is the maximum, so a window splits into rows and columns, and a tall one into shorter ones.
// An average would be rounded twice.

#include <algorithm>

#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kTallestWindow = 256;
constexpr int kSmallWindow = 9;

void split(Edit& edit, const Pool& pool) {
  const Window& window = pool.window;
  Pool rest = pool;
  if (window.kernel[1] > 1) {
    rest.input = edit.emit(
        Pool{.input = pool.input,
             .window = {.kernel = {1, window.kernel[1]}, .stride = {1, window.stride[1]}, .mode = window.mode}});
    rest.window.kernel[1] = rest.window.stride[1] = 1;
  }
  while (rest.window.kernel[0] > kTallestWindow && window.mode == Window::Mode::Valid) {
    rest.input = edit.emit(Pool{.input = rest.input, .window = {.kernel = {kTallestWindow, 1}}});
    rest.window.kernel[0] -= kTallestWindow - 1;
  }
  edit.emit(rest);
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto pool = as_pool(graph, &op);
  if (!pool || !is_feature_map(graph[pool->input]) || pool->window.mode == Window::Mode::Explicit) return;
  const auto [height, width] = pool->window.kernel;
  if (height <= kTallestWindow && (std::min(height, width) == 1 || height * width <= kSmallWindow)) return;
  if (pool->form == Pool::Form::Max) {
    rewrite_the_best_way(rewriter, op, {}, {[&](Edit& edit) { split(edit, *pool); }});
  } else if (falls_back(rewriter, op)) {
    rewriter.decline(op, "an average taken in two steps would be rounded twice");
  }
}

const Registration kPass({"split-large-pool", "Take a large maximum by rows and then by columns",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
