//   max(x, c * x)   =>   LEAKY_RELU(x) for c <= 1, or ABS(x) for c = -1

#include <array>
#include <cmath>

#include "eval/evaluator.h"
#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// MUL and LEAKY_RELU round in their own ways, which agree for some slopes only.
bool agrees_on_every_level(const Graph& graph, const pattern::Match& found, const Operator& replacement) {
  const std::optional<Tensor> levels = every_level(graph[found["x"]]);
  if (!levels) return false;
  const Operator& mul = *found.op("product");
  const Tensor slope = first_element(unpacked(graph, found["slope"]));
  const auto factors = mul.input() == found["x"] ? std::array{&*levels, &slope} : std::array{&slope, &*levels};
  const Tensor product = eval::evaluate(graph, mul, factors).at(0);
  const Tensor expected = eval::evaluate(graph, *found.operators().front(), std::array{&*levels, &product}).at(0);
  return eval::difference(expected, eval::evaluate(graph, replacement, std::array{&*levels}).at(0)).identical;
}

void visit(Rewriter& rewriter, const Operator& op) {
  using namespace pattern;
  static const Pattern kLeaky =
      arithmetic(Arithmetic::Form::Maximum, any("x"), (any("x") * constant("slope")).activated().as("product"));
  const Graph& graph = rewriter.graph();
  const auto found = match(graph, op, kLeaky);
  if (!found) return;
  const Tensor& x = graph[(*found)["x"]];
  const float slope = uniform_value(*stored_constant(graph, (*found)["slope"])).value_or(NAN);
  const bool is_tosa = rewriter.format() == Format::Tosa;
  const bool is_abs = slope == -1 && x.type != DataType::UInt8;
  if (!rewriter.require(std::isfinite(slope), op, "the factor is not one finite number") ||
      !rewriter.require(slope <= 1, op, "a factor above 1 scales the positive side") ||
      !rewriter.require(fused_activation(*found->op("product")) == Activation::None, op, "the product is clamped") ||
      !rewriter.require(x.type == DataType::Float32 || x.is_quantized(), op, "it is neither float32 nor quantised") ||
      !rewriter.require(same_form(x, graph[op.output()]) && same_form(x, graph[(*found)["product"]]), op,
                        "the shape or quantisation changes on the way") ||
      !rewriter.require(is_abs || !is_tosa, op, "TOSA has no leaky ReLU") || !found->require_exclusive(rewriter)) {
    return;
  }

  Operator replacement{.kind = is_tosa ? Kind::TosaAbs : Kind::Abs, .inputs = {x.id}, .outputs = op.outputs};
  if (!is_abs) {
    replacement.kind = Kind::LeakyRelu;
    replacement.attributes = {{"alpha", double{slope}}};
  }
  if (x.is_quantized() && !agrees_on_every_level(graph, *found, replacement)) {
    rewriter.decline(op, fmt::format("{} would round some values differently", replacement.type_name()));
    return;
  }
  rewriter.rewrite(op, {}, [&](Edit& edit) { edit.replace(op, replacement); });
}

const Registration kPass({"convert-mul-max-to-abs-or-lrelu", "Turn max(x, c * x) into LEAKY_RELU or ABS",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
