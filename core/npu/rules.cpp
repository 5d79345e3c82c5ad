#include "npu/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "base/text.h"
#include "ir/values.h"
#include "ir/views/arithmetic.h"
#include "ir/views/layers.h"
#include "ir/views/movement.h"
#include "npu/box.h"
#include "npu/operands.h"

namespace passlens::npu {
namespace {

constexpr std::array kOnEveryNpu{
    Kind::Abs, Kind::Add, Kind::ArgMax, Kind::AveragePool2D, Kind::BatchMatMul, Kind::Concatenation, Kind::Conv2D,
    Kind::DepthwiseConv2D, Kind::Elu, Kind::Exp, Kind::ExpandDims, Kind::FullyConnected, Kind::Gelu, Kind::HardSwish,
    Kind::LeakyRelu, Kind::Log, Kind::Logistic, Kind::MaxPool2D, Kind::Maximum, Kind::Mean, Kind::Minimum,
    Kind::MirrorPad, Kind::Mul, Kind::Neg, Kind::Pack, Kind::Pad, Kind::PadV2, Kind::Prelu, Kind::Quantize,
    Kind::ReduceMax, Kind::ReduceMin, Kind::Relu, Kind::Relu0To1, Kind::Relu6, Kind::ReluN1To1, Kind::Reshape,
    Kind::ResizeBilinear, Kind::ResizeNearestNeighbor, Kind::ReverseV2, Kind::Rsqrt, Kind::Slice, Kind::Softmax,
    Kind::Split, Kind::SplitV, Kind::SquaredDifference, Kind::Squeeze, Kind::StridedSlice, Kind::Sub, Kind::Sum,
    Kind::Tanh, Kind::Tile, Kind::Transpose, Kind::TransposeConv, Kind::UnidirectionalSequenceLstm, Kind::Unpack,
    // TOSA
    Kind::TosaAbs, Kind::TosaAdd, Kind::TosaArgMax, Kind::TosaArithmeticRightShift, Kind::TosaAvgPool2D, Kind::TosaCast,
    Kind::TosaClamp, Kind::TosaClz, Kind::TosaConcat, Kind::TosaConst, Kind::TosaConstShape, Kind::TosaConv2D,
    Kind::TosaConv3D, Kind::TosaDepthwiseConv2D, Kind::TosaIdentity, Kind::TosaLogicalLeftShift, Kind::TosaMatMul,
    Kind::TosaMaxPool2D, Kind::TosaMaximum, Kind::TosaMinimum, Kind::TosaMul, Kind::TosaNegate, Kind::TosaPad,
    Kind::TosaReduceMax, Kind::TosaReduceMin, Kind::TosaReduceSum, Kind::TosaRescale, Kind::TosaReshape,
    Kind::TosaResize, Kind::TosaReverse, Kind::TosaSlice, Kind::TosaSub, Kind::TosaTable, Kind::TosaTile,
    Kind::TosaTranspose, Kind::TosaTransposeConv2D,
    // What the lowering passes make for the NPU
    Kind::Copy, Kind::LookUp, Kind::NpuAdd, Kind::NpuClz, Kind::NpuMul, Kind::NpuReduceMax, Kind::NpuReduceSum,
    Kind::NpuShiftLeft, Kind::NpuShiftRight, Kind::NpuSub, Kind::UpscaledConv};

constexpr std::array kOnlyOnU85{
    Kind::AssignVariable, Kind::Cast, Kind::Div, Kind::Equal, Kind::Gather, Kind::Greater, Kind::GreaterEqual,
    Kind::Less, Kind::LessEqual, Kind::LogicalAnd, Kind::LogicalNot, Kind::LogicalOr, Kind::NotEqual,
    Kind::ReadVariable, Kind::ReduceAll, Kind::ReduceAny, Kind::ScatterNd, Kind::Select, Kind::SelectV2,
    // TOSA
    Kind::TosaBitwiseAnd, Kind::TosaBitwiseNot, Kind::TosaBitwiseOr, Kind::TosaBitwiseXor, Kind::TosaCondIf,
    Kind::TosaEqual, Kind::TosaGather, Kind::TosaGreater, Kind::TosaGreaterEqual, Kind::TosaIntDiv,
    Kind::TosaLogicalAnd, Kind::TosaLogicalNot, Kind::TosaLogicalOr, Kind::TosaLogicalRightShift, Kind::TosaLogicalXor,
    Kind::TosaReduceAll, Kind::TosaReduceAny, Kind::TosaScatter, Kind::TosaSelect, Kind::TosaWhileLoop};

/// Of a convolution or pool that has passed no_view().
Window window_of(const Subject& subject) {
  if (const auto pool = as_pool(subject.graph, &subject.op)) return pool->window;
  return as_convolution(subject.graph, &subject.op).value_or(Convolution{}).window;
}

std::string kernel_text(const Window& window) {
  return fmt::format("the kernel is {}x{}", window.kernel[0], window.kernel[1]);
}
std::string stride_text(const Window& window) {
  return fmt::format("the stride is {}x{}", window.stride[0], window.stride[1]);
}

bool has_view(const Graph& graph, const Operator& op) {
  switch (info_of(op.kind).category) {
    case Category::Convolution:
    case Category::Dense: return as_convolution(graph, &op).has_value();
    case Category::Pool: return as_pool(graph, &op).has_value();
    case Category::Reduction: return as_reduction(graph, &op).has_value();
    case Category::Layout: return as_permutation(graph, &op).has_value();
    default: return as_padding(graph, &op).has_value();
  }
}

}  // namespace

bool has_kernel(Kind kind, bool on_u85) {
  return std::find(kOnEveryNpu.begin(), kOnEveryNpu.end(), kind) != kOnEveryNpu.end() ||
         (on_u85 && std::find(kOnlyOnU85.begin(), kOnlyOnU85.end(), kind) != kOnlyOnU85.end());
}

namespace checks {

std::string type_where(const Subject& subject, bool (*is_wrong)(DataType)) {
  for (std::size_t index = 0; index < subject.data.size(); ++index) {
    const DataType type = subject.data[index]->type;
    const bool is_input = index + subject.op.outputs.size() < subject.data.size();
    if (is_wrong(type)) return fmt::format("the {} is {}", is_input ? "input" : "output", name_of(type));
  }
  return {};
}

std::string no_view(const Subject& subject) {
  return has_view(subject.graph, subject.op) ? "" : "they are computed at run time";
}

std::string weight_sum(const Subject& subject) {
  const Convolution layer = as_convolution(subject.graph, &subject.op).value_or(Convolution{});
  const Tensor& weights = subject.graph[layer.weights];
  const std::int64_t most = std::int64_t{127} << (subject.on_u85 && bits_of(subject.input().type) > 8 ? 24 : 16);
  if (!weights.is_constant() || layer.output_channels == 0 ||
      255 * (weights.shape.elements() / layer.output_channels) < most)
    return {};

  std::vector<std::int64_t> sums(static_cast<std::size_t>(layer.output_channels));
  std::int64_t index = 0;
  for (const std::int64_t weight : stored_integers(weights))
    sums.at(static_cast<std::size_t>(layer.output_channel_of(index++))) += std::abs(weight - layer.weight_zero_point);
  const std::int64_t largest = *std::max_element(sums.begin(), sums.end());
  return largest > most ? fmt::format("they add up to {}", with_commas(largest)) : "";
}

std::string pool_size(const Subject& subject) {
  const Window window = window_of(subject);
  return window.kernel[0] > 256 || product(window.kernel) > kLongestAxis ? kernel_text(window) : "";
}

std::string padded_average_size(const Subject& subject) {
  const Window window = window_of(subject);
  return window.pads() && std::max(window.kernel[0], window.kernel[1]) > 8 ? kernel_text(window) : "";
}

std::string stride(const Subject& subject) {
  const Window window = window_of(subject);
  if (std::max(window.stride[0], window.stride[1]) <= 3) return {};
  if (info_of(subject.op.kind).block == NpuBlock::Depthwise) return stride_text(window);
  // Without padding, Vela runs the operator once for each output position.
  const Ints output = widened(sizes_for_vela(subject.output()), 4);
  const bool moves_far = (window.stride[0] > 3 && output[1] > 1) || (window.stride[1] > 3 && output[2] > 1);
  return moves_far && (window.pads() || product(window.dilation) > 1) ? stride_text(window) : "";
}

std::string transposed_stride(const Subject& subject) {
  const Window window = window_of(subject);
  const Ints input = widened(sizes_for_vela(subject.input()), 4);
  for (const std::size_t axis : {0U, 1U}) {
    const bool is_flat = input[axis + 1] == 1 && window.kernel.at(axis) == 1;
    if (window.stride.at(axis) > 2 || (window.stride.at(axis) < window.stride.at(1 - axis) && !is_flat))
      return stride_text(window);
  }
  return {};
}

std::string arg_max_axis(const Subject& subject) {
  const Ints axis = subject.op.kind == Kind::TosaArgMax
                        ? Ints{subject.op.attributes.integer("axis")}
                        : constant_ints(subject.graph, subject.op.input(1)).value_or(Ints{});
  if (axis.empty()) return "the axis is computed at run time";
  const int rank = subject.input().shape.rank();
  return axis[0] == -1 || axis[0] == rank - 1 ? "" : fmt::format("the axis is {} of {}", axis[0], rank);
}

std::string arg_max_depth(const Subject& subject) {
  const int depth = widened(sizes_for_vela(subject.input()), 1).back();
  return depth > 127 ? fmt::format("there are {}", depth) : "";
}

std::string wide_transpose(const Subject& subject) {
  if (subject.input().type != DataType::Int32) return {};
  const Ints order = as_permutation(subject.graph, &subject.op).value_or(Permutation{}).order;
  if (order.size() > 4) return fmt::format("the rank is {}", order.size());
  Ints full(4);
  std::iota(full.begin(), full.end(), 0);
  const auto added = static_cast<int>(full.size() - order.size());
  std::transform(order.begin(), order.end(), full.begin() + added, [&](int axis) { return axis + added; });
  const bool single = widened(sizes_for_vela(subject.input()), 4)[0] == 1;
  const bool possible = is_identity(full) || full == Ints{0, 1, 3, 2} || (single && full == Ints{0, 2, 1, 3}) ||
                        (single && subject.op.kind == Kind::TosaTranspose && full == Ints{0, 3, 2, 1});
  return possible ? "" : fmt::format("the order is {}", joined(order));
}

std::string large_transpose(const Subject& subject) {
  Ints sizes = sizes_for_vela(subject.input());
  const bool is_3d = sizes.size() <= 3 || product(std::span(sizes).first(sizes.size() - 3)) == 1;
  std::sort(sizes.rbegin(), sizes.rend());
  // Any two axes may have to be swapped across all the others.
  const std::int64_t longest =
      product(std::span(sizes).first(is_3d ? std::min<std::size_t>(sizes.size(), 1) : sizes.size() - 2));
  return longest > kLongestAxis ? "the shape is " + subject.input().shape.text() : "";
}

std::string resize_factor(const Subject& subject) {
  const Ints input = widened(sizes_for_vela(subject.input()), 4);
  const Ints output = widened(sizes_for_vela(subject.output()), 4);
  const bool centred = is_bilinear(subject.op) && subject.op.attributes.flag("half_pixel_centers");
  if ((input[1] == 1 && input[2] == 1) || (input == output && !centred)) return {};

  const auto factors = [&](int corner) {
    const auto along = [&](std::size_t axis) {
      return output[axis] == 1 && corner == 1 ? 1 : static_cast<double>(output[axis] - corner) / (input[axis] - corner);
    };
    return std::array{along(1), along(2)};
  };
  const auto possible = [&](const std::array<double, 2>& factor) {
    const bool is_line = !centred && ((output[1] == 1 && factor[0] == 1) || (output[2] == 1 && factor[1] == 1));
    const double larger = std::max(factor[0], factor[1]);
    return (factor[0] == factor[1] || is_line) && (larger == 2 || (!centred && (larger == 4 || larger == 8)));
  };
  const auto factor = factors(subject.op.attributes.flag("align_corners") ? 1 : 0);
  if (possible(factor) || (subject.op.kind == Kind::TosaResize && possible(factors(1)))) return {};
  return fmt::format("it scales by {:.4g} and {:.4g}", factor[0], factor[1]);
}

std::string narrow_matmul(const Subject& subject) {
  if (subject.op.kind == Kind::FullyConnected && subject.graph[subject.op.input(1)].is_constant()) return {};
  if (subject.input().type != DataType::Int8) return fmt::format("the input is {}", name_of(subject.input().type));
  const int longest =
      std::max(widened(sizes_for_vela(subject.input()), 1).back(), widened(sizes_for_vela(subject.output()), 1).back());
  return longest > kLongestAxis ? fmt::format("a row has {} elements", with_commas(longest)) : "";
}

}  // namespace checks
}  // namespace passlens::npu
