#include "passes/micro/widening.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/rounding.h"
#include "ir/values.h"
#include "ir/workload.h"
#include "passes/micro/draft.h"

namespace passlens::passes {
namespace {

constexpr int kMostZeros = 2;

/// The fewest zeros around the kernel with which SAME starts each window where the PAD did.
std::optional<Margin> zeros_for(Window window, int axis, int input_size, int output_size, Margin padding) {
  const int stride = window.stride.at(axis);
  if (divide_up(input_size, stride) != output_size) return {};
  for (int zeros = 0; zeros <= kMostZeros; ++zeros, ++window.kernel.at(axis)) {
    for (int before = 0; before <= zeros; ++before) {
      if (window.same_margin(axis, input_size).before == padding.before + before * window.dilation.at(axis)) {
        return Margin{before, zeros - before};
      }
    }
  }
  return {};
}

/// A float zero times an infinity is not zero, so only integer kernels grow.
bool can_grow(const Graph& graph, const Convolution& layer) {
  const Tensor& weights = graph[layer.weights];
  return (layer.form == Convolution::Form::Plain || layer.form == Convolution::Form::Depthwise) &&
         layer.window.mode == Window::Mode::Valid && graph[layer.input].is_quantized() && weights.is_constant() &&
         weights.is_quantized() && !weights.sparsity && graph.uses(layer.weights).size() == 1;
}

std::optional<Widening> find_widening(const Graph& graph, const Operator& op) {
  const auto layer = as_convolution(graph, &op);
  if (!layer || !can_grow(graph, *layer)) return {};
  const Operator* pad = graph.producer(layer->input);
  const auto padding = as_padding(graph, pad);
  const auto margins = padding ? padding->spatial() : std::nullopt;
  if (!margins || graph.uses(padding->output).size() > 1 || graph.is_output(padding->output)) return {};
  const Tensor& input = graph[padding->input];
  if (!input.shape.is_static() || !same_encoding(input, graph[padding->output]) ||
      padding->fill != static_cast<double>(input.quantization.zero_point())) {
    return {};
  }

  Widening widening{graph.record(pad->id), graph.record(op.id)};
  std::int64_t cells = 1;
  for (int axis = 0; axis < 2; ++axis) {
    const auto zeros =
        zeros_for(layer->window, axis, input.shape[axis + 1], graph[layer->output].shape[axis + 1], margins->at(axis));
    if (!zeros) return {};
    widening.zeros.at(axis) = *zeros;
    cells *= layer->window.kernel.at(axis) + zeros->before + zeros->after;
  }
  const std::int64_t macs = macs_of(graph, op);
  widening.extra_macs = macs / layer->window.kernel[0] / layer->window.kernel[1] * cells - macs;
  widening.pad_bytes = input.bytes() + graph[padding->output].bytes();
  return widening;
}

}  // namespace

std::vector<std::vector<Widening>> widening_choices(const Graph& graph) {
  std::vector<Widening> all;
  for (const Operator* op : graph.operators()) {
    if (auto widening = find_widening(graph, *op)) all.push_back(std::move(*widening));
  }
  // A depthwise kernel grows for a MAC or two for each byte saved; a full one costs far more.
  const auto price = [](const Widening& w) {
    return static_cast<double>(w.extra_macs) / static_cast<double>(w.pad_bytes);
  };
  constexpr double kCheapMacsPerByte = 4;
  std::vector<Widening> cheap;
  std::copy_if(all.begin(), all.end(), std::back_inserter(cheap),
               [&](const Widening& w) { return price(w) <= kCheapMacsPerByte; });
  std::vector<std::vector<Widening>> choices(1);
  for (auto* choice : {&cheap, &all}) {
    if (choice->size() > choices.back().size()) choices.push_back(std::move(*choice));
  }
  return choices;
}

Operator widened(Builder& builder, const Widening& widening) {
  Operator op = *widening.layer;
  Tensor weights = builder.graph()[op.input(1)];
  for (int axis = 0; axis < 2; ++axis) {
    Ints indices(widening.zeros.at(axis).before, -1);
    for (int index = 0; index < weights.shape[axis + 1]; ++index) indices.push_back(index);
    indices.resize(indices.size() + widening.zeros.at(axis).after, -1);
    weights = gathered(weights, axis + 1, indices);
  }
  op.inputs[0] = widening.pad->input();
  op.inputs[1] = builder.add(std::move(weights));
  op.attributes.set({"padding", Symbol{"SAME"}});
  return op;
}

Model with_widenings(const Model& model, const std::vector<Widening>& widenings) {
  Draft draft(model);
  for (const Widening& widening : widenings) {
    draft.remove(*widening.pad);
    draft.remove(*widening.layer);
    draft.add(widened(draft, widening));
  }
  return draft.finish();
}

}  // namespace passlens::passes
