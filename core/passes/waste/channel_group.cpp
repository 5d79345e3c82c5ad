#include "passes/waste/channel_group.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "ir/values.h"
#include "passes/constants.h"
#include "passes/never_worse.h"
#include "passes/permute/axis_orders.h"

namespace passlens::passes {
namespace {

bool has_channels(const Tensor& tensor, int channels) {
  return tensor.shape.rank() > 0 && !tensor.shape.is_dynamic(-1) && tensor.shape[-1] == channels;
}

/// Unlike weights, such a constant is small enough to copy if it is shared.
bool can_narrow_vector(const Rewriter& rewriter, TensorId id) {
  const Graph& graph = rewriter.graph();
  return id == TensorId::None || is_cheap_to_rearrange(rewriter, id) ||
         (graph[id].is_constant() && can_rearrange(graph, id) && graph[id].shape.rank() == 1);
}

bool can_narrow(const Rewriter& rewriter, const Convolution& layer) {
  return has_plain_weights(rewriter.graph(), layer) && is_cheap_to_rearrange(rewriter, layer.weights) &&
         can_narrow_vector(rewriter, layer.bias);
}

bool mixes_channels(const Convolution& layer) {
  return (layer.form == Convolution::Form::Plain || layer.form == Convolution::Form::Dense) && layer.groups == 1;
}

/// The positions of the inputs that have one entry for each channel.
std::vector<std::size_t> channel_operands(const Graph& graph, const Operator& op, int channels) {
  std::vector<std::size_t> positions;
  const bool any_may = has_trait(op.kind, kBroadcasts) || op.kind == Kind::TosaRescale;
  for (std::size_t index = 0; index < (any_may ? op.inputs.size() : 1); ++index) {
    if (has_channels(graph[op.inputs[index]], channels)) positions.push_back(index);
  }
  return positions;
}

bool keeps_channels_apart(const Rewriter& rewriter, const Operator& op, int channels) {
  const Graph& graph = rewriter.graph();
  if (op.outputs.size() != 1 || op.input() == TensorId::None || !has_channels(graph[op.output()], channels))
    return false;
  if (family_of(op.kind) == Family::Lowered || only_unpacks_a_constant(graph, op)) return false;
  if (has_trait(op.kind, kBroadcasts)) {
    return std::all_of(op.inputs.begin(), op.inputs.end(), [&](TensorId id) {
      const Shape& shape = graph[id].shape;
      if (!has_channels(graph[id], channels)) return shape.rank() == 0 || is_unit_axis(shape, -1);
      return stored_constant(graph, id) == nullptr || can_narrow_vector(rewriter, id);
    });
  }
  const Shape& input = graph[op.input()].shape;
  if (!has_channels(graph[op.input()], channels)) return false;
  if (const auto layer = as_convolution(graph, &op)) {
    return layer->form == Convolution::Form::Depthwise && can_narrow(rewriter, *layer);
  }
  if (const auto reduction = as_reduction(graph, &op)) {
    return !reduction->axes.empty() && reduction->axes.back() != input.rank() - 1;
  }
  if (const auto reshape = as_reshape(graph, &op)) return reshape->is_fixed && sizes_of(graph[op.output()].shape);
  if (op.kind == Kind::TosaRescale) return as_rescale(graph, &op).has_value();
  return has_trait(op.kind, kUnary) || as_pool(graph, &op) || as_padding(graph, &op) ||
         op.kind == Kind::ResizeBilinear || op.kind == Kind::ResizeNearestNeighbor;
}

class Gathering {
 public:
  explicit Gathering(const Rewriter& rewriter) : rewriter_(rewriter), graph_(rewriter.graph()) {}

  ChannelGroup around(TensorId first) {
    group_.channels = graph_[first].shape[-1];
    reach(first);
    while (!pending_.empty()) {
      const TensorId id = pending_.back();
      pending_.pop_back();
      const Operator* producer = graph_.producer(id);
      if (producer == nullptr || rewriter_.is_visible(id)) group_.obstacle = "callers see those channels";
      if (graph_[id].quantization.is_per_channel()) group_.obstacle = "a result is quantised per channel";
      if (producer != nullptr) meet(*producer, group_.sources, true);
      for (const Use& use : graph_.uses(id)) {
        const Operator& reader = graph_[use.op];
        meet(reader, group_.sinks, use.input == 0);
        if (use.input > 0 && !has_trait(reader.kind, kBroadcasts)) block(reader);
      }
    }
    return std::move(group_);
  }

 private:
  void reach(TensorId id) {
    if (stored_constant(graph_, id) == nullptr && group_.tensors.insert(id).second) pending_.push_back(id);
  }

  void block(const Operator& op) { group_.obstacle = fmt::format("{} needs all of its channels", op.label()); }

  void meet(const Operator& op, std::set<OperatorId>& layers, bool may_end_here) {
    if (group_.carriers.contains(op.id) || blockers_.contains(op.id)) return;
    const auto layer = as_convolution(graph_, &op);
    if (layer && may_end_here && mixes_channels(*layer) && can_narrow(rewriter_, *layer)) {
      layers.insert(op.id);
    } else if (keeps_channels_apart(rewriter_, op, group_.channels)) {
      group_.carriers.insert(op.id);
      reach(op.output());
      for (const std::size_t index : channel_operands(graph_, op, group_.channels)) reach(op.inputs[index]);
    } else {
      blockers_.insert(op.id);
      block(op);
    }
  }

  const Rewriter& rewriter_;
  const Graph& graph_;
  ChannelGroup group_;
  TensorIds pending_;
  std::set<OperatorId> blockers_;
};

/// The sink's bias, plus what it got from the constant channels that go.
TensorId absorbing_bias(Edit& edit, const Convolution& layer, const Ints& kept, const Intervals& inputs) {
  const Graph& graph = edit.graph();
  std::vector<double> values;
  for (const Interval& input : inputs) values.push_back(input.is_point() ? input.low - layer.input_zero_point : 0);
  for (const int channel : kept) values[channel] = 0;
  const std::vector<float> weights = weight_numbers(graph, layer);
  std::vector<double> gains(layer.output_channels);
  for (std::size_t index = 0; index < weights.size(); ++index) {
    gains[index / (weights.size() / gains.size())] += weights[index] * values[index % values.size()];
  }
  if (std::all_of(gains.begin(), gains.end(), [](double gain) { return gain == 0; })) return layer.bias;

  const Tensor bias = unpacked(graph, layer.bias);
  if (is_float(bias.type)) {
    std::vector<float> sums = real_values(bias);
    for (std::size_t channel = 0; channel < sums.size(); ++channel) sums[channel] += static_cast<float>(gains[channel]);
    return edit.add(with_real_values(bias, bias.shape, sums));
  }
  std::vector<std::int64_t> sums = stored_integers(bias);
  for (std::size_t channel = 0; channel < sums.size(); ++channel) {
    const double sum = static_cast<double>(sums[channel]) + gains[channel];
    if (std::abs(sum) >= static_cast<double>(range_of(bias.type).highest)) edit.decline("a bias would overflow");
    sums[channel] += static_cast<std::int64_t>(gains[channel]);
  }
  return edit.add(with_stored_integers(bias, bias.shape, sums));
}

TensorId narrowed(Edit& edit, TensorId constant, int axis, const Ints& kept) {
  return add_rearranged(edit, constant, [&](const Tensor& stored) { return gathered(stored, axis, kept); });
}

Operator narrowed_layer(Edit& edit, const ChannelGroup& group, const Operator& old, Convolution layer, const Ints& kept,
                        const ChannelBounds& bounds) {
  if (group.sinks.contains(old.id)) {
    layer.bias = absorbing_bias(edit, layer, kept, bounds.of(layer.input));
    layer.weights = narrowed(edit, layer.weights, -1, kept);
  }
  if (group.tensors.contains(layer.output)) {
    const int depthwise_axis = edit.format() == Format::Tosa ? 2 : 3;
    if (has_full_bias(edit.graph(), layer)) layer.bias = narrowed(edit, layer.bias, -1, kept);
    layer.weights = narrowed(edit, layer.weights, mixes_channels(layer) ? 0 : depthwise_axis, kept);
  }
  Operator op = old;
  op.inputs[1] = layer.weights;
  if (layer.bias != TensorId::None) op.inputs[2] = layer.bias;
  return op;
}

/// Nothing if the operator stays as it is.
std::optional<Operator> narrowed_operator(Edit& edit, const ChannelGroup& group, const Operator& old, const Ints& kept,
                                          const ChannelBounds& bounds) {
  const Graph& graph = edit.graph();
  if (const auto layer = as_convolution(graph, &old)) return narrowed_layer(edit, group, old, *layer, kept, bounds);
  if (as_reshape(graph, &old)) {
    const Shape shape = graph[old.output()].shape.with(-1, static_cast<int>(kept.size()));
    return operator_for(edit, ReshapeTo{old.input(), shape, old.output()});
  }
  Operator op = old;
  for (const std::size_t index : channel_operands(graph, old, group.channels)) {
    if (!group.tensors.contains(op.inputs[index])) op.inputs[index] = narrowed(edit, op.inputs[index], -1, kept);
  }
  return op.inputs == old.inputs ? std::nullopt : std::optional(op);
}

}  // namespace

ChannelGroup group_around(const Rewriter& rewriter, TensorId tensor) {
  return Gathering(rewriter).around(tensor);
}

bool has_full_bias(const Graph& graph, const Convolution& layer) {
  return layer.bias != TensorId::None && has_channels(graph[layer.bias], layer.output_channels);
}

void keep_channels(Edit& edit, const ChannelGroup& group, const Ints& kept, const ChannelBounds& bounds) {
  const Graph& graph = edit.graph();
  std::set<OperatorId> members = group.carriers;
  members.insert(group.sources.begin(), group.sources.end());
  members.insert(group.sinks.begin(), group.sinks.end());
  // Views are read while the graph is still consistent.
  std::map<OperatorId, Operator> changed;
  for (const OperatorId id : members) {
    edit.place_before(id);
    if (auto op = narrowed_operator(edit, group, graph[id], kept, bounds)) changed.emplace(id, std::move(*op));
  }
  for (const auto& [id, op] : changed) edit.replace(graph[id], op);
  for (const TensorId id : group.tensors) {
    Tensor tensor = graph[id];
    tensor.shape = tensor.shape.with(-1, static_cast<int>(kept.size()));
    edit.update(std::move(tensor));
  }
}

}  // namespace passlens::passes
