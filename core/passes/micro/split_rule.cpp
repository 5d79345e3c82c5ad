#include "passes/micro/split_rule.h"

#include <bit>
#include <iterator>

#include "base/rounding.h"
#include "ir/views/arithmetic.h"
#include "ir/views/movement.h"
#include "rewrite/rewriter.h"

namespace passlens::passes {
namespace {

using Form = SplitRule::Form;
using Rule = std::optional<SplitRule>;
constexpr int kChannels = 3;
/// Keeps sums of indices far from overflow.
constexpr int kLongestAxis = 1 << 24;

/// Cuts the given axes of the first inputs, and takes the others whole.
SplitRule cutting(const Operator& op, Ints axes) {
  axes.resize(op.inputs.size(), SplitRule::kWhole);
  return {.axes = std::move(axes)};
}

Rule window_rule(const Operator& op, const Window& window, int axis) {
  SplitRule rule = cutting(op, {axis});
  if (axis == 0 || axis == kChannels) return rule;
  // The search for a part's padding tries each offset within a stride.
  constexpr int kLongestStride = 64;
  if (std::int64_t{window.kernel.at(axis - 1)} * window.dilation.at(axis - 1) > kLongestAxis) return {};
  if (window.mode == Window::Mode::Explicit || window.stride.at(axis - 1) > kLongestStride) return {};
  rule.extent = window.extent(axis - 1);
  rule.stride = window.stride.at(axis - 1);
  rule.before = window.padding.at(axis - 1).before;
  rule.form = window.mode == Window::Mode::Same && rule.extent > 1 ? Form::PaddedWindow : Form::Window;
  return rule;
}

Rule layer_rule(const Graph& graph, const Operator& op, const Convolution& layer, int axis) {
  const Shape& input = graph[layer.input].shape;
  const int last = graph[layer.output].shape.rank() - 1;
  const bool has_private_weights = graph[layer.weights].is_constant() && graph.uses(layer.weights).size() == 1;
  if (layer.form == Convolution::Form::Transposed || (axis == last && !has_private_weights)) return {};
  if (layer.form == Convolution::Form::Dense) {
    if (axis == last) return cutting(op, {SplitRule::kWhole, 0, 0});
    const bool keeps_rows = input.rank() == last + 1 && input[last] == layer.input_channels;
    return keeps_rows ? Rule(cutting(op, {axis})) : Rule();
  }
  if (axis != kChannels) return window_rule(op, layer.window, axis);
  if (layer.form == Convolution::Form::Plain) {
    return layer.groups == 1 ? Rule(cutting(op, {SplitRule::kWhole, 0, 0})) : Rule();
  }
  if (input[kChannels] == 1) return cutting(op, {SplitRule::kWhole, kChannels, 0});
  SplitRule rule = cutting(op, {kChannels, kChannels, 0});
  rule.form = Form::Repeat;
  rule.stride = layer.output_channels / input[kChannels];
  return rule;
}

SplitRule broadcast_rule(const Graph& graph, const Operator& op, int axis) {
  const int from_end = graph[op.output()].shape.rank() - axis;
  Ints axes;
  for (const TensorId id : op.inputs) {
    const Shape& shape = graph[id].shape;
    axes.push_back(shape.rank() >= from_end && shape[-from_end] > 1 ? shape.rank() - from_end : SplitRule::kWhole);
  }
  return cutting(op, axes);
}

Rule reshape_rule(const Operator& op, const Shape& input, const Shape& output, int axis) {
  const std::int64_t step = strides_of(output)[axis];
  const std::vector<std::int64_t> steps = strides_of(input);
  for (int source = 0; source < input.rank(); ++source) {
    if (steps[source] == step && input[source] == output[axis]) return cutting(op, {source});
  }
  return {};
}

Rule reduction_rule(const Operator& op, const Reduction& reduction, int axis) {
  for (const int reduced : reduction.axes) {
    if (!reduction.keeps_dimensions && reduced <= axis) ++axis;
  }
  return cutting(op, {axis});
}

Rule slice_rule(const Graph& graph, const Operator& op, const Slice& slice, int axis) {
  const int step = slice.stride.empty() ? 1 : slice.stride[axis];
  if (graph[slice.output].shape.sizes() != slice.size || step < 1 || step > kLongestAxis) return {};
  SplitRule rule = cutting(op, {axis});
  rule.form = Form::Window;
  rule.stride = step;
  rule.before = -slice.begin[axis];
  return rule;
}

/// Only a power of two gives each part exactly the scale of the whole.
Rule resize_rule(const Operator& op, const Shape& input, const Shape& output, int axis) {
  SplitRule rule = cutting(op, {axis});
  if (axis == 0 || axis == kChannels) return rule;
  rule.form = Form::Repeat;
  rule.stride = output[axis] / input[axis];
  const bool repeats = op.kind == Kind::ResizeNearestNeighbor && !op.attributes.flag("align_corners") &&
                       output[axis] % input[axis] == 0 && std::has_single_bit(static_cast<unsigned>(rule.stride));
  return repeats ? Rule(rule) : Rule();
}

Rule matmul_rule(const Graph& graph, const Operator& op, int axis) {
  const int rows = graph[op.output()].shape.rank() - 2;
  if (axis < rows) return broadcast_rule(graph, op, axis);
  if (axis > rows) return {};
  return cutting(op, {graph[op.input()].shape.rank() - (op.attributes.flag("adj_x") ? 1 : 2)});
}

Rule rule_by_kind(const Graph& graph, const Operator& op, int axis) {
  const Shape& input = graph[op.input()].shape;
  const Shape& output = graph[op.output()].shape;
  if (has_trait(op.kind, kUnary | kBroadcasts)) return broadcast_rule(graph, op, axis);
  if (const auto layer = as_convolution(graph, &op)) return layer_rule(graph, op, *layer, axis);
  if (const auto pool = as_pool(graph, &op)) return window_rule(op, pool->window, axis);
  if (const auto permutation = as_permutation(graph, &op)) return cutting(op, {permutation->order[axis]});
  if (const auto reduction = as_reduction(graph, &op)) return reduction_rule(op, *reduction, axis);
  if (const auto slice = as_slice(graph, &op)) {
    return input.rank() == output.rank() ? slice_rule(graph, op, *slice, axis) : Rule();
  }
  if (const auto reshape = as_reshape(graph, &op)) {
    return reshape->is_fixed ? reshape_rule(op, input, output, axis) : Rule();
  }
  if (const auto join = as_concatenation(graph, &op)) {
    return join->axis == axis ? Rule() : Rule(cutting(op, Ints(op.inputs.size(), axis)));
  }
  if (const auto padding = as_padding(graph, &op)) {
    SplitRule rule = cutting(op, {axis});
    rule.form = Form::Margin;
    rule.before = padding->margins[axis].before;
    return rule;
  }
  switch (op.kind) {
    case Kind::ResizeBilinear:
    case Kind::ResizeNearestNeighbor:
      return graph[op.input(1)].is_constant() ? resize_rule(op, input, output, axis) : Rule();
    case Kind::BatchMatMul: return matmul_rule(graph, op, axis);
    case Kind::L2Normalization:
    case Kind::LogSoftmax:
    case Kind::Softmax: return axis == output.rank() - 1 ? Rule() : Rule(cutting(op, {axis}));
    default: return {};
  }
}

bool is_plain(const Tensor& tensor) {
  const Ints& sizes = tensor.shape.sizes();
  return std::all_of(sizes.begin(), sizes.end(), [](int size) { return size <= kLongestAxis; }) &&
         tensor.shape.is_static() && tensor.bytes() > 0 && !tensor.sparsity && !tensor.quantization.blocks &&
         (tensor.is_constant() || (!tensor.quantization.is_per_channel() && bits_of(tensor.type) >= 8));
}

/// A hybrid kernel quantises its input by the range that it finds there, which a part would change.
bool is_hybrid(const Graph& graph, const Operator& op) {
  return info_of(op.kind).category != Category::Quantization && is_float(graph[op.input()].type) &&
         op.input(1) != TensorId::None && graph[op.input(1)].is_quantized();
}

}  // namespace

SplitRule::Reach SplitRule::reach(Range wanted) const {
  const Range read{wanted.begin * stride - before, (wanted.end - 1) * stride - before + extent};
  switch (form) {
    case Form::Direct: return {wanted, wanted};
    case Form::Window: return {read, wanted};
    case Form::Repeat: {
      const Range source{wanted.begin / stride, divide_up(wanted.end, stride)};
      return {source, {source.begin * stride, source.end * stride}};
    }
    case Form::Margin: {
      // A part that is all padding still needs something to pad.
      const Range source{std::clamp(read.begin, 0, input_size - 1), std::clamp(read.end, 1, input_size)};
      return {source, wanted.hull({source.begin + before, source.end + before})};
    }
    case Form::PaddedWindow: break;
  }
  // SAME centres the windows on whatever it is given, so grow the part until they fall where they did on the whole.
  const Range least{std::max(read.begin, 0), std::min(read.end, input_size)};
  for (int growth = 0; growth <= 2 * stride; ++growth) {
    for (int above = 0; above <= growth; ++above) {
      const Range part{least.begin - above, least.end + growth - above};
      if (part.begin < 0 || part.end > input_size) continue;
      const int count = divide_up(part.size(), stride);
      const int start = part.begin - std::max((count - 1) * stride + extent - part.size(), 0) / 2 + before;
      const Range made{start / stride, start / stride + count};
      if (start % stride == 0 && made.begin <= wanted.begin && wanted.end <= made.end) return {part, made};
    }
  }
  return {{0, input_size}, {0, divide_up(input_size, stride)}};
}

std::optional<SplitRule> split_rule(const Graph& graph, const Operator& op, int axis) {
  if (family_of(op.kind) != Family::Tflite || op.outputs.size() != 1 || op.input() == TensorId::None ||
      !op.intermediates.empty() || !is_pure(graph, op) || !is_plain(graph[op.output()]) || is_hybrid(graph, op)) {
    return {};
  }
  const auto is_usable = [&](TensorId id) { return id == TensorId::None || is_plain(graph[id]); };
  if (graph[op.output()].shape[axis] < 2 || !std::all_of(op.inputs.begin(), op.inputs.end(), is_usable)) return {};

  Rule rule = rule_by_kind(graph, op, axis);
  if (!rule) return {};
  for (int index = 0; index < std::ssize(op.inputs); ++index) {
    if (op.inputs[index] == TensorId::None) rule->axes[index] = SplitRule::kWhole;
    if (rule->axes[index] == SplitRule::kWhole) continue;
    const Shape& shape = graph[op.inputs[index]].shape;
    if (rule->axes[index] >= shape.rank()) return {};
    if (index == 0) rule->input_size = shape[rule->axes[0]];
    if (index > 0 && shape[rule->axes[index]] != graph[op.output()].shape[axis]) return {};
  }
  return rule;
}

}  // namespace passlens::passes
