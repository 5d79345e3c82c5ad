#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "ir/views/layers.h"
#include "ir/views/movement.h"
#include "npu/operands.h"
#include "npu/rules.h"

namespace passlens::npu {
namespace {

/// The first offence among all the operator's tensors, weights and parameters included.
std::string any_tensor(const Subject& subject, std::string (*offence)(const Tensor&)) {
  for (const TensorIds* ids : {&subject.op.inputs, &subject.op.outputs}) {
    for (const TensorId id : *ids) {
      if (id == TensorId::None) continue;
      if (std::string found = offence(subject.graph[id]); !found.empty()) return found;
    }
  }
  return {};
}

std::string about(const Tensor& tensor, std::string_view fault) {
  return fmt::format("{} {}", tensor.name.empty() ? "a tensor" : "'" + tensor.name + "'", fault);
}

std::string dynamic_axis(const Subject& subject) {
  return any_tensor(subject, [](const Tensor& tensor) {
    for (int axis = 1; axis < tensor.shape.rank(); ++axis)
      if (tensor.shape.is_dynamic(axis)) return about(tensor, "is " + tensor.shape.text());
    return std::string();
  });
}

std::string unsupported_type(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) {
    return type != DataType::Int8 && type != DataType::UInt8 && type != DataType::Int16 && type != DataType::Int32 &&
           type != DataType::Int64 && type != DataType::Bool;
  });
}

std::string shapeless(const Subject& subject) {
  return any_tensor(subject, [](const Tensor& tensor) {
    return tensor.shape.rank() == 0 && !tensor.data ? about(tensor, "is a scalar") : "";
  });
}

std::string unquantised(const Subject& subject) {
  for (const Tensor* tensor : subject.data)
    if (bits_of(tensor->type) <= 16 && tensor->type != DataType::Bool && tensor->quantization.scales.empty())
      return about(*tensor, "has no scale");
  return {};
}

std::string per_channel(const Subject& subject) {
  return any_tensor(subject, [](const Tensor& tensor) {
    return tensor.quantization.is_per_channel()
               ? about(tensor, fmt::format("has {} scales", tensor.quantization.scales.size()))
               : "";
  });
}

std::string zero_point(const Subject& subject) {
  for (const Tensor* tensor : subject.data) {
    const std::int64_t zero = tensor->quantization.zero_point();
    const bool is_input = subject.graph.producer(tensor->id) != &subject.op;
    const int bits = bits_of(tensor->type);
    const bool must_be_zero = subject.on_u85 ? bits > 8 && is_input : bits == 32;
    const bool in_range =
        tensor->type == DataType::UInt8 ? zero >= 0 : !subject.on_u85 || (zero >= -128 && zero <= 127);
    if (must_be_zero ? zero != 0 : !in_range)
      return about(*tensor, fmt::format("is {} with zero point {}", name_of(tensor->type), zero));
  }
  return {};
}

Convolution layer_of(const Subject& subject) {
  return as_convolution(subject.graph, &subject.op).value_or(Convolution{});
}

std::string weight_type(const Subject& subject) {
  const Tensor& weights = subject.graph[layer_of(subject).weights];
  if (bits_of(weights.type) != 8) return fmt::format("they are {}", name_of(weights.type));
  return weights.quantization.scales.empty() ? "they have no scale" : "";
}

std::string bias(const Subject& subject) {
  const TensorId id = layer_of(subject).bias;
  if (id == TensorId::None) return {};
  const Tensor& bias = subject.graph[id];
  if (!bias.is_constant()) return "it is computed at run time";
  if (bias.type == DataType::Int32) return {};
  if (bias.type != DataType::Int64) return fmt::format("it is {}", name_of(bias.type));
  for (const std::int64_t value : stored_integers(bias))
    if (value >= std::int64_t{1} << (subject.on_u85 ? 48 : 40)) return "it holds " + with_commas(value);
  return {};
}

std::string computed_parameters(const Subject& subject) {
  for (std::size_t index = 1; index < subject.op.inputs.size(); ++index) {
    const TensorId id = subject.op.inputs[index];
    if (id != TensorId::None && !subject.graph[id].is_constant())
      return about(subject.graph[id], "is computed at run time");
  }
  return {};
}

std::string mixed_scales(const Subject& subject) {
  for (const Tensor* tensor : subject.data)
    if (!tensor->quantization.means_the_same_as(subject.output().quantization))
      return about(*tensor, "differs from the output");
  return {};
}

std::string transposed_size(const Subject& subject) {
  const Window window = layer_of(subject).window;
  const Ints input = widened(sizes_for_vela(subject.input()), 4);
  const Ints output = widened(sizes_for_vela(subject.output()), 4);
  for (const std::size_t axis : {0U, 1U}) {
    const int overhang =
        window.mode == Window::Mode::Same ? 0 : std::max(window.kernel.at(axis) - window.stride.at(axis), 0);
    if (std::int64_t{input[axis + 1]} * window.stride.at(axis) + overhang != output[axis + 1])
      return "the output is " + subject.output().shape.text();
  }
  return {};
}

std::string softmax_rows(const Subject& subject) {
  const Ints sizes = widened(sizes_for_vela(subject.input()), 3);
  const std::int64_t rows = product(std::span(sizes).last(3).first(2));
  return rows > 1 << 16 ? "there are " + with_commas(rows) : "";
}

/// For the last four axes, the size of each that a MEAN reduces, and 0 for the others.
Ints reduced_sizes(const Subject& subject) {
  const Ints sizes = sizes_for_vela(subject.input());
  Ints reduced(std::max<std::size_t>(sizes.size(), 4));
  for (const int axis : as_reduction(subject.graph, &subject.op).value_or(Reduction{}).axes)
    reduced.at(reduced.size() - sizes.size() + static_cast<std::size_t>(axis)) =
        sizes.at(static_cast<std::size_t>(axis));
  return {reduced.end() - 4, reduced.end()};
}

std::string mean_batch(const Subject& subject) {
  const Ints sizes = widened(sizes_for_vela(subject.input()), 4);
  return sizes[sizes.size() - 4] > 1 ? "the shape is " + subject.input().shape.text() : "";
}

std::string mean_over_depth(const Subject& subject) {
  const Ints sizes = widened(sizes_for_vela(subject.input()), 3);
  const bool is_flat = std::find(sizes.end() - 3, sizes.end(), 1) != sizes.end();
  return reduced_sizes(subject)[3] > 0 && !is_flat ? "the shape is " + subject.input().shape.text() : "";
}

std::string mean_size(const Subject& subject) {
  const Ints reduced = reduced_sizes(subject);
  const DataType type = subject.input().type;
  const int bits = type == DataType::Int8 ? 24 : type == DataType::UInt8 ? 23 : 16;
  const bool fits = *std::max_element(reduced.begin(), reduced.end()) <= 4096 && product(reduced) <= 1 << bits;
  return fits ? "" : fmt::format("it averages {} values", with_commas(product(reduced)));
}

std::string slice_stride(const Subject& subject) {
  const Ints strides = constant_ints(subject.graph, subject.op.input(3)).value_or(Ints{});
  const std::size_t rank = subject.input().shape.sizes().size();
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const bool is_spatial = axis + 2 == rank || axis + 3 == rank;
    if (strides[axis] < 1 || (strides[axis] > 1 && !is_spatial)) return "the strides are " + joined(strides);
  }
  return {};
}

std::string lstm_variant(const Subject& subject) {
  const auto has = [&](std::size_t index) { return subject.op.input(index) != TensorId::None; };
  for (std::size_t index = 1; index <= 8; ++index)
    if (!has(index) || !subject.graph[subject.op.input(index)].is_constant()) return "a gate has no constant weights";
  if (has(9) || has(10) || has(11)) return "it has peepholes";
  if (has(16) || has(17)) return "it has a projection";
  return has(20) || has(21) || has(22) || has(23) ? "it has layer normalisation" : "";
}

std::string u85_resize_factor(const Subject& subject) {
  const Ints input = widened(sizes_for_vela(subject.input()), 4);
  const Ints output = widened(sizes_for_vela(subject.output()), 4);
  const bool aligned = subject.op.attributes.flag("align_corners");
  const bool centred = subject.op.attributes.flag("half_pixel_centers") || (!aligned && !is_bilinear(subject.op));
  if (aligned && centred) return "it has both align_corners and half_pixel_centers";
  for (const std::size_t axis : {1U, 2U}) {
    const int corner = aligned && input[axis] > 1 ? 1 : 0;
    const int from = std::max(input[axis] - corner, 1);
    const int to = output[axis] - corner;
    const bool doubles = to % from == 0 && std::has_single_bit(static_cast<unsigned>(to / from));
    if (to / from > (centred ? 1024 : 2048) || (is_bilinear(subject.op) && !doubles && (input[1] > 1 || input[2] > 1)))
      return fmt::format("it scales by {}/{}", to, from);
  }
  return {};
}

std::string gather_axis(const Subject& subject) {
  int axis = subject.op.attributes.integer("axis");
  if (axis < 0) axis += subject.input().shape.rank();
  const int batch_dims = subject.op.attributes.integer("batch_dims");
  return axis == batch_dims ? "" : fmt::format("the axis is {} and batch_dims is {}", axis, batch_dims);
}

std::string scatter_indices(const Subject& subject) {
  if (!subject.input().is_constant() || !constant_ints(subject.graph, subject.op.input(2)))
    return "they are computed at run time";
  if (widened(subject.input().shape.sizes(), 1).back() != 1) return "their shape is " + subject.input().shape.text();
  std::vector<std::int64_t> indices = stored_integers(subject.input());
  std::sort(indices.begin(), indices.end());
  const auto repeated = std::adjacent_find(indices.begin(), indices.end());
  return repeated == indices.end() ? "" : fmt::format("{} occurs twice", *repeated);
}

std::string reversed_axes(const Subject& subject) {
  const std::optional<Ints> axes = constant_ints(subject.graph, subject.op.input(1));
  return !axes ? "the axes are computed at run time" : axes->empty() ? "" : "it reverses axis " + joined(*axes);
}

template <bool (*kIsWrong)(DataType)>
std::string type_where(const Subject& subject) {
  return checks::type_where(subject, kIsWrong);
}
template <bool (*kIsWrong)(DataType)>
std::string input_where(const Subject& subject) {
  return kIsWrong(subject.input().type) ? fmt::format("it is {}", name_of(subject.input().type)) : "";
}
bool is_bool(DataType type) {
  return type == DataType::Bool;
}
bool is_32_bit(DataType type) {
  return bits_of(type) == 32;
}
bool is_64_bit(DataType type) {
  return bits_of(type) == 64;
}
bool is_wide(DataType type) {
  return bits_of(type) > 16;
}
bool is_not_8_bit(DataType type) {
  return bits_of(type) != 8;
}
bool is_not_int8(DataType type) {
  return type != DataType::Int8;
}
bool is_not_signed(DataType type) {
  return type != DataType::Int8 && type != DataType::Int16;
}

}  // namespace

std::span<const Rule> tflite_rules() {
  using enum Kind;
  using enum Npus;
  static const std::vector kLayers{Conv2D, DepthwiseConv2D, FullyConnected, TransposeConv};
  static const std::vector kResizes{ResizeBilinear, ResizeNearestNeighbor};
  static const std::vector<Rule> kRules{
      {All, {}, "only the batch may be dynamic", dynamic_axis, "freeze-shapes"},
      {All, {}, "tensors must be integers", unsupported_type},
      {U55, {}, "this NPU has no booleans", type_where<is_bool>},
      {All, {}, "computed tensors must have a shape", shapeless, {}, {ReadVariable, AssignVariable}},
      {All,
       {},
       "8-bit and 16-bit tensors must be quantised",
       unquantised,
       {},
       {ArgMax, MirrorPad, Quantize, Transpose, Gather, Select, SelectV2, ScatterNd, Pad, PadV2, ReduceAll, ReduceAny,
        ExpandDims, ReadVariable, AssignVariable}},
      {All, {BatchMatMul}, "both operands must have a single scale", per_channel, "convert-matmul-to-fully-connected"},
      {All, {}, "each tensor must have a single scale", per_channel, {}, kLayers},
      {All,
       {Slice, StridedSlice, Mean, Pad, PadV2, MirrorPad, Transpose, Sum, ReduceMax, ReduceMin, ReduceAny, ReduceAll},
       "parameters must be constant",
       computed_parameters,
       "freeze-shapes"},
      {All,
       {Conv2D, DepthwiseConv2D, FullyConnected, TransposeConv, AveragePool2D, MaxPool2D, Mean, Pad, PadV2, Transpose,
        Sum, ReduceMax, ReduceMin, ReduceAny, ReduceAll},
       "sizes and options must be known",
       checks::no_view},
      {All, kLayers, "weights must be quantised to 8 bits", weight_type},
      {All, kLayers, "the weights of one channel must not overflow the accumulator", checks::weight_sum},
      {All, kLayers, "the bias must be an integer constant that fits the accumulator", bias},
      {All, {Minimum, Maximum}, "inputs and output must be quantised alike", mixed_scales},
      {All, {AveragePool2D}, "with padding, the kernel must be at most 8x8", checks::padded_average_size},
      {All,
       {AveragePool2D, MaxPool2D},
       "the kernel must have at most 256 rows and 65,536 cells",
       checks::pool_size,
       "split-large-pool"},
      {All,
       {TransposeConv},
       "the output must be the input times the stride, plus any overhang of a VALID kernel",
       transposed_size},
      {All, {Rsqrt, Log}, "tensors must be int8 or int16", type_where<is_not_signed>},
      {All, {Gelu}, "tensors must be 8-bit", type_where<is_not_8_bit>},
      {All, {Elu}, "tensors must be int8", type_where<is_not_int8>},
      {All, {Softmax}, "there must be at most 65,536 rows", softmax_rows},
      {All, {Mean, Softmax}, "tensors must be 8-bit or 16-bit", type_where<is_wide>},
      {All, {Mean}, "the batch must be 1", mean_batch},
      {All, {Mean}, "a mean over channels needs a height, width or depth of 1", mean_over_depth, "move-mean-off-depth"},
      {All, {Mean}, "an averaged axis must be at most 4,096 long, and the sum must fit 32 bits", mean_size},
      {All, {StridedSlice}, "strides must be positive, and 1 except along height and width", slice_stride},
      {All, {UnidirectionalSequenceLstm}, "it must be a plain LSTM with four gates", lstm_variant},
      {All,
       {},
       "zero points must be in range, and 0 for wide inputs",
       zero_point,
       {},
       {AveragePool2D, ResizeBilinear, ResizeNearestNeighbor, Div, UnidirectionalSequenceLstm}},

      {U55,
       {},
       "this operator has no 32-bit form",
       type_where<is_32_bit>,
       {},
       {Sum, ArgMax, Transpose, MirrorPad, Add, Mul, Sub, BatchMatMul, FullyConnected, Reshape, Squeeze, ExpandDims,
        Neg}},
      {U55, {}, "this operator has no 64-bit form", type_where<is_64_bit>, {}, {ArgMax}},
      {U55, {DepthwiseConv2D}, "strides must be at most 3", checks::stride},
      {U55, {Conv2D, AveragePool2D, MaxPool2D}, "with padding or dilation, strides must be at most 3", checks::stride},
      {U55,
       {TransposeConv},
       "strides must be 1x1 or 2x2, or 2 along the only axis longer than 1",
       checks::transposed_stride,
       "convert-strided-transpose-conv"},
      {U55, {ReverseV2}, "this NPU cannot reverse an axis", reversed_axes},
      {U55,
       {BatchMatMul, FullyConnected},
       "a product of two computed matrices must be int8, with rows of at most 65,536",
       checks::narrow_matmul,
       "convert-matmul-to-fully-connected"},
      {U55, {ArgMax}, "it must run along the last axis", checks::arg_max_axis},
      {U55, {ArgMax}, "there must be at most 127 channels", checks::arg_max_depth},
      {U55, {Transpose}, "int32 can only swap the height and width, or the width and depth", checks::wide_transpose},
      {U55, {Transpose}, "the axes that are swapped as one must span at most 65,536 elements", checks::large_transpose},
      {U55, kResizes, "it must scale both axes by 2, 4 or 8, and only by 2 if bilinear with half-pixel centres",
       checks::resize_factor, "split-large-resize"},

      {U85, kResizes, "it must scale by at most 1,024, and by a power of 2 if bilinear", u85_resize_factor},
      {U85, {Gather}, "it must gather along the first axis after the batch", gather_axis},
      {U85, {ScatterNd}, "indices must be a column of distinct constants", scatter_indices},

      // Vela's own checks let these through, and it fails later.
      {All, {ArgMax, HardSwish}, "the input must be 8-bit", input_where<is_not_8_bit>, {}, {}, true},
      {U85,
       {AveragePool2D, BatchMatMul, Exp, LeakyRelu, Logistic, MaxPool2D, Prelu, Quantize, Relu, Relu0To1, Relu6,
        ReluN1To1, ResizeBilinear, ResizeNearestNeighbor, SquaredDifference, Tanh},
       "the input must be 8-bit or 16-bit",
       input_where<is_wide>,
       {},
       {},
       true},
      {U85,
       {Abs, Add, Cast, Div, Equal, Greater, GreaterEqual, Less, LessEqual, Maximum, Minimum, Mul, Neg, NotEqual,
        ReduceMax, ReduceMin, Sub, Sum},
       "the input must have at most 32 bits",
       input_where<is_64_bit>,
       {},
       {},
       true},
  };
  return kRules;
}

}  // namespace passlens::npu
