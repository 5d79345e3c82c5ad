// 1 / sqrt(x)   =>   RSQRT;    (a - b) * (a - b)   =>   SQUARED_DIFFERENCE;    sum(x) / count   =>   MEAN
#include <cmath>
#include <functional>

#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

using namespace pattern;

/// Whether a constant only scales or raises the operand, rather than widening it too.
bool keeps_shape(const Graph& graph, const Operator& root, TensorId operand) {
  return graph[operand].shape == graph[root.output()].shape;
}

void replace(Rewriter& rewriter, const Match& found, const std::function<Operator(Edit&)>& make) {
  if (!found.require_exclusive(rewriter)) return;
  const Operator& root = *found.operators().front();
  rewrite_unless_worse(rewriter, root, {Exactness::Rounding}, [&](Edit& edit) { edit.replace(root, make(edit)); });
}

bool averages(const Graph& graph, const Match& found, const Reduction& sum) {
  constexpr double kTolerance = 1e-6;
  const Shape& shape = graph[sum.input].shape;
  double count = 1;
  for (const int axis : sum.axes) count *= shape.is_dynamic(axis) ? 0 : shape[axis];
  const bool divides = found["count"] != TensorId::None;
  const std::vector<float> number = read_constant(graph, divides ? found["count"] : found["share"]);
  return number.size() == 1 && std::abs((divides ? count / number[0] : count * number[0]) - 1) < kTolerance;
}

void visit(Rewriter& rewriter, const Operator& root) {
  static const Pattern kRsqrt = constant(1.0F, 0) / op({Kind::Sqrt}, {any("x")});
  static const Pattern kDifference = (any("a") - any("b")).as("d");
  static const Pattern kSquared = either({kDifference * any("d"), op({Kind::Square}, {kDifference}),
                                          arithmetic(Arithmetic::Form::Pow, kDifference, constant(2.0F, 0))});
  static const Pattern kSum = reduction(Reduction::Form::Sum, any("x")).as("sum");
  static const Pattern kMean = either({kSum / constant("count"), kSum * constant("share")});
  const Graph& graph = rewriter.graph();
  if (family_of(root.kind) != Family::Tflite || info_of(root.kind).category != Category::Arithmetic) return;
  if (root.outputs.size() != 1 || graph[root.output()].type != DataType::Float32) return;

  if (const auto found = match(graph, root, kRsqrt); found && keeps_shape(graph, root, (*found)["x"])) {
    replace(rewriter, *found, [&](Edit&) { return Operator{.kind = Kind::Rsqrt, .inputs = {(*found)["x"]}}; });
  } else if (const auto squared = match(graph, root, kSquared); squared && keeps_shape(graph, root, (*squared)["d"])) {
    replace(rewriter, *squared, [&](Edit& edit) {
      constexpr int kHighestRank = 4;
      if (graph[root.output()].shape.rank() > kHighestRank)
        edit.decline("runtimes broadcast it over at most four axes");
      return Operator{.kind = Kind::SquaredDifference, .inputs = {(*squared)["a"], (*squared)["b"]}};
    });
  } else if (const auto mean = match(graph, root, kMean); mean && keeps_shape(graph, root, (*mean)["sum"])) {
    const auto sum = as_reduction(graph, mean->op("sum"));
    if (!sum || !averages(graph, *mean, *sum)) return;
    replace(rewriter, *mean, [&](Edit& edit) {
      return operator_for(
          edit, Reduction{Reduction::Form::Mean, sum->input, root.output(), sum->axes, sum->keeps_dimensions});
    });
  }
}

const Registration kPass({"recover-normalization-steps", "Put a MEAN, SQUARED_DIFFERENCE or RSQRT back together",
                          each_operator<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
