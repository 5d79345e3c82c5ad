// A small int8 network as it comes out of PyTorch for an Ethos-U: NCHW between layers, and each step of the
// quantised arithmetic an operator of its own.

#include "samples/network.h"

namespace passlens::samples {
namespace {

using Form = Convolution::Form;

TensorId unit(Network& net, std::string scope, TensorId x, const Layer& layer) {
  net.enter(std::move(scope));
  if (layer.kernel > 1) x = net.pad(x, {2 - layer.stride, 1}, 2);
  x = net.to_nchw(net.layer("conv", net.to_nhwc(x), layer));
  return net.apply("relu", Clamp{.input = x, .bounds = {0, 127}});
}

}  // namespace

Model make_tosa_classifier() {
  constexpr int kClasses = 10;
  Network net(Format::Tosa);
  TensorId x = net.input("image", {1, 3, 32, 32}, DataType::Int8);
  x = unit(net, "features/0", x, {.channels = 16, .kernel = 3, .stride = 2});
  x = unit(net, "features/1", x, {.form = Form::Depthwise, .kernel = 3});
  x = unit(net, "features/2", x, {.channels = 32});
  x = unit(net, "features/3", x, {.channels = 32, .kernel = 3, .stride = 2});

  net.enter("classifier");
  x = net.apply("dropout", Operator{.kind = Kind::TosaIdentity, .inputs = {x}});
  const int side = net.shape_of(x)[2];
  x = net.apply("avgpool",
                Pool{.form = Pool::Form::Average, .input = net.to_nhwc(x), .window = {.kernel = {side, side}}});
  x = net.to_nchw(net.layer("linear", x, {.channels = kClasses}));
  return net.model(net.reshape("flatten", x, {1, kClasses}), "logits");
}

}  // namespace passlens::samples
