// Convolutions, pools, matrix products and resizing.
#include <algorithm>

#include "base/error.h"
#include "ir/shapes/geometry.h"
#include "ir/shapes/rules.h"

namespace passlens::shapes {
namespace {

Shapes slide(const Operands& in, Size channels) {
  const std::vector<SlidingAxis> axes = sliding_axes(in);
  Sizes sizes{size_of(in.shape(data_slot(in.kind())), 0)};
  for (const SlidingAxis& axis : axes) sizes.push_back(axis.output);
  sizes.push_back(channels);
  return {shape_of(sizes)};
}

void check_zero_points(const Operands& in, std::size_t first) {
  in.expect_elements(first, 1);
  in.expect_elements(first + 1, 1);
}

void check_layer(const Operands& in, Size channels) {
  const Tensor& weights = in.input(1);
  if (weights.shape.elements() == 0) fail("the weights are empty");
  if (in.is_tosa()) check_zero_points(in, 3);
  if (channels.dynamic) return;
  const std::size_t slot = bias_slot(in.kind());
  const bool has_shared_bias = in.is_tosa() && in.shape(slot).elements() == 1;
  if (in.find(slot) != nullptr && !has_shared_bias) in.expect_elements(slot, channels.value);
  const std::int64_t scales = std::ssize(weights.quantization.scales);
  if (weights.is_quantized() && scales > 1 && scales != channels.value) {
    fail("the weights have {} scales for {} output channels", scales, channels.value);
  }
}

void check_multiple(Size whole, Size part, std::string_view what) {
  if (whole.dynamic || part.dynamic) return;
  if (part.value == 0 || whole.value == 0 || whole.value % part.value != 0) {
    fail("{} {} are not a multiple of {}", whole.value, what, part.value);
  }
}

Shapes grouped_convolution(const Operands& in) {
  const Size inputs = size_of(in.shape(0, 4), 3);
  const Size each = size_of(in.shape(1, 4), 3);
  const Size outputs = size_of(in.shape(1), 0);
  check_layer(in, outputs);
  check_multiple(inputs, each, "input channels");
  check_multiple(outputs, {inputs.value / each.value, inputs.dynamic || each.dynamic}, "output channels");
  return slide(in, outputs);
}

/// The arguments are axes of the weights.
Shapes convolve(const Operands& in, int input_axis, int output_axis) {
  const Size outputs = size_of(in.shape(1), output_axis);
  check_layer(in, outputs);
  matched(size_of(in.shape(data_slot(in.kind())), -1), size_of(in.shape(1), input_axis), "input channels");
  return slide(in, outputs);
}

Shapes convolution(const Operands& in) {
  return convolve(in, -1, 0);
}

Shapes convolution_3d(const Operands& in) {
  return in.kind() == Kind::Conv3D ? convolve(in, 3, 4) : convolve(in, 4, 3);
}

Shapes depthwise(const Operands& in) {
  const Size inputs = size_of(in.shape(0, 4), 3);
  Size outputs = size_of(in.shape(1, 4), 3);
  if (in.is_tosa()) {
    outputs.value *= matched(inputs, size_of(in.shape(1), 2), "input channels").value;
  } else {
    matched(size_of(in.shape(1), 0), {1}, "the weights' first size and its required value");
  }
  check_layer(in, outputs);
  check_multiple(outputs, inputs, "output channels");
  return slide(in, outputs);
}

Shapes pool(const Operands& in) {
  if (in.kind() == Kind::TosaAvgPool2D) check_zero_points(in, 1);
  return slide(in, size_of(in.shape(0, 4), 3));
}

Shapes fully_connected(const Operands& in) {
  const Shape& data = in.shape(0);
  const Size units = size_of(in.shape(1, 2), 0);
  const Size columns = size_of(in.shape(1), 1);
  check_layer(in, units);
  if (in.options().flag("keep_num_dims")) {
    matched(size_of(data, -1), columns, "the input's last size and the weights' columns");
    Sizes sizes = sizes_of(data);
    sizes.back() = units;
    return {shape_of(sizes)};
  }
  const bool dynamic = !data.is_static() || columns.dynamic;
  if (!dynamic && data.elements() % columns.value != 0) {
    fail("{} input elements do not make rows of {}", data.elements(), columns.value);
  }
  Shapes shapes{shape_of({{data.elements() / columns.value, dynamic}, units})};
  // Shuffled weights come with a second output, a workspace.
  if (in.op().outputs.size() == 2) shapes.push_back(data);
  return shapes;
}

Shape batch_of(const Shape& matrices) {
  Sizes sizes = sizes_of(matrices);
  sizes.resize(sizes.size() - 2);
  return shape_of(sizes);
}

Shapes matrix_product(const Operands& in) {
  if (in.is_tosa()) check_zero_points(in, 2);
  const int left_inner = in.options().flag("adj_x") ? -2 : -1;
  const int right_inner = in.options().flag("adj_y") ? -1 : -2;
  const Size rows = size_of(in.shape(0), -3 - left_inner);
  const Size columns = size_of(in.shape(1), -3 - right_inner);
  matched(size_of(in.shape(0), left_inner), size_of(in.shape(1), right_inner), "inner sizes");
  Sizes sizes = sizes_of(broadcast(batch_of(in.shape(0)), batch_of(in.shape(1))));
  sizes.insert(sizes.end(), {rows, columns});
  return {shape_of(sizes)};
}

Shapes resize(const Operands& in) {
  const Shape& image = in.shape(0, 4);
  const Ints size = in.ints(1, 2);
  if (std::min({size[0], size[1], image[1], image[2]}) < 1) fail("an image to resize is empty");
  return {image.with(1, size[0]).with(2, size[1])};
}

Shapes tosa_resize(const Operands& in) {
  Sizes sizes = sizes_of(in.shape(0, 4));
  const Ints scale = in.ints(1, 4);
  const Ints offset = in.ints(2, 2);
  const Ints border = in.ints(3, 2);
  for (std::size_t axis = 0; axis < 2; ++axis) {
    const int numerator = scale[2 * axis];
    const int denominator = scale[2 * axis + 1];
    if (numerator < 1 || denominator < 1) fail("the scale is {}/{}", numerator, denominator);
    std::int64_t& size = sizes[axis + 1].value;
    if (size == 0) fail("an image to resize is empty");
    size = ((size - 1) * numerator - offset[axis] + border[axis]) / denominator + 1;
  }
  return {shape_of(sizes)};
}

Shapes real_fourier_transform(const Operands& in) {
  Sizes sizes = sizes_of(in.shape());
  if (sizes.size() < 2) fail("the input has no two axes to transform");
  if (!in.is_tosa()) {
    const Ints length = in.ints(1, 2);
    if (length[0] < 1 || length[1] < 1) fail("the transform's length is {}x{}", length[0], length[1]);
    sizes[sizes.size() - 2] = {length[0]};
    sizes.back() = {length[1]};
  }
  sizes.back().value = sizes.back().value / 2 + 1;
  return Shapes(in.is_tosa() ? 2 : 1, shape_of(sizes));
}

Shapes fourier_transform(const Operands& in) {
  return Shapes(2, matched(in.shape(0, 3), in.shape(1)));
}

const Rules kRules{
    {Kind::Conv2D, grouped_convolution},
    {Kind::TransposeConv, convolution},
    {Kind::TosaConv2D, convolution},
    {Kind::TosaConv3D, convolution},
    {Kind::TosaTransposeConv2D, convolution},
    {Kind::Conv3D, convolution_3d},
    {Kind::Conv3DTranspose, convolution_3d},
    {Kind::DepthwiseConv2D, depthwise},
    {Kind::TosaDepthwiseConv2D, depthwise},
    {Kind::AveragePool2D, pool},
    {Kind::MaxPool2D, pool},
    {Kind::L2Pool2D, pool},
    {Kind::TosaAvgPool2D, pool},
    {Kind::TosaMaxPool2D, pool},
    {Kind::FullyConnected, fully_connected},
    {Kind::BatchMatMul, matrix_product},
    {Kind::TosaMatMul, matrix_product},
    {Kind::ResizeBilinear, resize},
    {Kind::ResizeNearestNeighbor, resize},
    {Kind::TosaResize, tosa_resize},
    {Kind::Rfft2D, real_fourier_transform},
    {Kind::TosaRfft2D, real_fourier_transform},
    {Kind::TosaFft2D, fourier_transform},
};

}  // namespace
}  // namespace passlens::shapes
