// A MobileNetV2-like network for a microcontroller, with what converters commonly leave in one. Its memory peaks in the
// first blocks, and its dilated convolution is spelled with operators that an Ethos-U leaves to the CPU.

#include <fmt/core.h>

#include <cstdint>

#include "ir/values.h"
#include "samples/network.h"

namespace passlens::samples {
namespace {

using Form = Convolution::Form;

constexpr int kExpansion = 4;

Layer with_relu6(Layer layer) {
  layer.activation = Activation::Relu6;
  layer.range = kRelu6Range;
  return layer;
}

TensorId stem(Network& net, TensorId x) {
  net.enter("stem");
  x = net.layer("conv", net.pad(x, {0, 1}), {.channels = 8, .kernel = 3, .stride = 2, .range = kRelu6Range});
  return net.apply("relu6", Clamp{.input = x, .bounds = {0, 6}});
}

TensorId depthwise(Network& net, TensorId x, int stride) {
  return net.layer("depthwise", net.pad(x, {2 - stride, 1}),
                   with_relu6({.form = Form::Depthwise, .kernel = 3, .stride = stride}));
}

TensorId between_space_and_batch(Network& net, std::string_view name, Kind kind, TensorId x, int margin) {
  Tensor margins = reshaped(make_ints(Ints(4, margin)), {2, 2});
  margins.name = "margins";
  const TensorId block = net.add_indices({2, 2}, "block_shape");
  return net.apply(name, Operator{.kind = kind, .inputs = {x, block, net.add(std::move(margins))}});
}

TensorId dilated_depthwise(Network& net, TensorId x) {
  x = between_space_and_batch(net, "space_to_batch", Kind::SpaceToBatchNd, x, 2);
  x = net.layer("depthwise", x, with_relu6({.form = Form::Depthwise, .kernel = 3}));
  return between_space_and_batch(net, "batch_to_space", Kind::BatchToSpaceNd, x, 0);
}

enum class Block : std::uint8_t { Strided, Residual, ResidualInNchw, Dilated };

TensorId block(Network& net, int index, TensorId x, int channels, Block kind) {
  net.enter(fmt::format("block_{}", index));
  TensorId y = net.layer("expand", x, with_relu6({.channels = kExpansion * net.shape_of(x)[3]}));
  // TFLite Micro's SPACE_TO_BATCH_ND pads with a stored 0, whatever the zero point.
  if (kind == Block::Dilated) y = net.ranged(y, {-6.4F, 6.35F});
  y = kind == Block::Dilated ? dilated_depthwise(net, y) : depthwise(net, y, kind == Block::Strided ? 2 : 1);
  y = net.layer("project", y, {.channels = channels});
  if (kind == Block::Strided) return y;
  if (kind == Block::ResidualInNchw) {
    y = net.to_nchw(y);
    x = net.apply("shortcut_to_nchw", Permutation{.input = x, .order = {0, 3, 1, 2}});
  }
  y = net.ranged(net.apply("add", Arithmetic{Arithmetic::Form::Add, x, y}), {-6, 6});
  return kind == Block::ResidualInNchw ? net.to_nhwc(y) : y;
}

TensorId head(Network& net, TensorId x) {
  constexpr int kFeatures = 128;
  net.enter("head");
  x = net.layer("conv", x, with_relu6({.channels = kFeatures}));
  x = net.apply("requantize", Operator{.kind = Kind::Quantize, .inputs = {x}});
  x = net.apply("pool", Reduction{.input = x, .axes = {1, 2}});
  x = net.reshape("flatten", net.reshape("squeeze", x, {1, 1, kFeatures}), {1, kFeatures});
  x = net.reshape("dropout", x, {1, kFeatures});
  return net.softmax(net.layer("logits", x, {.form = Form::Dense, .channels = 10, .range = {-8, 8}}));
}

}  // namespace

Model make_int8_classifier() {
  Network net;
  TensorId x = stem(net, net.input("image", {1, 128, 128, 3}, DataType::Int8));
  x = block(net, 1, x, 16, Block::Strided);
  x = block(net, 2, x, 16, Block::ResidualInNchw);
  x = block(net, 3, x, 24, Block::Strided);
  x = block(net, 4, x, 24, Block::Residual);
  x = block(net, 5, x, 40, Block::Strided);
  x = block(net, 6, x, 40, Block::Dilated);
  return net.model(head(net, x), "scores");
}

}  // namespace passlens::samples
