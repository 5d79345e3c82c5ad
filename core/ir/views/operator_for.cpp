// The part of builder.h that spells each view in each format.

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "ir/builder.h"
#include "ir/shape_inference.h"
#include "ir/values.h"
#include "ir/views/spellings.h"

namespace passlens {
namespace {

const Attribute kPropagatesNan{"nan_mode", Symbol{"PROPAGATE"}};

bool is_tosa(const Builder& builder) {
  return builder.format() == Format::Tosa;
}

Operator start(const Builder& builder, Spelling spelling, TensorIds inputs, TensorId output) {
  Operator op{.kind = spelling.in(builder.format()), .inputs = std::move(inputs)};
  if (op.kind == Kind::Unknown)
    fail("{} has no {}", name_of(builder.format()), info_of(std::min(spelling.tflite, spelling.tosa)).name);
  if (output != TensorId::None) op.outputs = {output};
  return op;
}

void set_activation(Operator& op, Activation activation) {
  if (can_fuse(op.kind, Activation::Relu) || op.kind == Kind::Concatenation) {
    op.attributes.set({"fused_activation_function", symbol_of(activation)});
  } else if (activation != Activation::None) {
    fail("{} cannot have a fused activation", op.type_name());
  }
}

TensorId add_named(Builder& builder, Tensor tensor, std::string name) {
  tensor.name = std::move(name);
  return builder.add(std::move(tensor));
}

TensorId add_zero_point(Builder& builder, DataType type, int value) {
  return add_named(builder, make_ints({value}, type), "zero_point");
}

Tensor stored_scalar(DataType type, const Shape& shape, double value) {
  if (is_float(type)) return make_constant(type, shape, std::array{static_cast<float>(value)});
  return make_constant(type, shape, std::array<std::int64_t, 1>{std::llround(std::clamp(value, -0x1p62, 0x1p62))});
}

void set_window(Operator& op, const Window& window, const Shape& input) {
  std::array<Margin, 2> padding = window.mode == Window::Mode::Explicit ? window.padding : std::array<Margin, 2>{};
  if (family_of(op.kind) == Family::Tflite) {
    constexpr std::array<std::string_view, 3> kModes{"VALID", "SAME", "EXPLICIT"};
    op.attributes.set({"padding", Symbol{kModes.at(static_cast<std::size_t>(window.mode))}});
    op.attributes.set({"stride_w", window.stride[1]});
    op.attributes.set({"stride_h", window.stride[0]});
    op.attributes.erase("explicit_padding");
    if (window.mode != Window::Mode::Explicit) return;
    return op.attributes.set(
        {"explicit_padding", Ints{padding[0].before, padding[0].after, padding[1].before, padding[1].after}});
  }
  const bool transposed = op.kind == Kind::TosaTransposeConv2D;
  Ints cells;
  for (int axis = 0; axis < 2; ++axis) {
    const int slid_over = input[axis + 1] * (transposed ? window.stride.at(axis) : 1);
    const Margin margin = window.mode == Window::Mode::Same ? window.same_margin(axis, slid_over) : padding.at(axis);
    cells.insert(cells.end(), {transposed ? -margin.before : margin.before, transposed ? -margin.after : margin.after});
  }
  op.attributes.set({transposed ? "out_pad" : "pad", cells});
  op.attributes.set({"stride", Ints{window.stride[0], window.stride[1]}});
}

Attribute accumulator_for(DataType input, bool widens_int16) {
  if (is_float(input)) return {"acc_type", Symbol{"FP32"}};
  return {"acc_type", Symbol{input == DataType::Int16 && widens_int16 ? "INT48" : "INT32"}};
}

void complete_tosa_convolution(Builder& builder, Operator& op, const Convolution& view) {
  const Tensor input = builder.graph()[view.input];
  const DataType sum = input.type == DataType::Int16 ? DataType::Int48 : DataType::Int32;
  if (view.bias == TensorId::None)
    op.inputs[2] = add_named(builder, make_ints({0}, is_float(input.type) ? input.type : sum), "bias");
  op.inputs.push_back(add_zero_point(builder, input.type, view.input_zero_point));
  op.inputs.push_back(add_zero_point(builder, builder.graph()[view.weights].type, view.weight_zero_point));
  if (op.attributes.find("acc_type") == nullptr) op.attributes.set(accumulator_for(input.type, true));
  if (view.form != Convolution::Form::Transposed)
    op.attributes.set({"dilation", Ints{view.window.dilation[0], view.window.dilation[1]}});
  if (op.outputs.empty() && !is_float(input.type)) {
    op.outputs = {TensorId::None};
    const auto shapes = infer_shapes(op, operands_of(builder.graph(), op));
    if (!shapes) fail("the shape of a new {} cannot be inferred", op.type_name());
    op.outputs = {builder.add(Tensor{.name = input.name + "/sum", .type = sum, .shape = shapes->at(0)})};
  }
}

Ints transposed_output_sizes(const Graph& graph, const Convolution& view) {
  if (view.output != TensorId::None) return graph[view.output].shape.sizes();
  Ints sizes = graph[view.input].shape.with(3, graph[view.weights].shape[0]).sizes();
  for (int axis = 0; axis < 2; ++axis) {
    const int stride = view.window.stride.at(axis);
    const Margin crop = view.window.mode == Window::Mode::Explicit ? view.window.padding.at(axis) : Margin{};
    int& size = sizes[axis + 1];
    size = view.window.mode == Window::Mode::Same
               ? size * stride
               : (size - 1) * stride + graph[view.weights].shape[axis + 1] - crop.before - crop.after;
  }
  return sizes;
}

/// Keeps the constants of `base` that the builder has just made again, so that a diff shows only real changes.
void keep_equal_constants(const Graph& graph, Operator& op, const Operator& base, std::span<const std::size_t> slots) {
  for (const std::size_t input : slots) {
    const TensorId old = base.input(input);
    if (old == TensorId::None || !graph[old].is_constant()) continue;
    const Tensor& made = graph[op.input(input)];
    if (same_form(graph[old], made) && real_values(graph[old]) == real_values(made)) op.inputs[input] = old;
  }
}

Attribute clamp_bound(std::string_view name, DataType type, float bound) {
  constexpr float kLargest = std::numeric_limits<float>::max();
  const Tensor value = stored_scalar(type, {}, std::clamp(bound, -kLargest, kLargest));
  Bytes bytes(value.data.bytes().begin(), value.data.bytes().end());
  bytes.resize(8);
  return {name, std::move(bytes)};
}

}  // namespace

Operator operator_for(Builder& builder, const Convolution& view, const Operator* base) {
  const Graph& graph = builder.graph();
  Operator op = start(builder, kConvolutionKinds.at(static_cast<std::size_t>(view.form)),
                      {view.input, view.weights, view.bias}, view.output);
  const bool same_kind = base != nullptr && base->kind == op.kind;
  if (same_kind) op.attributes = base->attributes;
  const std::string_view bias_type = base == nullptr ? "" : base->attributes.symbol("quantized_bias_type");
  if (!bias_type.empty() && view.form != Convolution::Form::Depthwise)
    op.attributes.set({"quantized_bias_type", Symbol{bias_type}});
  if (view.form == Convolution::Form::Dense) {
    op.attributes.set({"keep_num_dims", view.keeps_dimensions});
  } else {
    Window window = view.window;
    const int height_axis = op.kind == Kind::TosaDepthwiseConv2D ? 0 : 1;
    window.kernel = {graph[view.weights].shape[height_axis], graph[view.weights].shape[height_axis + 1]};
    set_window(op, window, graph[view.input].shape);
  }
  set_activation(op, view.activation);

  if (is_tosa(builder)) {
    complete_tosa_convolution(builder, op, view);
    if (same_kind) keep_equal_constants(graph, op, *base, std::array<std::size_t, 2>{3, 4});
  } else if (view.form == Convolution::Form::Transposed) {
    op.inputs = {builder.add_indices(transposed_output_sizes(graph, view), "output_shape"), view.weights, view.input};
    if (view.bias != TensorId::None) op.inputs.push_back(view.bias);
    if (same_kind) keep_equal_constants(graph, op, *base, std::array<std::size_t, 1>{0});
    if (same_kind && !graph[base->input()].is_constant()) op.inputs[0] = base->input();
  } else if (view.form != Convolution::Form::Dense) {
    op.attributes.set({"dilation_w_factor", view.window.dilation[1]});
    op.attributes.set({"dilation_h_factor", view.window.dilation[0]});
    if (view.form == Convolution::Form::Depthwise) {
      op.attributes.set({"depth_multiplier", graph[view.weights].shape[3] / std::max(graph[view.input].shape[3], 1)});
    }
  }
  return op;
}

Operator operator_for(Builder& builder, const Pool& view) {
  Operator op = start(builder, kPoolKinds.at(static_cast<std::size_t>(view.form)), {view.input}, view.output);
  const DataType type = builder.graph()[view.input].type;
  set_window(op, view.window, builder.graph()[view.input].shape);
  if (is_tosa(builder)) {
    op.attributes.set({"kernel", Ints{view.window.kernel[0], view.window.kernel[1]}});
    op.attributes.set(view.form == Pool::Form::Max ? kPropagatesNan : accumulator_for(type, false));
  } else {
    op.attributes.set({"filter_width", view.window.kernel[1]});
    op.attributes.set({"filter_height", view.window.kernel[0]});
  }
  if (op.kind == Kind::TosaAvgPool2D) {
    op.inputs.push_back(add_zero_point(builder, type, view.input_zero_point));
    op.inputs.push_back(add_zero_point(builder, type, view.output_zero_point));
  }
  if (view.counts_padding) op.attributes.set({"counts_padding", true});
  set_activation(op, view.activation);
  return op;
}

Operator operator_for(Builder& builder, const Clamp& view) {
  Operator op = start(builder, {Kind::Relu, Kind::TosaClamp}, {view.input}, view.output);
  if (is_tosa(builder)) {
    const DataType type = builder.graph()[view.input].type;
    op.attributes = {clamp_bound("min_val", type, view.bounds.low), clamp_bound("max_val", type, view.bounds.high),
                     kPropagatesNan};
    return op;
  }
  for (const Kind kind : {Kind::Relu, Kind::Relu6, Kind::ReluN1To1, Kind::Relu0To1}) {
    op.kind = kind;
    if (const auto clamp = as_clamp(builder.graph(), &op); clamp && clamp->bounds == view.bounds) return op;
  }
  fail("tflite has no activation from {} to {}", view.bounds.low, view.bounds.high);
}

Operator operator_for(Builder& builder, const Permutation& view) {
  Operator op = start(builder, {Kind::Transpose, Kind::TosaTranspose}, {view.input}, view.output);
  if (is_tosa(builder)) {
    op.attributes.set({"perms", view.order});
  } else {
    op.inputs.push_back(builder.add_indices(view.order, "perm"));
  }
  return op;
}

Operator operator_for(Builder& builder, const ReshapeTo& view) {
  const Ints sizes = view.shape.signature();
  if (std::ranges::count(sizes, -1) > 1) fail("a reshape to {} would have several open sizes", view.shape.text());
  return start(builder, {Kind::Reshape, Kind::TosaReshape}, {view.input, builder.add_indices(sizes, "shape")},
               view.output);
}

Operator operator_for(Builder& builder, const Padding& view) {
  Operator op = start(builder, {Kind::Pad, Kind::TosaPad}, {view.input}, view.output);
  Ints cells;
  for (const Margin& margin : view.margins) cells.insert(cells.end(), {margin.before, margin.after});
  op.inputs.push_back(
      is_tosa(builder)
          ? builder.add_indices(cells, "padding")
          : add_named(builder, reshaped(make_ints(cells), {static_cast<int>(view.margins.size()), 2}), "paddings"));
  const Tensor& input = builder.graph()[view.input];
  const auto zero = static_cast<double>(input.is_quantized() ? input.quantization.zero_point() : 0);
  if (!is_tosa(builder) && view.fill == zero) return op;
  if (!is_tosa(builder)) op.kind = Kind::PadV2;
  Tensor fill = stored_scalar(input.type, is_tosa(builder) ? Shape{1} : Shape(), view.fill);
  fill.quantization = input.quantization;
  op.inputs.push_back(add_named(builder, std::move(fill), "pad_value"));
  return op;
}

Operator operator_for(Builder& builder, const Slice& view) {
  const Shape shape = builder.graph()[view.input].shape;
  const TensorId begin = builder.add_indices(view.begin, "begin");
  if (std::ranges::all_of(view.stride, [](int stride) { return stride == 1; })) {
    Ints size = view.size;
    for (int axis = 0; axis < shape.rank(); ++axis) size.at(axis) = shape.is_dynamic(axis) ? -1 : size.at(axis);
    return start(builder, {Kind::Slice, Kind::TosaSlice}, {view.input, begin, builder.add_indices(size, "size")},
                 view.output);
  }
  Ints end;
  int open_ends = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int stride = view.stride.at(axis);
    end.push_back(view.begin.at(axis) + (view.size.at(axis) - 1) * stride + (stride > 0 ? 1 : -1));
    if (shape.is_dynamic(axis) || end.back() < 0) open_ends |= 1 << axis;
  }
  Operator op = start(builder, {Kind::StridedSlice, Kind::Unknown},
                      {view.input, begin, builder.add_indices(end, "end"), builder.add_indices(view.stride, "strides")},
                      view.output);
  op.attributes.set({"end_mask", open_ends});
  return op;
}

Operator operator_for(Builder& builder, const Concatenation& view) {
  Operator op = start(builder, {Kind::Concatenation, Kind::TosaConcat}, view.inputs, view.output);
  op.attributes.set({"axis", view.axis});
  set_activation(op, view.activation);
  return op;
}

Operator operator_for(Builder& builder, const Arithmetic& view) {
  Operator op =
      start(builder, kArithmeticKinds.at(static_cast<std::size_t>(view.form)), {view.left, view.right}, view.output);
  if (op.kind == Kind::TosaMul) op.inputs.push_back(add_named(builder, make_ints({0}, DataType::Int8), "shift"));
  if (op.kind == Kind::TosaMaximum || op.kind == Kind::TosaMinimum) op.attributes.set(kPropagatesNan);
  set_activation(op, view.activation);
  return op;
}

Operator operator_for(Builder& builder, const Reduction& view) {
  Operator op = start(builder, kReductionKinds.at(static_cast<std::size_t>(view.form)), {view.input}, view.output);
  if (!is_tosa(builder)) {
    op.inputs.push_back(builder.add_indices(view.axes, "axes"));
    op.attributes.set({"keep_dims", view.keeps_dimensions});
    return op;
  }
  if (view.axes.size() != 1 || !view.keeps_dimensions) fail("tosa reduces one axis at a time, and keeps it");
  op.attributes.set({"axis", view.axes.front()});
  if (op.kind == Kind::TosaReduceMax || op.kind == Kind::TosaReduceMin) op.attributes.set(kPropagatesNan);
  return op;
}

Operator operator_for(Builder& builder, const Rescale& view) {
  const DataType from = builder.graph()[view.input].type;
  const DataType to = view.output == TensorId::None ? from : builder.graph()[view.output].type;
  Operator op =
      start(builder, {Kind::Unknown, Kind::TosaRescale},
            {view.input, add_named(builder, make_ints(view.multipliers), "multiplier"),
             add_named(builder, make_ints(view.shifts, DataType::Int8), "shift"),
             add_zero_point(builder, from, view.input_zero_point), add_zero_point(builder, to, view.output_zero_point)},
            view.output);
  op.attributes = {{"scale32", true},
                   {"rounding_mode", Symbol{"DOUBLE_ROUND"}},
                   {"per_channel", view.multipliers.size() > 1},
                   {"input_unsigned", false},
                   {"output_unsigned", false}};
  return op;
}

bool can_express(Format format, const Window& window) {
  return format == Format::Tosa || window.mode != Window::Mode::Explicit;
}

bool can_fuse(Kind kind, Activation activation) {
  constexpr std::array kFusing{
      Kind::Conv2D, Kind::DepthwiseConv2D, Kind::TransposeConv, Kind::FullyConnected, Kind::Add, Kind::Sub, Kind::Mul,
      Kind::Div,    Kind::AveragePool2D,   Kind::MaxPool2D,     Kind::L2Pool2D};
  return activation == Activation::None || (bounds_of(activation) && std::ranges::find(kFusing, kind) != kFusing.end());
}

}  // namespace passlens
