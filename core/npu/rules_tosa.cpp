#include <fmt/format.h>

#include <algorithm>

#include "ir/views/layers.h"
#include "npu/operands.h"
#include "npu/rules.h"

namespace passlens::npu {
namespace {

std::string not_integer(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) { return !is_integer(type) && type != DataType::Bool; });
}

std::string boolean(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) { return type == DataType::Bool; });
}

std::string not_int32(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) { return type != DataType::Int32; });
}

std::string wider_than_8(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) { return bits_of(type) > 8; });
}

std::string wider_than_16(const Subject& subject) {
  return checks::type_where(subject, [](DataType type) { return bits_of(type) > 16; });
}

std::string truncating_shift(const Subject& subject) {
  return subject.op.attributes.flag("round") ? "" : "round is false";
}

std::string narrowing_cast(const Subject& subject) {
  const bool narrows = subject.input().type == DataType::Int32 && bits_of(subject.output().type) < 32;
  return narrows ? fmt::format("the output is {}", name_of(subject.output().type)) : "";
}

std::string not_rescaled(const Subject& subject) {
  const TensorId result = subject.op.output();
  const auto uses = subject.graph.uses(result);
  const bool rescaled = uses.size() == 1 && subject.graph[uses.front().op].kind == Kind::TosaRescale;
  return rescaled && !subject.graph.is_output(result) ? "" : "it is used as it is";
}

std::string bare_int48(const Subject& subject) {
  return subject.output().type == DataType::Int48 ? not_rescaled(subject) : "";
}
std::string bare_bilinear(const Subject& subject) {
  return is_bilinear(subject.op) ? not_rescaled(subject) : "";
}

std::string computed_weights(const Subject& subject) {
  const auto is_constant = [&](TensorId id) { return constant_behind(subject.graph, id) != nullptr; };
  return is_constant(subject.op.input(1)) && is_constant(subject.op.input(2)) ? "" : "they are computed at run time";
}

std::string kernel_size(const Subject& subject) {
  const Window window = as_convolution(subject.graph, &subject.op).value_or(Convolution{}).window;
  const bool fits = window.kernel[0] <= 64 && product(window.kernel) <= 4096;
  return fits ? "" : fmt::format("the kernel is {}x{}", window.kernel[0], window.kernel[1]);
}

std::string kernel_depth(const Subject& subject) {
  const int depth = widened(subject.graph[subject.op.input(1)].shape.sizes(), 5)[1];
  return depth == 1 ? "" : fmt::format("it has {}", depth);
}

std::string reversed_axis(const Subject& subject) {
  const int axis = subject.op.attributes.integer("axis");
  const int rank = subject.input().shape.rank();
  return axis == rank - 2 || axis == rank - 3 ? "" : fmt::format("the axis is {} of {}", axis, rank);
}

}  // namespace

std::span<const Rule> tosa_rules() {
  using enum Kind;
  using enum Npus;
  static const std::vector kLayers{TosaConv2D, TosaDepthwiseConv2D, TosaTransposeConv2D};
  static const std::vector<Rule> kRules{
      {All, {}, "tensors must be integers", not_integer},
      {All, {TosaConv3D, TosaTransposeConv2D}, "weights and bias must be constant", computed_weights},
      {All,
       {TosaConv2D, TosaDepthwiseConv2D, TosaTransposeConv2D, TosaAvgPool2D, TosaMaxPool2D, TosaPad, TosaTranspose},
       "zero points, amounts and values must be constant",
       checks::no_view},
      {U55, {}, "this NPU has no booleans", boolean},
      {U55, kLayers, "weights and bias must be constant", computed_weights},
      {U55, kLayers, "the kernel must have at most 64 rows and 4,096 cells", kernel_size},
      {U55, kLayers, "the weights of one channel must not overflow the accumulator", checks::weight_sum},
      {U55,
       {TosaConv2D, TosaConv3D, TosaDepthwiseConv2D, TosaTransposeConv2D},
       "an int48 result must go to one RESCALE alone",
       bare_int48},
      {U55, {TosaConv3D}, "the kernel must have one plane", kernel_depth},
      {U55,
       {TosaConv2D, TosaDepthwiseConv2D, TosaAvgPool2D, TosaMaxPool2D},
       "strides must be at most 3",
       checks::stride},
      {U55,
       {TosaTransposeConv2D},
       "strides must be 1x1 or 2x2, or 2 along the only axis longer than 1",
       checks::transposed_stride},
      {U55, {TosaAvgPool2D}, "with padding, the kernel must be at most 8x8", checks::padded_average_size},
      {U55,
       {TosaAvgPool2D, TosaMaxPool2D},
       "the kernel must have at most 256 rows and 65,536 cells",
       checks::pool_size},
      {U55, {TosaArithmeticRightShift, TosaLogicalLeftShift}, "tensors must be int32", not_int32},
      {U55, {TosaArithmeticRightShift}, "it must round", truncating_shift},
      {U55, {TosaTable}, "tensors must be int8", wider_than_8},
      {U55, {TosaReduceMax, TosaReduceMin, TosaReverse}, "tensors must be 8-bit or 16-bit", wider_than_16},
      {U55, {TosaReverse}, "it must reverse the height or the width", reversed_axis},
      {U55, {TosaCast}, "int32 cannot be narrowed", narrowing_cast},
      {U55, {TosaArgMax}, "it must run along the last axis", checks::arg_max_axis},
      {U55, {TosaArgMax}, "there must be at most 127 channels", checks::arg_max_depth},
      {U55, {TosaMatMul}, "it must be int8, with rows of at most 65,536", checks::narrow_matmul},
      {U55, {TosaResize}, "it must scale both axes by 2, 4 or 8", checks::resize_factor},
      {U55, {TosaResize}, "a bilinear result must go to one RESCALE alone", bare_bilinear},
      {U55, {TosaTranspose}, "int32 can only swap two of the last three axes", checks::wide_transpose},
      {U55,
       {TosaTranspose},
       "the axes that are swapped as one must span at most 65,536 elements",
       checks::large_transpose},
  };
  return kRules;
}

}  // namespace passlens::npu
