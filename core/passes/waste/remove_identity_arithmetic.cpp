// x + 0, x - 0, x * 1, x / 1, x ^ 1, a CAST to the same type, or any integer operator that keeps every level   =>   x
#include "eval/evaluator.h"
#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/waste/level_table.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// The operand that plain, unquantised arithmetic passes on as it is.
TensorId untouched_operand(const Graph& graph, const Operator& op) {
  using namespace pattern;
  static const Pattern kX = any("x");
  static const Pattern kZero = constant(0.0F, 0);
  static const Pattern kOne = constant(1.0F, 0);
  static const Pattern kIdentity =
      either({kX + kZero, kX - kZero, kX * kOne, kX / kOne, arithmetic(Arithmetic::Form::Pow, kX, kOne)});
  if (op.kind == Kind::Cast || op.kind == Kind::TosaCast) return op.input();
  const auto found = as_arithmetic(graph, &op) ? match(graph, op, kIdentity) : std::nullopt;
  return found ? (*found)["x"] : TensorId::None;
}

bool keeps_every_level(const Graph& graph, const Operator& op, TensorId input) {
  const auto levels = every_level(graph[input]);
  const auto results = levels ? apply_to_levels(graph, op, *levels) : std::nullopt;
  return results && eval::difference(*levels, *results).identical;
}

void remove_identity(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (op.outputs.size() != 1 || !has_trait(op.kind, kUnary | kBroadcasts) || !is_pure(graph, op)) return;
  const Tensor& result = graph[op.output()];
  const bool has_few_levels = is_integer(result.type) && bits_of(result.type) <= 16;
  const TensorId plain = untouched_operand(graph, op);
  const TensorId input = has_few_levels ? levelwise_input(graph, op) : plain;
  if (input == TensorId::None || (!has_few_levels && result.is_quantized())) return;

  if (!same_form(graph[input], result) || (has_few_levels && !keeps_every_level(graph, op, input))) {
    if (plain != TensorId::None && as_arithmetic(graph, &op)) rewriter.decline(op, "it also broadcasts or requantises");
    return;
  }
  // Adding zero turns a negative zero into a positive one.
  const bool may_drop_sign = is_float(result.type) && (op.kind == Kind::Add || op.kind == Kind::TosaAdd);
  rewrite_unless_worse(rewriter, op, {may_drop_sign ? Exactness::Rounding : Exactness::Exact}, [&](Edit& edit) {
    edit.remove(op);
    edit.forward(result.id, input);
  });
}

const Registration kPass({"remove-identity-arithmetic", "Remove arithmetic that changes no value",
                          each_operator<remove_identity>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
