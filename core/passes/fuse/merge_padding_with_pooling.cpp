//   PAD -> MAX_POOL_2D       =>   MAX_POOL_2D, SAME or explicit, if the fill can never win
//   PAD -> AVERAGE_POOL_2D   =>   AVERAGE_POOL_2D that counts its padding

#include <limits>

#include "passes/each_operator.h"
#include "passes/fuse/padded_window.h"

namespace passlens::passes {
namespace {

bool is_lowest(const Tensor& tensor, double stored) {
  if (is_integer(tensor.type)) return stored <= static_cast<double>(range_of(tensor.type).lowest);
  return stored <= std::numeric_limits<float>::lowest();
}

/// Whether an operator's activation, or the operator as an activation, keeps its results at or above a real value.
bool never_falls_below(const Graph& graph, const Operator* op, double real) {
  if (!op) return false;
  if (const auto clamp = as_clamp(graph, op)) return real <= clamp->bounds.low;
  const auto bounds = bounds_of(fused_activation(*op));
  return bounds && can_fuse(op->kind, fused_activation(*op)) && real <= bounds->low;
}

bool every_window_touches_data(const Window& window) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const Margin& margin = window.padding[axis];
    if (margin.before >= window.kernel[axis] || margin.after >= window.kernel[axis]) return false;
  }
  return true;
}

void merge_into_maximum(Rewriter& rewriter, const Operator& op, Pool pool) {
  const auto merged = take_in_padding(rewriter, op, pool.input, pool.window);
  if (!merged) return;
  const Graph& graph = rewriter.graph();
  const Tensor& input = graph[merged->padding.input];
  const double fill = merged->padding.fill;
  const double real = input.is_quantized()
                          ? input.quantization.scale() * (fill - static_cast<double>(input.quantization.zero_point()))
                          : fill;
  const bool is_harmless = is_lowest(input, fill) || never_falls_below(graph, &op, real);
  const Operator* source = graph.producer(input.id);
  if (!rewriter.require(is_harmless || never_falls_below(graph, source, real), op,
                        "the PAD's fill could be the maximum at the border") ||
      !rewriter.require(every_window_touches_data(merged->window), op, "some windows hold only padding")) {
    return;
  }
  pool.input = input.id;
  pool.window = merged->window;
  rewriter.rewrite(op, {Exactness::Exact, merged->stage}, [&](Edit& edit) {
    if (!is_harmless) edit.rely_on(*source);
    edit.replace(op, operator_for(edit, pool));
  });
}

void visit(Rewriter& rewriter, const Operator& op) {
  const auto pool = as_pool(rewriter.graph(), &op);
  if (pool && pool->form == Pool::Form::Max) merge_into_maximum(rewriter, op, *pool);
  if (pool && pool->form == Pool::Form::Average) merge_padding_into_average(rewriter, op, *pool);
}

const Registration kPass({"merge-padding-with-pooling",
                          "Make padding an option of a pool, where the result is the same", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
