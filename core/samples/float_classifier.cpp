// A small MobileNetV3-like network as a PyTorch to ONNX to TFLite conversion leaves it: the graph stays NCHW, so each
// convolution sits between transposes, and padding, batch norm and activations are operators of their own.

#include <fmt/core.h>

#include "samples/network.h"

namespace passlens::samples {
namespace {

using Form = Convolution::Form;
using Binary = Arithmetic::Form;

constexpr int kClasses = 10;
constexpr Bounds kRelu6{0, 6};

TensorId convolve(Network& net, TensorId x, const Layer& layer) {
  const int margin = layer.kernel / 2;
  // TensorFlow-style padding of a strided layer puts the odd cell last.
  if (margin > 0) x = net.pad(x, {margin - (layer.stride - 1), margin}, 2);
  return net.to_nchw(net.layer("conv", net.to_nhwc(x), layer));
}

TensorId batch_norm(Network& net, TensorId x) {
  const Shape per_channel{1, net.shape_of(x)[1], 1, 1};
  x = net.apply("bn/mul", Arithmetic{Binary::Mul, x, net.noise("bn.scale", per_channel, 0.8F, 1.3F)});
  return net.apply("bn/add", Arithmetic{Binary::Add, x, net.noise("bn.shift", per_channel, -0.2F, 0.2F)});
}

TensorId unit(Network& net, std::string scope, TensorId x, const Layer& layer) {
  net.enter(std::move(scope));
  return batch_norm(net, convolve(net, x, layer));
}

TensorId relu6(Network& net, TensorId x) {
  return net.apply("relu6", Clamp{.input = x, .bounds = kRelu6});
}

TensorId hard_swish(Network& net, TensorId x) {
  const TensorId gate = relu6(net, net.apply("shift", Arithmetic{Binary::Add, x, net.scalar("three", 3)}));
  const TensorId gated = net.apply("gate", Arithmetic{Binary::Mul, x, gate});
  return net.apply("hardswish", Arithmetic{Binary::Mul, gated, net.scalar("sixth", 1.0F / 6)});
}

TensorId inverted_residual(Network& net, int index, TensorId x, int channels, int stride) {
  const std::string scope = fmt::format("features/{}", index);
  TensorId y = relu6(net, unit(net, scope + "/expand", x, {.channels = 3 * net.shape_of(x)[1]}));
  y = relu6(net, unit(net, scope + "/depthwise", y, {.form = Form::Depthwise, .kernel = 3, .stride = stride}));
  y = unit(net, scope + "/project", y, {.channels = channels});
  net.enter(scope);
  return net.shape_of(y) == net.shape_of(x) ? net.apply("residual", Arithmetic{Binary::Add, x, y}) : y;
}

/// Two branches that halve the resolution, joined along the channels.
TensorId reduction(Network& net, TensorId x) {
  net.enter("features/3/strided");
  const TensorId strided = relu6(net, convolve(net, x, {.kernel = 3, .stride = 2}));
  net.enter("features/3/pooled");
  const Window halving{.kernel = {2, 2}, .stride = {2, 2}};
  const TensorId pooled =
      net.to_nchw(net.apply("max_pool", Pool{.input = net.to_nhwc(relu6(net, x)), .window = halving}));
  net.enter("features/3");
  return net.apply("cat", Concatenation{.inputs = {strided, pooled}, .axis = 1});
}

/// `x.view(x.size(0), -1)`, which computes its shape at run time.
TensorId flatten(Network& net, TensorId x) {
  const TensorId sizes = net.add(Tensor{.name = "classifier/size", .type = DataType::Int32, .shape = {4}});
  net.emit(
      Operator{.kind = Kind::Shape, .inputs = {x}, .outputs = {sizes}, .attributes = {{"out_type", Symbol{"INT32"}}}});
  const TensorId batch = net.apply("batch", Slice{.input = sizes, .begin = {0}, .size = {1}});
  const TensorId shape = net.apply("shape", Concatenation{.inputs = {batch, net.add_indices({-1}, "rest")}});
  const TensorId flat = net.add_like(x, {1, net.shape_of(x)[1]}, "");
  return net.apply("view", Operator{.kind = Kind::Reshape, .inputs = {x, shape}, .outputs = {flat}});
}

TensorId classifier(Network& net, TensorId x) {
  net.enter("classifier");
  x = flatten(net, net.apply("avgpool", Reduction{.input = x, .axes = {2, 3}}));
  x = net.reshape("dropout", x, net.shape_of(x));
  // The second head was only for training, and nothing reads it.
  net.layer("auxiliary", x, {.form = Form::Dense, .channels = kClasses});
  x = net.layer("linear", x, {.form = Form::Dense, .channels = kClasses});
  return net.softmax(net.apply("temperature", Arithmetic{Binary::Mul, x, net.scalar("inverse_temperature", 0.5F)}));
}

}  // namespace

Model make_float_classifier() {
  Network net;
  TensorId x = net.input("image", {1, 3, 64, 64}, DataType::Float32);
  x = hard_swish(net, unit(net, "features/0", x, {.channels = 16, .kernel = 3, .stride = 2}));
  x = inverted_residual(net, 1, x, 24, 2);
  x = inverted_residual(net, 2, x, 24, 1);
  x = classifier(net, reduction(net, x));
  return net.model(x, "scores");
}

}  // namespace passlens::samples
