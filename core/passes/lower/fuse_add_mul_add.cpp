//   s = a + b;  y = RELU(s * m + c)   =>   y, s = ADD_MUL_ADD(a, b, m, c)
//
// The boundary is ordered: inputs a, b, m, c; outputs y and, if others need it, s.

#include <optional>
#include <vector>
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

bool is_channel_vector(const Shape& constant, const Shape& result) {
  return constant.rank() > 0 && result.rank() > 0 && constant[-1] == result[-1] && constant.elements() == constant[-1];
}

/// The clamp that alone reads the result, if it can be an option.
std::optional<Activation> activation_after(const Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto clamp = as_clamp(graph, rewriter.sole_reader(op.output()));
  if (!clamp || fused_activation(op) != Activation::None || !same_encoding(graph[clamp->input], graph[clamp->output])) {
    return std::nullopt;
  }
  for (const Activation activation : {Activation::Relu, Activation::Relu6}) {
    if (bounds_of(activation) == clamp->bounds) return activation;
  }
  return std::nullopt;
}

bool require_fit(Rewriter& rewriter, const Operator& op, const pattern::Match& found) {
  const Graph& graph = rewriter.graph();
  const Tensor& result = graph[op.output()];
  const bool is_supported = result.type == DataType::Float32 || (result.is_quantized() && bits_of(result.type) == 8);
  const Activation activation = fused_activation(op);
  return rewriter.require(is_supported, op, "it is neither float32 nor 8-bit") &&
         rewriter.require(graph[found["a"]].shape == result.shape && graph[found["b"]].shape == result.shape, op,
                          "the first sum broadcasts") &&
         rewriter.require(is_channel_vector(graph[found["m"]].shape, result.shape) &&
                              is_channel_vector(graph[found["c"]].shape, result.shape),
                          op, "the constants are not vectors along the last axis") &&
         rewriter.require(fused_activation(*found.op("sum")) == Activation::None &&
                              fused_activation(*found.op("product")) == Activation::None,
                          op, "an activation lies between the operators") &&
         rewriter.require(
             activation == Activation::None || activation == Activation::Relu || activation == Activation::Relu6, op,
             "its activation is neither RELU nor RELU6") &&
         rewriter.require(is_pure(graph, *found.op("sum")), op, "the first sum reads a variable") &&
         rewriter.require_private(found["product"], op);
}

void visit(Rewriter& rewriter, const Operator& op) {
  using namespace pattern;
  static const Pattern kSum = (any("a") + any("b")).activated().as("sum");
  static const Pattern kWhole = ((kSum * constant("m")).activated().as("product") + constant("c")).activated();
  const Graph& graph = rewriter.graph();
  const auto match_or_not = match(graph, op, kWhole);
  if (!match_or_not || !require_fit(rewriter, op, *match_or_not)) return;
  const Match& found = *match_or_not;

  const auto activation = activation_after(rewriter, op);
  const Operator* clamp = activation ? rewriter.sole_reader(op.output()) : nullptr;
  Operator fused{.kind = Kind::AddMulAdd,
                 .inputs = {found["a"], found["b"], found["m"], found["c"]},
                 .outputs = {clamp ? clamp->output() : op.output()},
                 .attributes = {{"fused_activation_function", symbol_of(activation.value_or(fused_activation(op)))}}};
  if (!rewriter.is_private(found["sum"], *found.op("product"))) fused.outputs.push_back(found["sum"]);
  if (graph[op.output()].is_quantized()) {
    const Quantization& sum = graph[found["sum"]].quantization;
    const Quantization& product = graph[found["product"]].quantization;
    fused.attributes.set({"inner_scales", std::vector<double>{sum.scale(), product.scale()}});
    fused.attributes.set({"inner_zero_points", std::vector<std::int64_t>{sum.zero_point(), product.zero_point()}});
  }
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    const Operator& first = *found.op("sum");
    edit.remove(*found.op("product"));
    edit.remove(op);
    if (clamp) edit.remove(*clamp);
    edit.replace(first, std::move(fused));
  });
}

const Registration kPass({"fuse-add-mul-add",
                          "Fuse a sum, a channel factor, a channel addend and an activation into one operator",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
