#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/views/layers.h"

namespace passlens::passes {

/// Limits on stored numbers.
struct Interval {
  double low = 0;
  double high = 0;
  bool is_point() const { return low == high; }
};
using Intervals = std::vector<Interval>;

/// Whether a layer has constant weights and bias of a modest size, and computes wholly in floats or in integers.
bool has_plain_weights(const Graph& graph, const Convolution& layer);
/// The numbers that such a layer multiplies by: floats, or stored integers less their zero point.
std::vector<float> weight_numbers(const Graph& graph, const Convolution& layer);
/// Whether some window of the layer reaches past its input.
bool may_pad(const Graph& graph, const Convolution& layer);

/// Limits on each channel of the last axis that hold for every input, however a runtime rounds its integers.
class ChannelBounds {
 public:
  /// Follows these operators, which are in the order of execution. Any other tensor may hold anything.
  ChannelBounds(const Graph& graph, std::span<const Operator* const> operators);

  Intervals of(TensorId id) const;

 private:
  std::optional<Intervals> after(const Operator& op);
  std::optional<Intervals> after_layer(const Operator& op, const Convolution& layer);
  std::optional<Intervals> after_other(const Operator& op) const;

  const Graph& graph_;
  std::unordered_map<TensorId, Intervals> known_;
  std::int64_t weights_read_ = 0;
};

}  // namespace passlens::passes
