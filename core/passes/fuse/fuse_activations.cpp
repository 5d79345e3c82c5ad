//   CONV_2D [-> RESHAPE] -> RELU   =>   CONV_2D with RELU [-> RESHAPE]
//   CLAMP -> CLAMP                 =>   CLAMP
//   a clamp wider than its type    =>   nothing

#include <algorithm>
#include <cmath>
#include <vector>

#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kMostReshapes = 4;

/// The one clamp that equals both in turn, if their ranges meet.
std::optional<Bounds> both(const Bounds& first, const Bounds& second) {
  const Bounds common{std::max(first.low, second.low), std::min(first.high, second.high)};
  return common.low <= common.high ? std::optional(common) : std::nullopt;
}

std::optional<Activation> activation_for(const std::optional<Bounds>& bounds) {
  for (const Activation activation : {Activation::Relu, Activation::Relu6, Activation::ReluN1To1}) {
    if (bounds == bounds_of(activation)) return activation;
  }
  return std::nullopt;
}

bool clamps_nothing(const Tensor& input, const Bounds& bounds) {
  if (!is_integer(input.type) || input.quantization.is_per_channel()) return false;
  const auto real = [&](std::int64_t stored) {
    return double{input.quantization.scale()} * static_cast<double>(stored - input.quantization.zero_point());
  };
  return bounds.low <= real(range_of(input.type).lowest) && bounds.high >= real(range_of(input.type).highest);
}

void merge_clamps(Rewriter& rewriter, const Operator& op, const Clamp& first, const Clamp& second) {
  const auto bounds = both(first.bounds, second.bounds);
  const bool is_expressible =
      rewriter.format() == Format::Tosa ? bounds.has_value() : activation_for(bounds).has_value();
  if (!rewriter.require(is_expressible, op, "no single activation equals the two") ||
      !rewriter.require(same_encoding(rewriter.graph()[first.input], rewriter.graph()[first.output]), op,
                        "the activation before it also requantises") ||
      !rewriter.require_private(first.output, op)) {
    return;
  }
  rewriter.rewrite(
      op, {}, [&](Edit& edit) { edit.replace(op, operator_for(edit, Clamp{first.input, second.output, *bounds})); });
}

/// The reshapes above the clamp, nearest first, and then the operator that computes the values; empty if none does.
std::vector<const Operator*> path_to_layer(const Graph& graph, TensorId tensor) {
  std::vector<const Operator*> path;
  while (const Operator* producer = graph.producer(tensor)) {
    path.push_back(producer);
    const auto reshape = as_reshape(graph, producer);
    if (!reshape || path.size() > kMostReshapes || !same_encoding(graph[reshape->input], graph[tensor])) return path;
    tensor = reshape->input;
  }
  return {};
}

void fuse_into_layer(Rewriter& rewriter, const Operator& op, const Clamp& clamp) {
  const std::vector<const Operator*> path = path_to_layer(rewriter.graph(), clamp.input);
  if (path.empty()) return;
  const Operator& layer = *path.back();
  const auto earlier = bounds_of(fused_activation(layer));
  const auto activation = activation_for(earlier ? both(*earlier, clamp.bounds) : std::nullopt);
  if (!can_fuse(layer.kind, Activation::Relu)) {
    rewriter.decline(op, fmt::format("{} takes no fused activation", layer.type_name()));
    return;
  }
  if (!activation || !can_fuse(layer.kind, *activation)) {
    rewriter.decline(op, fmt::format("no fused activation of {} gives the same result", layer.label()));
    return;
  }
  const Operator* reader = &op;
  for (const Operator* step : path) {
    if (!rewriter.is_private(step->output(), *reader)) {
      rewriter.decline(op, fmt::format("the result of {} is also needed without the activation", step->label()));
      return;
    }
    reader = step;
  }
  rewriter.rewrite(op, {}, [&](Edit& edit) {
    edit.remove(op);
    for (const Operator* step : path) {
      Operator changed = *step;
      if (step == path.front()) changed.outputs = {clamp.output};
      if (step == &layer) changed.attributes.set({"fused_activation_function", symbol_of(*activation)});
      edit.update(std::move(changed));
    }
  });
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto clamp = as_clamp(graph, &op);
  if (!clamp) return;
  const Tensor& input = graph[clamp->input];
  if (!rewriter.require(same_encoding(input, graph[clamp->output]), op, "it also requantises")) return;
  if (clamps_nothing(input, clamp->bounds)) {
    bypass(rewriter, op, clamp->input);
  } else if (const auto first = as_clamp(graph, graph.producer(clamp->input))) {
    merge_clamps(rewriter, op, *first, *clamp);
  } else if (rewriter.format() == Format::Tflite) {
    fuse_into_layer(rewriter, op, *clamp);
  }
}

const Registration kPass({"fuse-activations", "Make a RELU or clamp an option of the operator before it",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
