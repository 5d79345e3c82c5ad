#include "passes/waste/channel_bounds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "ir/views/movement.h"
#include "passes/constants.h"
#include "rewrite/rewriter.h"

namespace passlens::passes {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::int64_t kMostWeights = std::int64_t{1} << 23;
constexpr std::int64_t kMostWeightsInAll = std::int64_t{1} << 27;
constexpr int kMostChannels = 1 << 16;

Interval whole_range(const Tensor& tensor) {
  if (!is_integer(tensor.type)) return {-kInfinity, kInfinity};
  const IntegerRange range = range_of(tensor.type);
  return {static_cast<double>(range.lowest), static_cast<double>(range.highest)};
}

Interval clamped(Interval value, Interval limits) {
  return {std::clamp(value.low, limits.low, limits.high), std::clamp(value.high, limits.low, limits.high)};
}

/// What an activation's real bounds come to in a tensor's stored numbers.
Interval stored_limits(const Tensor& tensor, Bounds bounds) {
  if (!tensor.is_quantized()) return clamped({bounds.low, bounds.high}, whole_range(tensor));
  const auto stored = [&](float real) {
    return static_cast<double>(tensor.quantization.zero_point()) + std::round(real / tensor.quantization.scale());
  };
  return clamped({stored(bounds.low), stored(bounds.high)}, whole_range(tensor));
}

/// Rounding twice moves a result by at most `slack` beyond rounding once, and a multiplier has only so many bits.
Interval rescaled(Interval sum, double scale, double slack, double zero_point, const Tensor& output) {
  const double low = sum.low * scale;
  const double high = sum.high * scale;
  const double largest = std::max({-sum.low, sum.high, -low, high});
  if (!(scale >= 0 && largest < std::numeric_limits<std::int32_t>::max() && std::max(-low, high) < 0x1p29)) {
    return whole_range(output);
  }
  const double precision = bits_of(output.type) > 8 ? 1e-4 : 1e-6;
  const auto error = [&](double value) { return value == 0 ? 0 : std::min(slack, 0.5) + precision * std::abs(value); };
  return clamped({zero_point + std::ceil(low - error(low) - 0.5), zero_point + std::floor(high + error(high) + 0.5)},
                 whole_range(output));
}

void accumulate(Interval& sum, float weight, Interval input) {
  if (weight == 0) return;
  sum.low += weight * (weight > 0 ? input.low : input.high);
  sum.high += weight * (weight > 0 ? input.high : input.low);
}

Intervals biases_of(const Graph& graph, const Convolution& layer) {
  Intervals sums(layer.output_channels);
  if (layer.bias == TensorId::None) return sums;
  const Tensor bias = unpacked(graph, layer.bias);
  const auto fill = [&](const auto& numbers) {
    for (std::size_t channel = 0; channel < sums.size(); ++channel) {
      sums[channel].low = sums[channel].high = static_cast<double>(numbers[channel % numbers.size()]);
    }
  };
  if (is_float(bias.type)) {
    fill(real_values(bias));
  } else {
    fill(stored_integers(bias));
  }
  return sums;
}

Intervals sums_of(const Graph& graph, const Convolution& layer, const Intervals& inputs) {
  Intervals sums = biases_of(graph, layer);
  const std::vector<float> weights = weight_numbers(graph, layer);
  const bool is_depthwise = layer.form == Convolution::Form::Depthwise;
  const std::size_t outputs_per_group = sums.size() / (is_depthwise ? inputs.size() : layer.groups);
  const std::size_t width = is_depthwise ? sums.size() : inputs.size() / layer.groups;
  for (std::size_t start = 0; start < weights.size(); start += width) {
    if (is_depthwise) {
      for (std::size_t i = 0; i < width; ++i) accumulate(sums[i], weights[start + i], inputs[i / outputs_per_group]);
    } else {
      const std::size_t output = start / (weights.size() / sums.size());
      const std::size_t first = output / outputs_per_group * width;
      for (std::size_t i = 0; i < width; ++i) accumulate(sums[output], weights[start + i], inputs[first + i]);
    }
  }
  return sums;
}

Intervals each(Intervals intervals, const std::function<Interval(Interval, std::size_t)>& change) {
  for (std::size_t channel = 0; channel < intervals.size(); ++channel) {
    intervals[channel] = change(intervals[channel], channel);
  }
  return intervals;
}

bool has_channels(const Tensor& tensor) {
  return tensor.shape.rank() > 0 && !tensor.shape.is_dynamic(-1) && tensor.shape[-1] > 0 &&
         tensor.shape[-1] <= kMostChannels && !tensor.quantization.is_per_channel() && tensor.quantization.scale() > 0;
}

}  // namespace

bool has_plain_weights(const Graph& graph, const Convolution& layer) {
  const bool has_bias = layer.bias != TensorId::None;
  if (!can_rearrange(graph, layer.weights) || (has_bias && !can_rearrange(graph, layer.bias))) return false;
  if (!has_channels(graph[layer.input]) || !has_channels(graph[layer.output])) return false;
  const Tensor& weights = graph[layer.weights];
  const std::int64_t biases = has_bias ? graph[layer.bias].shape.elements() : 1;
  return is_float(weights.type) == is_float(graph[layer.input].type) &&
         is_float(weights.type) == is_float(graph[layer.output].type) && weights.shape.elements() > 0 &&
         weights.shape.elements() <= kMostWeights && (biases == 1 || biases == layer.output_channels) &&
         layer.input_channels == graph[layer.input].shape[-1];
}

std::vector<float> weight_numbers(const Graph& graph, const Convolution& layer) {
  Tensor weights = unpacked(graph, layer.weights);
  if (!is_float(weights.type)) weights.quantization = Quantization::uniform(1, layer.weight_zero_point);
  return real_values(weights);
}

bool may_pad(const Graph& graph, const Convolution& layer) {
  if (layer.form == Convolution::Form::Dense) return false;
  if (layer.form == Convolution::Form::Transposed || layer.window.pads()) return true;
  const Shape& input = graph[layer.input].shape;
  return layer.window.mode == Window::Mode::Same && layer.window.kernel != std::array{1, 1} &&
         (input.is_dynamic(1) || input.is_dynamic(2));
}

ChannelBounds::ChannelBounds(const Graph& graph, std::span<const Operator* const> operators) : graph_(graph) {
  for (const Operator* op : operators) {
    if (op->outputs.size() != 1 || op->input() == TensorId::None || !is_pure(graph, *op)) continue;
    if (!has_channels(graph[op->output()])) continue;
    if (auto bounds = after(*op)) known_[op->output()] = std::move(*bounds);
  }
}

Intervals ChannelBounds::of(TensorId id) const {
  const auto found = known_.find(id);
  return found != known_.end() ? found->second : Intervals(graph_[id].shape[-1], whole_range(graph_[id]));
}

std::optional<Intervals> ChannelBounds::after(const Operator& op) {
  const auto layer = as_convolution(graph_, &op);
  const auto results = layer ? after_layer(op, *layer) : after_other(op);
  const auto activation = bounds_of(fused_activation(op));
  if (!results || !activation) return std::nullopt;
  const Tensor& output = graph_[op.output()];
  const Interval limits = stored_limits(output, *activation);
  return each(*results, [&](Interval value, std::size_t) {
    return value.low <= value.high ? clamped(value, limits) : limits;  // not a number
  });
}

std::optional<Intervals> ChannelBounds::after_layer(const Operator& op, const Convolution& layer) {
  if (!has_plain_weights(graph_, layer)) return std::nullopt;
  weights_read_ += graph_[layer.weights].shape.elements();
  if (weights_read_ > kMostWeightsInAll) return std::nullopt;

  const bool pads = may_pad(graph_, layer);
  const Intervals inputs = each(of(layer.input), [&](Interval value, std::size_t) {
    value = {value.low - layer.input_zero_point, value.high - layer.input_zero_point};
    return pads ? Interval{std::min(value.low, 0.0), std::max(value.high, 0.0)} : value;
  });
  const Intervals sums = sums_of(graph_, layer, inputs);
  const Tensor& output = graph_[layer.output];
  if (family_of(op.kind) == Family::Tosa || is_float(output.type)) return sums;
  const double ratio = double{graph_[layer.input].quantization.scale()} / output.quantization.scale();
  return each(sums, [&](Interval sum, std::size_t channel) {
    const double scale = ratio * graph_[layer.weights].quantization.scale(channel);
    return rescaled(sum, scale, scale, static_cast<double>(output.quantization.zero_point()), output);
  });
}

std::optional<Intervals> ChannelBounds::after_other(const Operator& op) const {
  const Tensor& input = graph_[op.input()];
  const Tensor& output = graph_[op.output()];
  if (!has_channels(input) || input.shape[-1] != output.shape[-1]) return std::nullopt;
  if (const auto rescale = as_rescale(graph_, &op)) {
    return each(of(input.id), [&](Interval value, std::size_t channel) {
      constexpr int kSecondRoundingBit = 30;
      const double slack = std::ldexp(1.0, kSecondRoundingBit - rescale->shifts[channel % rescale->shifts.size()]);
      return rescaled({value.low - rescale->input_zero_point, value.high - rescale->input_zero_point},
                      rescale->scale(channel), slack, rescale->output_zero_point, output);
    });
  }
  if (!same_encoding(input, output)) return std::nullopt;
  if (const auto clamp = as_clamp(graph_, &op)) {
    const Interval limits = stored_limits(output, clamp->bounds);
    return each(of(input.id), [&](Interval value, std::size_t) { return clamped(value, limits); });
  }
  if (!known_.contains(input.id)) return std::nullopt;
  if (const auto padding = as_padding(graph_, &op)) {
    return each(of(input.id), [&](Interval value, std::size_t) {
      return Interval{std::min(value.low, padding->fill), std::max(value.high, padding->fill)};
    });
  }
  if (const auto mean = as_reduction(graph_, &op)) {
    if (mean->form != Reduction::Form::Mean || mean->axes.empty() || mean->axes.back() == input.shape.rank() - 1) {
      return std::nullopt;
    }
    // An integer mean is a sum times an inexact reciprocal, which is safe only for a sum of zeros.
    return each(of(input.id), [&](Interval value, std::size_t) {
      const bool is_zero = value.is_point() && value.low == static_cast<double>(input.quantization.zero_point());
      return is_zero || is_float(input.type) ? value : whole_range(output);
    });
  }
  const auto pool = as_pool(graph_, &op);
  const bool stays_within = pool && pool->form != Pool::Form::L2 && !pool->counts_padding &&
                            pool->input_zero_point == pool->output_zero_point;
  if (stays_within || as_reshape(graph_, &op) || op.kind == Kind::ResizeNearestNeighbor) return of(input.id);
  return std::nullopt;
}

}  // namespace passlens::passes
