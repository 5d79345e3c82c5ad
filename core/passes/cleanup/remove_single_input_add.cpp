//   x + 0   =>   x

#include <array>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "passes/cleanup/bypass.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// A quantised ADD rescales both operands to the coarser scale, which can lose levels even when one is zero.
bool keeps_every_level(const Graph& graph, const Operator& add, TensorId signal, TensorId zero) {
  const std::optional<Tensor> levels = every_level(graph[signal]);
  if (!levels || graph[zero].quantization.is_per_channel()) return false;
  const Tensor addend = first_element(unpacked(graph, zero));
  const auto operands = add.input() == signal ? std::array{&*levels, &addend} : std::array{&addend, &*levels};
  return eval::difference(*levels, eval::evaluate(graph, add, operands).at(0)).identical;
}

void visit(Rewriter& rewriter, const Operator& op) {
  using namespace pattern;
  static const Pattern kAddZero = (any("x") + constant(0.0F).as("zero")).activated();
  const Graph& graph = rewriter.graph();
  const auto found = match(graph, op, kAddZero);
  if (!found) return;
  const TensorId x = (*found)["x"];
  const bool could_round =
      graph[x].is_quantized() && same_form(graph[x], graph[op.output()]) && fused_activation(op) == Activation::None;
  if (could_round && !keeps_every_level(graph, op, x, (*found)["zero"])) {
    rewriter.decline(op, "its rescaling rounds some values");
    return;
  }
  bypass(rewriter, op, x);
}

const Registration kPass({"remove-single-input-add", "Remove an addition of zero", each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
