#include "ir/views/layers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ir/encoding.h"
#include "ir/values.h"
#include "ir/views/spellings.h"

namespace passlens {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr std::array<std::string_view, 6> kActivationNames{"NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"};
/// Far above any real kernel, stride or dilation, and low enough that sums and products of two fit an int.
constexpr int kLargestWindow = 1 << 15;

bool has_rank(const Graph& graph, TensorId id, int rank) {
  return id != TensorId::None && graph[id].shape.rank() == rank;
}

bool is_sane(const Window& window) {
  return std::ranges::all_of(std::array{window.kernel, window.stride, window.dilation}, [](std::array<int, 2> pair) {
    return std::min(pair[0], pair[1]) >= 1 && std::max(pair[0], pair[1]) <= kLargestWindow;
  });
}

std::array<int, 2> pair_of(const Ints& values) {
  return values.size() == 2 ? std::array{values[0], values[1]} : std::array{0, 0};
}

bool read_explicit_padding(Window& window, const Ints& cells) {
  if (cells.size() != 4) return false;
  window.mode = Window::Mode::Explicit;
  window.padding = {{{cells[0], cells[1]}, {cells[2], cells[3]}}};
  return std::ranges::all_of(cells, [](int count) { return count > -kLargestWindow && count < kLargestWindow; });
}

/// Completes a window whose kernel is set. `slid_over` is the input, or a transposed convolution's output.
bool read_window(Window& window, const Operator& op, const Shape& slid_over) {
  const Attributes& options = op.attributes;
  if (family_of(op.kind) == Family::Tosa) {
    window.stride = pair_of(options.integers("stride"));
    if (options.find("dilation") != nullptr) window.dilation = pair_of(options.integers("dilation"));
    if (op.kind != Kind::TosaTransposeConv2D)
      return is_sane(window) && read_explicit_padding(window, options.integers("pad"));
    if (!is_sane(window) || !read_explicit_padding(window, options.integers("out_pad"))) return false;
    for (Margin& margin : window.padding) margin = {-margin.before, -margin.after};
    return true;
  }
  window.stride = {options.integer("stride_h"), options.integer("stride_w")};
  window.dilation = {options.integer("dilation_h_factor", 1), options.integer("dilation_w_factor", 1)};
  if (!is_sane(window)) return false;
  const std::string_view mode = options.symbol("padding");
  if (mode == "EXPLICIT") return read_explicit_padding(window, options.integers("explicit_padding"));
  if (mode == "SAME") {
    window.mode = Window::Mode::Same;
    window.padding = {window.same_margin(0, slid_over[1]), window.same_margin(1, slid_over[2])};
  }
  return mode == "SAME" || mode == "VALID";
}

std::optional<int> zero_point_operand(const Graph& graph, TensorId id) {
  const std::optional<float> value = id == TensorId::None ? std::nullopt : uniform_value(graph[id]);
  return value && std::abs(*value) <= 65536 ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

bool read_zero_points(Convolution& view, const Graph& graph, const Operator& op) {
  if (family_of(op.kind) != Family::Tosa) {
    view.input_zero_point = static_cast<int>(graph[view.input].quantization.zero_point());
    view.weight_zero_point = static_cast<int>(graph[view.weights].quantization.zero_point());
    return true;
  }
  const auto input = zero_point_operand(graph, op.input(3));
  const auto weight = zero_point_operand(graph, op.input(4));
  view.input_zero_point = input.value_or(0);
  view.weight_zero_point = weight.value_or(0);
  return input && weight;
}

bool read_geometry(Convolution& view, const Graph& graph, const Operator& op) {
  if (!has_rank(graph, view.input, 4) || !has_rank(graph, view.weights, 4) || !has_rank(graph, view.output, 4))
    return false;
  const Shape& input = graph[view.input].shape;
  const Shape& weights = graph[view.weights].shape;
  const Shape& output = graph[view.output].shape;
  if (weights.elements() == 0 || input[3] == 0) return false;
  const bool depthwise = view.form == Convolution::Form::Depthwise;
  const int height_axis = op.kind == Kind::TosaDepthwiseConv2D ? 0 : 1;
  view.window.kernel = {weights[height_axis], weights[height_axis + 1]};
  view.input_channels = input[3];
  view.output_channels = output[3];
  view.groups = depthwise ? input[3] : input[3] / weights[3];
  if (view.groups == 0 || view.input_channels % view.groups != 0 || view.output_channels % view.groups != 0)
    return false;
  const std::int64_t taps = std::int64_t{view.window.kernel[0]} * view.window.kernel[1];
  if (weights.elements() / taps != std::int64_t{view.output_channels} * (view.input_channels / view.groups))
    return false;
  if (!read_window(view.window, op, op.kind == Kind::TransposeConv ? output : input)) return false;
  for (int axis = 0; axis < 2 && op.kind == Kind::TransposeConv; ++axis) {
    const std::int64_t full =
        std::int64_t{input[axis + 1] - 1} * view.window.stride.at(axis) + view.window.kernel.at(axis);
    Margin& crop = view.window.padding.at(axis);
    crop.after = static_cast<int>(full - output[axis + 1] - crop.before);
  }
  return true;
}

std::optional<float> clamp_bound(DataType type, std::span<const std::byte> bytes) {
  if (bits_of(type) == 0 || std::ssize(bytes) * 8 < bits_of(type)) return std::nullopt;
  if (is_integer(type)) return static_cast<float>(decode_integers(type, bytes, 1).front());
  if (!is_float(type) || bits_of(type) < 16) return std::nullopt;
  const float bound = decode_floats(type, bytes, 1).front();
  // Converters spell "no bound" as the largest finite float.
  return std::abs(bound) == std::numeric_limits<float>::max() ? std::copysign(kInfinity, bound) : bound;
}

}  // namespace

Activation fused_activation(const Operator& op) {
  const Attribute* option = op.attributes.find("fused_activation_function");
  if (option == nullptr) return Activation::None;
  const auto* found = std::ranges::find(kActivationNames, op.attributes.symbol(option->name));
  // No pass takes SignBit apart, so it also stands for a value that is newer than the schema.
  return found == kActivationNames.end() ? Activation::SignBit
                                         : static_cast<Activation>(found - kActivationNames.begin());
}

Symbol symbol_of(Activation activation) {
  return {kActivationNames.at(static_cast<std::size_t>(activation))};
}

std::optional<Bounds> bounds_of(Activation activation) {
  switch (activation) {
    case Activation::None: return Bounds{-kInfinity, kInfinity};
    case Activation::Relu: return Bounds{0, kInfinity};
    case Activation::ReluN1To1: return Bounds{-1, 1};
    case Activation::Relu6: return Bounds{0, 6};
    default: return std::nullopt;
  }
}

std::optional<Clamp> as_clamp(const Graph& graph, const Operator* op) {
  if (op == nullptr || op->input() == TensorId::None) return std::nullopt;
  const auto clamp = [&](Bounds bounds) { return Clamp{op->input(), op->output(), bounds}; };
  switch (op->kind) {
    case Kind::Relu: return clamp({0, kInfinity});
    case Kind::Relu6: return clamp({0, 6});
    case Kind::ReluN1To1: return clamp({-1, 1});
    case Kind::Relu0To1: return clamp({0, 1});
    case Kind::TosaClamp: {
      const auto low = clamp_bound(graph[op->input()].type, op->attributes.bytes("min_val"));
      const auto high = clamp_bound(graph[op->input()].type, op->attributes.bytes("max_val"));
      return low && high ? std::optional(clamp({*low, *high})) : std::nullopt;
    }
    default: return std::nullopt;
  }
}

Margin Window::same_margin(int axis, int input_size) const {
  const int last_start = (input_size - 1) % stride.at(axis);
  const int total = std::max(extent(axis) - 1 - last_start, 0);
  return {total / 2, total - total / 2};
}

void Window::set_padding(const std::array<Margin, 2>& margins, const Shape& input) {
  padding = margins;
  const auto is_same = [&](int axis) {
    // With a stride, what SAME adds depends on the size.
    const bool size_matters = stride.at(axis) > 1 && extent(axis) > 1;
    return margins.at(axis) == same_margin(axis, input[axis + 1]) && !(size_matters && input.is_dynamic(axis + 1));
  };
  if (!pads()) {
    mode = Mode::Valid;
  } else {
    mode = is_same(0) && is_same(1) ? Mode::Same : Mode::Explicit;
  }
}

int Convolution::output_channel_of(std::int64_t weight) const {
  if (form == Form::Depthwise) return static_cast<int>(weight % output_channels);
  return static_cast<int>(weight / (std::int64_t{window.kernel[0]} * window.kernel[1] * (input_channels / groups)));
}

int Convolution::input_channel_of(std::int64_t weight) const {
  const int group_width = input_channels / groups;
  const int group = groups == 1 ? 0 : output_channel_of(weight) / (output_channels / groups);
  return group * group_width + static_cast<int>(weight % group_width);
}

std::optional<Convolution> as_convolution(const Graph& graph, const Operator* op) {
  const auto form = form_of<Convolution::Form>(op, kConvolutionKinds);
  if (!form) return std::nullopt;
  const bool reordered = op->kind == Kind::TransposeConv;
  Convolution view{.form = *form,
                   .input = op->input(reordered ? 2 : 0),
                   .weights = op->input(1),
                   .bias = op->input(reordered ? 3 : 2),
                   .output = op->output(),
                   .activation = fused_activation(*op)};
  if (view.input == TensorId::None || view.weights == TensorId::None || !read_zero_points(view, graph, *op))
    return std::nullopt;
  if (view.form != Convolution::Form::Dense)
    return read_geometry(view, graph, *op) ? std::optional(view) : std::nullopt;

  const Shape& weights = graph[view.weights].shape;
  if (weights.rank() != 2 || weights.elements() == 0 ||
      op->attributes.symbol("weights_format", "DEFAULT") != "DEFAULT") {
    return std::nullopt;
  }
  view.keeps_dimensions = op->attributes.flag("keep_num_dims");
  view.output_channels = weights[0];
  view.input_channels = weights[1];
  return view;
}

std::optional<Pool> as_pool(const Graph& graph, const Operator* op) {
  const auto form = form_of<Pool::Form>(op, kPoolKinds);
  if (!form || !has_rank(graph, op->input(), 4)) return std::nullopt;
  Pool view{.form = *form,
            .input = op->input(),
            .output = op->output(),
            .activation = fused_activation(*op),
            .counts_padding = op->attributes.flag("counts_padding")};
  if (op->kind == Kind::TosaAvgPool2D) {
    const auto input = zero_point_operand(graph, op->input(1));
    const auto output = zero_point_operand(graph, op->input(2));
    if (!input || !output) return std::nullopt;
    view.input_zero_point = *input;
    view.output_zero_point = *output;
  }
  view.window.kernel = family_of(op->kind) == Family::Tosa ? pair_of(op->attributes.integers("kernel"))
                                                           : std::array{op->attributes.integer("filter_height"),
                                                                        op->attributes.integer("filter_width")};
  return read_window(view.window, *op, graph[view.input].shape) ? std::optional(view) : std::nullopt;
}

}  // namespace passlens
