#include "passes/fuse/affine.h"

#include <algorithm>
#include <cmath>

#include "ir/values.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

using Form = ConstantStep::Form;

/// Repeats the step's values over `channels`. A dense layer may flatten several runs of them into one row.
std::optional<std::vector<float>> channel_values(Rewriter& rewriter, const Operator& root, const ConstantStep& step,
                                                 int channels) {
  const Shape& shape = rewriter.graph()[step.constant].shape;
  const std::int64_t count = shape.elements();
  const bool is_per_channel = count == 1 || (count > 0 && shape[-1] == count && channels % count == 0);
  if (!require_foldable(rewriter, root, step) ||
      !rewriter.require(is_per_channel, root, "the constant varies along another axis than the channels")) {
    return std::nullopt;
  }
  const std::vector<float> values = step.values(rewriter.graph());
  std::vector<float> repeated(static_cast<std::size_t>(channels));
  for (std::size_t channel = 0; channel < repeated.size(); ++channel)
    repeated[channel] = values[channel % values.size()];
  return repeated;
}

bool require_constant_bias(Rewriter& rewriter, const Operator& root, const Convolution& layer) {
  return rewriter.require(layer.bias == TensorId::None || stored_constant(rewriter.graph(), layer.bias), root,
                          "the layer's bias is computed at run time");
}

TensorId add_floats(Edit& edit, std::string name, const Shape& shape, std::span<const float> values) {
  Tensor tensor = make_constant(DataType::Float32, shape, values);
  tensor.name = std::move(name);
  return edit.add(std::move(tensor));
}

}  // namespace

std::vector<float> ConstantStep::values(const Graph& graph) const {
  std::vector<float> result = pattern::read_constant(graph, constant);
  if (is_inverse) {
    for (float& value : result) value = form == Form::Scale ? 1 / value : -value;
  }
  return result;
}

std::optional<ConstantStep> as_constant_step(const Graph& graph, const Operator* op) {
  using namespace pattern;
  static const Pattern kInput = any("x");
  static const Pattern kConstant = constant("c");
  static const Pattern kStep =
      either({kInput * kConstant, kInput + kConstant, kInput / kConstant, kInput - kConstant}).activated();
  const auto view = as_arithmetic(graph, op);
  const auto found = view ? match(graph, *op, kStep) : std::nullopt;
  if (!found || stored_constant(graph, (*found)["x"])) return std::nullopt;
  const bool scales = view->form == Arithmetic::Form::Mul || view->form == Arithmetic::Form::Div;
  return ConstantStep{
      scales ? Form::Scale : Form::Shift, op, (*found)["x"], (*found)["c"], view->output, view->activation,
      !has_trait(op->kind, kCommutes)};
}

bool require_foldable(Rewriter& rewriter, const Operator& root, const ConstantStep& step) {
  const Tensor& input = rewriter.graph()[step.input];
  return rewriter.require(input.type == DataType::Float32, root,
                          "outside float32, merging would skip a rounding step or a saturation") &&
         rewriter.require(input.shape == rewriter.graph()[step.output].shape, root,
                          "the constant broadcasts the other operand to a larger shape") &&
         rewriter.require(is_pure(rewriter.graph(), *step.op), root, "it reads a variable");
}

bool require_finite(Rewriter& rewriter, const Operator& root, std::span<const float> values) {
  return rewriter.require(std::all_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); }),
                          root, "the merged constant would not be finite");
}

bool require_moderate(Rewriter& rewriter, const Operator& root, std::span<const float> addends) {
  const auto is_moderate = [](float addend) { return std::abs(addend) <= 256; };
  return rewriter.require(std::all_of(addends.begin(), addends.end(), is_moderate), root,
                          "moving an addend above 256 could cost precision");
}

std::vector<float> LayerAndStep::bias(const Graph& graph) const {
  std::vector<float> result =
      layer.bias == TensorId::None ? std::vector{0.0F} : pattern::read_constant(graph, layer.bias);
  result.resize(static_cast<std::size_t>(layer.output_channels), result.empty() ? 0 : result.front());
  return result;
}

bool LayerAndStep::require_editable_weights(Rewriter& rewriter, SizeGuard& size, const Operator& root) const {
  const Tensor& weights = rewriter.graph()[layer.weights];
  return rewriter.require(stored_constant(rewriter.graph(), layer.weights), root, "the weights are not constant") &&
         rewriter.require(weights.type == DataType::Float32, root, "the weights are quantised") &&
         size.require_room(root, weights.bytes(), size.freed_by(layer.weights, *op));
}

void LayerAndStep::merge(Rewriter& rewriter, const Operator& root, std::span<const float> weights,
                         std::span<const float> bias) const {
  if (!require_finite(rewriter, root, weights) || !require_finite(rewriter, root, bias)) return;
  const Graph& graph = rewriter.graph();
  rewriter.rewrite(root, {Exactness::Rounding}, [&](Edit& edit) {
    Convolution merged = layer;
    if (step.output == layer.input) {
      merged.input = step.input;
    } else {
      merged.output = step.output;
      merged.activation = step.activation;
    }
    const Tensor& old = graph[layer.weights];
    if (!weights.empty()) merged.weights = add_floats(edit, old.name, old.shape, weights);
    if (!bias.empty()) {
      std::string name = layer.bias == TensorId::None ? old.name + "_bias" : graph[layer.bias].name;
      merged.bias = add_floats(edit, std::move(name), {layer.output_channels}, bias);
    }
    edit.remove(*step.op);
    Operator replacement = operator_for(edit, merged, op);
    // Its output shape may be computed, for a batch of any size.
    if (op->kind == Kind::TransposeConv) replacement.inputs[0] = op->input(0);
    edit.replace(*op, std::move(replacement));
  });
}

std::optional<LayerAndStep> match_step_after_layer(Rewriter& rewriter, const Operator& op, Form form) {
  const Graph& graph = rewriter.graph();
  const auto step = as_constant_step(graph, &op);
  const Operator* producer = step && step->form == form ? graph.producer(step->input) : nullptr;
  const auto layer = as_convolution(graph, producer);
  if (!layer) return std::nullopt;
  auto values = channel_values(rewriter, op, *step, layer->output_channels);
  if (!values || !rewriter.require(layer->activation == Activation::None, op, "the layer's activation comes first") ||
      !rewriter.require(step->activation == Activation::None || can_fuse(producer->kind, step->activation), op,
                        "the layer does not take its activation") ||
      !require_constant_bias(rewriter, op, *layer) || !rewriter.require_private(step->input, op)) {
    return std::nullopt;
  }
  return LayerAndStep{producer, *layer, *step, std::move(*values)};
}

std::optional<LayerAndStep> match_step_before_layer(Rewriter& rewriter, const Operator& op, Form form) {
  const Graph& graph = rewriter.graph();
  const auto layer = as_convolution(graph, &op);
  const auto step = layer ? as_constant_step(graph, graph.producer(layer->input)) : std::nullopt;
  if (!step || step->form != form) return std::nullopt;
  auto values = channel_values(rewriter, op, *step, layer->input_channels);
  if (!values || !rewriter.require(step->activation == Activation::None, op, "an activation lies between the two") ||
      !require_constant_bias(rewriter, op, *layer) || !rewriter.require_private(layer->input, op)) {
    return std::nullopt;
  }
  return LayerAndStep{&op, *layer, *step, std::move(*values)};
}

void merge_layer_with_factor(Rewriter& rewriter, SizeGuard& size, const Operator& op) {
  const auto found = match_step_after_layer(rewriter, op, Form::Scale);
  if (!found || !found->require_editable_weights(rewriter, size, op)) return;
  const Convolution& layer = found->layer;
  std::vector<float> weights = pattern::read_constant(rewriter.graph(), layer.weights);
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] *= found->values[static_cast<std::size_t>(layer.output_channel_of(static_cast<std::int64_t>(i)))];
  }
  std::vector<float> bias = layer.bias == TensorId::None ? std::vector<float>() : found->bias(rewriter.graph());
  for (std::size_t channel = 0; channel < bias.size(); ++channel) bias[channel] *= found->values[channel];
  found->merge(rewriter, op, weights, bias);
}

}  // namespace passlens::passes
