//   RELU -> MAX_POOL_2D                 =>   MAX_POOL_2D -> RELU
//   CONCATENATION(RELU(a), RELU(b))     =>   RELU(CONCATENATION(a, b))

#include <algorithm>

#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

/// Moves the clamps on the first `count` operands of `op` to its result.
void sink(Rewriter& rewriter, const Operator& op, std::size_t count) {
  const Graph& graph = rewriter.graph();
  const TensorIds operands(op.inputs.begin(), op.inputs.begin() + static_cast<std::ptrdiff_t>(count));
  const auto clamp_of = [&](TensorId id) { return as_clamp(graph, graph.producer(id)); };
  if (std::none_of(operands.begin(), operands.end(), clamp_of)) return;

  const auto first = clamp_of(operands.front());
  Operator moved = op;
  for (std::size_t i = 0; i < count; ++i) {
    const auto clamp = clamp_of(operands[i]);
    if (!rewriter.require(first && clamp && clamp->bounds == first->bounds, op, "its operands' activations differ") ||
        !rewriter.require(same_encoding(graph[clamp->input], graph[op.output()]) &&
                              same_encoding(graph[clamp->output], graph[op.output()]),
                          op, "the quantisation changes on the way") ||
        !rewriter.require_private(operands[i], op)) {
      return;
    }
    moved.inputs[i] = clamp->input;
  }
  if (!rewriter.require(fused_activation(op) == Activation::None, op, "it has an activation of its own")) return;

  const auto next = as_clamp(graph, rewriter.sole_reader(op.output()));
  const bool is_clamped_again = next && next->bounds == first->bounds;
  // Each move copies the clamp's origins, so the moves along one chain are limited.
  constexpr std::size_t kMostOrigins = 256;
  if (!rewriter.require(graph.producer(operands.front())->origins.size() < kMostOrigins, op,
                        "the activation has already moved past hundreds of operators")) {
    return;
  }

  rewriter.rewrite(op, {}, [&](Edit& edit) {
    if (is_clamped_again) {
      edit.update(*rewriter.sole_reader(op.output()));
      edit.update(std::move(moved));
      return;
    }
    Operator activation = *graph.producer(operands.front());
    moved.outputs = {edit.add_like(op.output(), graph[op.output()].shape, "_linear")};
    activation.inputs = moved.outputs;
    activation.outputs = op.outputs;
    edit.move_before(activation.id, graph.next(op.id));
    edit.update(std::move(moved));
    edit.update(std::move(activation));
  });
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (as_concatenation(graph, &op)) {
    sink(rewriter, op, op.inputs.size());
  } else if (const auto pool = as_pool(graph, &op); pool && pool->form == Pool::Form::Max) {
    sink(rewriter, op, 1);
  } else if (pool && as_clamp(graph, graph.producer(pool->input))) {
    rewriter.decline(op, "an average of clamped values is not the clamped average");
  }
}

const Registration kPass({"sink-relu", "Move a RELU below a max pool or a concatenation", each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
