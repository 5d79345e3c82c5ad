// The passes of permute/, shapes/, recover/ and waste/.

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "ir/values.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

using enum PassCase::Variants;
using enum Arithmetic::Form;
using Layer = Convolution::Form;

constexpr unsigned kAll = kFloat | kInt8 | kTosaFloat | kTosaInt8;
constexpr Window kPoint{};
constexpr Window kSame{.kernel = {3, 3}, .mode = Window::Mode::Same};

TensorId permute(Net& n, TensorId x, Ints order) {
  return n.emit(Permutation{.input = x, .order = std::move(order)});
}
TensorId to_nchw(Net& n, TensorId x) {
  return permute(n, x, {0, 3, 1, 2});
}
TensorId to_nhwc(Net& n, TensorId x) {
  return permute(n, x, {0, 2, 3, 1});
}
TensorId slice(Net& n, TensorId x, Ints begin, Ints size, Ints stride = {}) {
  return n.emit(Slice{.input = x, .begin = std::move(begin), .size = std::move(size), .stride = std::move(stride)});
}
TensorId ints(Net& n, const Shape& shape, const Ints& values) {
  return n.add(reshaped(make_ints(values), shape));
}
TensorId reduce(Net& n, Reduction::Form form, TensorId x, Ints axes, bool keeps = true) {
  return n.emit(Reduction{.form = form, .input = x, .axes = std::move(axes), .keeps_dimensions = keeps});
}
Shape batched(const Shape& shape) {
  return shape.with(0, 1, true);
}

std::function<bool(const Graph&)> has_count(Kind kind, int count) {
  return [=](const Graph& graph) { return std::ranges::count(graph.operators(), kind, &Operator::kind) == count; };
}

std::vector<PassCase> layout_cases() {
  return {
      {"combine-transposes", "that do not commute", kAll,
       [](Net& n) { return TensorIds{permute(n, to_nhwc(n, n.input({4, 4, 4, 4})), {0, 1, 3, 2})}; }, -1},
      {"combine-transposes", "that cancel", kAll,
       [](Net& n) { return TensorIds{n.end(to_nhwc(n, to_nchw(n, n.input())))}; }, -2},
      {"combine-transposes", "as the whole model", kFloat,
       [](Net& n) { return TensorIds{to_nhwc(n, to_nchw(n, n.input()))}; }, 0, "model output"},
      {"sink-transpose", "through fan-out, a constant, a pad, a slice and a join", kAll,
       [](Net& n) {
         const TensorId x = to_nchw(n, n.input());
         const TensorId y = n.math(Maximum, n.clamp(x), n.constant({1, 4, 1, 1}, {0.5F, -1, 2, 1}));
         const TensorId cut = slice(n, n.pad(y, {1, 0}, {0, 2}), {0, 1, 2, 0}, {1, 3, 6, 8});
         return TensorIds{to_nhwc(n, n.concat({cut, x}, 1))};
       },
       -2},
      {"sink-transpose", "with an open batch, into a mean", kFloat | kInt8,
       [](Net& n) {
         return TensorIds{reduce(n, Reduction::Form::Mean, to_nchw(n, n.input(batched({1, 6, 8, 4}))), {2, 3}, false)};
       },
       -1, "", has_types("MEAN")},
      {"sink-transpose", "through reshapes", kAll,
       [](Net& n) {
         const TensorId a = n.reshape(to_nchw(n, n.input()), {1, 4, 48});
         const TensorId b = n.reshape(to_nchw(n, n.input({1, 3, 2, 4})), {1, 4, 6});
         return TensorIds{permute(n, n.concat({a, b}, 2), {0, 2, 1})};
       },
       -3},
      {"sink-transpose", "to the smaller side", kAll,
       [](Net& n) { return TensorIds{slice(n, to_nchw(n, n.input()), {0, 0, 0, 0}, {1, 2, 3, 8})}; }, 0, "",
       has_types("SLICE TRANSPOSE")},
      {"sink-transpose", "with a float16 constant of a lower rank", kFloat,
       [](Net& n) { return TensorIds{to_nhwc(n, n.math(Mul, to_nchw(n, n.input()), n.halves({4, 1, 8})))}; }, -2},
      {"sink-transpose", "keeps an output as it was", kAll,
       [](Net& n) {
         const TensorId y = n.clamp(to_nchw(n, n.input()));
         return TensorIds{y, to_nhwc(n, y)};
       },
       -1},
      {"sink-transpose", "joins a tensor to its own transpose", kAll,
       [](Net& n) {
         const TensorId x = n.input({2, 4, 4, 3});
         return TensorIds{permute(n, n.concat({x, permute(n, x, {0, 2, 1, 3})}, 0), {0, 2, 1, 3})};
       },
       -1},
      {"sink-transpose", "would need more", kAll,
       [](Net& n) {
         const TensorId x = to_nchw(n, n.input());
         return TensorIds{n.clamp(x), n.clamp(x, {0, 6})};
       },
       0, "no other layout"},
      {"sink-transpose", "a softmax keeps its axis", kFloat,
       [](Net& n) { return TensorIds{to_nhwc(n, n.op(Kind::Softmax, {to_nchw(n, n.input())}, {{"beta", 1.0}}))}; }, 0,
       "-"},
      {"convert-transpose-to-reshape", "of unit axes", kAll,
       [](Net& n) { return TensorIds{to_nchw(n, n.input({1, 6, 8, 1}))}; }, 0, "", has_types("RESHAPE")},
      {"convert-transpose-to-reshape", "an open batch is no unit axis", kFloat,
       [](Net& n) { return TensorIds{permute(n, n.input(batched({1, 6})), {1, 0})}; }, 0, "-"},
      {"shorten-data-movement", "across reshapes", kAll,
       [](Net& n) { return TensorIds{permute(n, n.reshape(to_nchw(n, n.input()), {4, 48}), {1, 0})}; }, -2, "",
       has_types("RESHAPE")},
      {"shorten-data-movement", "with an open batch", kFloat,
       [](Net& n) {
         const TensorId flat = n.reshape(to_nchw(n, n.input(batched({1, 6, 8, 4}))), batched({1, 4, 48}));
         return TensorIds{permute(n, flat, {0, 2, 1})};
       },
       -2},
      {"shorten-data-movement", "axes that do not divide", kAll,
       [](Net& n) { return TensorIds{permute(n, n.reshape(permute(n, n.input({6, 4}), {1, 0}), {6, 4}), {1, 0})}; }, 0,
       "no shorter"},
      {"fold-transpose-into-weights", "a flattening", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.layer(n.reshape(to_nchw(n, n.input()), {1, 192}), Layer::Dense, kPoint)}; }, -1,
       "", has_count(Kind::Transpose, 0)},
      {"fold-transpose-into-weights", "a channel shuffle", kFloat | kInt8 | kTosaFloat,
       [](Net& n) {
         const TensorId groups = permute(n, n.reshape(n.input({1, 6, 8, 6}), {48, 2, 3}), {0, 2, 1});
         return TensorIds{n.layer(n.reshape(groups, {1, 6, 8, 6}))};
       },
       -3},
      {"fold-transpose-into-weights", "pixels move too", kFloat,
       [](Net& n) { return TensorIds{n.layer(to_nhwc(n, n.input()))}; }, 0, "more than its input channels"},
      {"fold-transpose-into-matmul", "on the right", kFloat,
       [](Net& n) {
         return TensorIds{n.op(Kind::BatchMatMul, {n.input({2, 3, 4}), permute(n, n.input({2, 5, 4}), {0, 2, 1})})};
       },
       -1},
      {"fold-transpose-into-matmul", "on the left", kFloat,
       [](Net& n) {
         return TensorIds{n.op(Kind::BatchMatMul, {permute(n, n.input({2, 4, 3}), {0, 2, 1}), n.input({2, 4, 5})})};
       },
       0, "XNNPACK"},
  };
}

/// RESHAPE(x, [size of x along an axis, -1, 2]), as a converter writes it.
TensorIds reshape_by_shape(Net& n, const Shape& shape, const Shape& result) {
  const TensorId x = n.input(shape);
  const TensorId like = n.add(make_ints({0}));
  const TensorId sizes =
      n.emit(Operator{.kind = Kind::Shape, .inputs = {x}, .attributes = {{"out_type", Symbol{"INT32"}}}}, like);
  const TensorId target = n.concat({slice(n, sizes, {0}, {1}), ints(n, {2}, {-1, 2})}, 0);
  const TensorId y = n.add(Tensor{.shape = result});
  n.add(Operator{.kind = Kind::Reshape, .inputs = {n.clamp(x), target}, .outputs = {y}});
  return {y};
}

std::vector<PassCase> shape_cases() {
  const Shape open = batched({1, 1, 2}).with(1, 1, true);
  return {
      {"fold-shape-arithmetic", "keeps the batch open", kFloat,
       [=](Net& n) { return reshape_by_shape(n, batched({1, 6, 8, 4}), open); }, -3, "",
       [](const Graph& graph) { return graph[graph.outputs()[0]].shape.signature() == Ints{-1, 96, 2}; }},
      {"fold-shape-arithmetic", "two open sizes", kFloat,
       [=](Net& n) { return reshape_by_shape(n, batched({1, 6, 8, 4}).with(1, 6, true), open); }, 0,
       "only at run time"},
      {"merge-reshapes", "into one", kAll,
       [](Net& n) { return TensorIds{n.reshape(n.reshape(n.input(), {48, 4}), {2, 96})}; }, -1},
      {"merge-reshapes", "a PACK of one and its reverse", kFloat | kInt8,
       [](Net& n) {
         const TensorId packed = n.op(Kind::Pack, {n.input({3, 4})}, {{"values_count", std::int64_t{1}}});
         return TensorIds{n.end(n.reshape(packed, {3, 4}))};
       },
       -2},
      {"merge-reshapes", "the first is needed", kFloat,
       [](Net& n) {
         const TensorId x = n.reshape(n.input(), {48, 4});
         return TensorIds{n.reshape(x, {2, 96}), n.clamp(x)};
       },
       0, "other readers"},
      {"merge-slices", "with strides", kFloat | kInt8,
       [](Net& n) {
         return TensorIds{slice(n, slice(n, n.input({20, 3}), {1, 0}, {9, 3}, {2, 1}), {2, 1}, {3, 2}, {3, 1})};
       },
       -1},
      {"merge-slices", "the first is needed", kAll,
       [](Net& n) {
         const TensorId x = slice(n, n.input({20, 3}), {1, 0}, {9, 3});
         return TensorIds{slice(n, x, {2, 1}, {3, 2}), x};
       },
       0, "other readers"},
      {"merge-pads", "of one value", kAll,
       [](Net& n) { return TensorIds{n.pad(n.pad(n.input(), {1, 0}, {2, 1}), {1, 1}, {0, 3})}; }, -1},
      {"merge-pads", "of nothing", kAll, [](Net& n) { return TensorIds{n.end(n.pad(n.input(), {}, {}))}; }, -1},
      {"merge-pads", "of two values", kAll,
       [](Net& n) { return TensorIds{n.pad(n.pad(n.input(), {1, 0}, {}, 7), {1, 1}, {})}; }, 0, "different values"},
      {"fold-reshape-into-fully-connected", "on both sides", kFloat | kInt8,
       [](Net& n) {
         return TensorIds{n.reshape(n.layer(n.reshape(n.input(), {48, 4}), Layer::Dense, kPoint, 5), {1, 6, 8, 5})};
       },
       -2},
      {"fold-reshape-into-fully-connected", "to other axes", kFloat,
       [](Net& n) { return TensorIds{n.reshape(n.layer(n.input({48, 4}), Layer::Dense, kPoint, 5), {6, 40})}; }, 0,
       "cannot give"},
      {"fold-reshape-into-broadcast", "leading axes", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.math(Add, n.input(), n.reshape(n.input({8, 4}), {1, 1, 8, 4}))}; }, -1},
      {"fold-reshape-into-broadcast", "trailing axes", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.input({4, 4}), n.reshape(n.input({4}), {4, 1}))}; }, 0, "-"},
      {"fold-reshape-into-broadcast", "that set the rank", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.input({4}), n.reshape(n.input({4}), {1, 4}))}; }, 0, "its rank"},
      {"hoist-above-reshape", "between two reshapes", kFloat | kTosaFloat,
       [](Net& n) {
         const TensorId x = n.math(Mul, n.reshape(n.input({48, 4}), {1, 6, 8, 4}), n.channels());
         return TensorIds{n.reshape(n.clamp(x), {192})};
       },
       0, "", [](const Graph& graph) { return graph.operators().front()->type_name() == "MUL"; }},
      {"hoist-above-reshape", "the last axis changes", kFloat,
       [](Net& n) {
         return TensorIds{n.reshape(n.math(Mul, n.reshape(n.input({24, 8}), {1, 6, 8, 4}), n.channels()), {192})};
       },
       0, "-"},
  };
}

TensorId gelu(Net& n, TensorId x, float cubic) {
  const TensorId inner = n.math(Add, x, n.math(Mul, n.math(Pow, x, n.scalar(3)), n.scalar(cubic)));
  const TensorId gate = n.math(Add, n.op(Kind::Tanh, {n.math(Mul, inner, n.scalar(0.7978846F))}), n.scalar(1));
  return n.math(Mul, n.math(Mul, x, n.scalar(0.5F)), gate);
}

TensorId hard_swish(Net& n, TensorId x, Activation activation = Activation::Relu6) {
  return n.math(Div, n.math(Mul, n.math(Add, x, n.scalar(3), activation), x), n.scalar(6));
}

TensorId prelu(Net& n, TensorId slopes, float floor = 0) {
  const TensorId x = n.input();
  const TensorId negative = n.math(Minimum, x, n.scalar(0));
  return n.math(Add, n.clamp(x),
                n.math(Mul, slopes, floor < 0 ? n.math(Maximum, negative, n.scalar(floor)) : negative));
}

TensorId softmax(Net& n, int axis) {
  const TensorId x = n.input();
  const TensorId powers = n.op(Kind::Exp, {n.math(Sub, x, reduce(n, Reduction::Form::Max, x, {axis}))});
  return n.math(Div, powers, reduce(n, Reduction::Form::Sum, powers, {axis}));
}

TensorId dilated(Net& n, const Ints& paddings, const Ints& crops) {
  const TensorId x = n.input({1, 7, 8, 4});
  const TensorId scattered = n.op(Kind::SpaceToBatchNd, {x, ints(n, {2}, {2, 2}), ints(n, {2, 2}, paddings)});
  const TensorId convolved = n.layer(scattered, Layer::Plain, {.kernel = {3, 3}});
  return n.op(Kind::BatchToSpaceNd, {convolved, ints(n, {2}, {2, 2}), ints(n, {2, 2}, crops)});
}

TensorId focus(Net& n, int last_column) {
  const TensorId x = n.input();
  const auto part = [&](int row, int column) { return slice(n, x, {0, row, column, 0}, {1, 3, 4, 4}, {1, 2, 2, 1}); };
  return n.concat({part(0, 0), part(1, 0), part(0, 1), part(1, last_column)});
}

TensorIds halves(Net& n, int length) {
  const TensorId x = n.input({3, 4});
  return {slice(n, x, {0, 2}, {3, length}), slice(n, x, {0, 0}, {3, length})};
}

std::vector<PassCase> recovery_cases() {
  return {
      {"recover-gelu", "by tanh", kFloat, [](Net& n) { return TensorIds{gelu(n, n.input(), 0.044715F)}; }, -7, "",
       has_types("GELU")},
      {"recover-gelu", "with another constant", kFloat, [](Net& n) { return TensorIds{gelu(n, n.input(), 0.045F)}; }, 0,
       "-"},
      {"recover-hard-swish", "by division", kFloat, [](Net& n) { return TensorIds{hard_swish(n, n.input())}; }, -2, "",
       has_types("HARD_SWISH")},
      {"recover-hard-swish", "without the upper bound", kFloat,
       [](Net& n) { return TensorIds{hard_swish(n, n.input(), Activation::Relu)}; }, 0, "-"},
      {"recover-hard-swish", "on integers", kInt8,
       [](Net& n) {
         const TensorId x = n.input();
         return TensorIds{
             n.math(Mul, n.math(Mul, n.math(Add, x, n.scalar(3), Activation::Relu6), x), n.scalar(0.16667F))};
       },
       0, "-"},
      {"recover-prelu", "by channel", kFloat, [](Net& n) { return TensorIds{prelu(n, n.channels())}; }, -3, "",
       has_types("PRELU")},
      {"recover-prelu", "with one slope", kFloat, [](Net& n) { return TensorIds{prelu(n, n.scalar(0.2F))}; }, -3, "",
       has_types("LEAKY_RELU")},
      {"recover-prelu", "clipped far out", kFloat, [](Net& n) { return TensorIds{prelu(n, n.channels(), -1e6F)}; }, 0,
       "-"},
      {"recover-prelu", "with five axes", kFloat,
       [](Net& n) {
         const TensorId x = n.input({2, 1, 6, 8, 4});
         return TensorIds{n.math(Add, n.clamp(x), n.math(Mul, n.channels(), n.math(Minimum, x, n.scalar(0))))};
       },
       0, "four axes"},
      {"recover-softmax", "along the last axis", kFloat, [](Net& n) { return TensorIds{softmax(n, 3)}; }, -4, "",
       has_types("SOFTMAX")},
      {"recover-softmax", "along another", kFloat, [](Net& n) { return TensorIds{softmax(n, 2)}; }, 0, "last axis"},
      {"recover-normalization-steps", "all three", kFloat,
       [](Net& n) {
         const TensorId gap = n.math(Sub, n.input(), n.input());
         const TensorId mean = n.math(Div, reduce(n, Reduction::Form::Sum, n.math(Mul, gap, gap), {3}), n.scalar(4));
         return TensorIds{n.math(Div, n.scalar(1), n.op(Kind::Sqrt, {mean}))};
       },
       -3, "", has_types("SQUARED_DIFFERENCE MEAN RSQRT")},
      {"recover-normalization-steps", "an unbiased variance", kFloat,
       [](Net& n) { return TensorIds{n.math(Div, reduce(n, Reduction::Form::Sum, n.input(), {3}), n.scalar(3))}; }, 0,
       "-"},
      {"recover-dilated-convolution", "as SAME", kFloat,
       [](Net& n) { return TensorIds{dilated(n, {2, 3, 2, 2}, {0, 1, 0, 0})}; }, -2, "", has_types("CONV_2D")},
      {"recover-dilated-convolution", "with other padding", kFloat,
       [](Net& n) { return TensorIds{dilated(n, {4, 1, 0, 0}, {0, 1, 0, 0})}; }, -1, "", has_types("PAD CONV_2D")},
      {"recover-dilated-convolution", "crops real results", kFloat,
       [](Net& n) { return TensorIds{dilated(n, {0, 1, 0, 0}, {1, 1, 0, 0})}; }, 0, "not cropped"},
      {"recover-split", "halves", kFloat | kInt8, [](Net& n) { return halves(n, 2); }, -1, "", has_types("SPLIT")},
      {"recover-split", "with a part missing", kFloat, [](Net& n) { return halves(n, 1); }, 0, "do not cover"},
      {"recover-split", "rows", kFloat,
       [](Net& n) {
         const TensorId x = n.input({2, 5});
         return TensorIds{n.op(Kind::Gather, {x, ints(n, {}, {1})}), n.op(Kind::Gather, {x, ints(n, {}, {0})})};
       },
       -1, "", has_types("UNPACK")},
      {"recover-transpose", "a space-to-depth", kFloat | kInt8, [](Net& n) { return TensorIds{focus(n, 1)}; }, -2, "",
       has_types("RESHAPE TRANSPOSE RESHAPE")},
      {"recover-transpose", "one part twice", kFloat, [](Net& n) { return TensorIds{focus(n, 0)}; }, 0, "-"},
  };
}

TensorId convert(Net& n, Kind kind, TensorId x, DataType type, float scale = 0, int zero_point = 0) {
  return n.quantize_as(n.op(kind, {x}), type, scale > 0 ? Quantization::uniform(scale, zero_point) : Quantization{});
}

/// A pointwise layer of 16 channels, half of which have no weights and hold `value`; then two more layers.
TensorIds half_constant(Net& n, float value, Window last, bool is_output = false) {
  const TensorId x = n.input();
  const DataType type = n[x].type;
  Convolution layer{.input = x, .weights = add_random(n, {16, 1, 1, 4}, type)};
  std::vector<float> weights = real_values(n[layer.weights]);
  for (std::size_t index = 0; index < weights.size(); ++index) weights[index] *= static_cast<float>(index / 4 % 2);
  layer.weights = n.add(with_real_values(n[layer.weights], {16, 1, 1, 4}, weights));
  Tensor bias{.type = is_float(type) ? type : DataType::Int32};
  if (!is_float(type)) bias.quantization = Quantization::uniform(0.05F * n[layer.weights].quantization.scale(), 0);
  layer.bias = n.add(with_real_values(bias, {16}, std::vector<float>(16, value)));
  const TensorId y = n.pool(n.clamp(n.emit(layer)), Pool::Form::Max, {.kernel = {2, 2}});
  return is_output ? TensorIds{n.layer(y, Layer::Plain, last), y} : TensorIds{n.layer(y, Layer::Plain, last)};
}

TensorIds expanded_normalization(Net& n, const Shape& scale_shape) {
  const TensorId scale = n.input(scale_shape);
  const TensorId shift = n.math(Sub, n.scalar(2), n.math(Mul, n.input({1, 6, 8, 1}), scale));
  return {n.math(Add, n.math(Mul, n.input(), scale), shift)};
}

TensorIds pyramid(Net& n, Pool::Form form) {
  const TensorId x = n.input({1, 9, 10, 2});
  TensorIds levels;
  for (const int size : {3, 5, 7})
    levels.push_back(n.pool(x, form, {.kernel = {size, size}, .mode = Window::Mode::Same}));
  return levels;
}

bool has_eight_channels(const Graph& graph) {
  return graph[graph.operators().front()->output()].shape[-1] == 8;
}

std::vector<PassCase> waste_cases() {
  constexpr unsigned kLayers = kFloat | kInt8 | kTosaFloat;
  return {
      {"merge-common-subexpressions", "in either order, with equal constants", kAll,
       [](Net& n) {
         const TensorId x = n.input();
         const TensorId first = n.math(Maximum, x, n.channels());
         return TensorIds{n.concat({first, n.math(Maximum, n.channels(), x)})};
       },
       -1},
      {"merge-common-subexpressions", "with other options", kFloat,
       [](Net& n) {
         const TensorId x = n.input();
         return TensorIds{n.concat({n.math(Add, x, x), n.math(Add, x, x, Activation::Relu)})};
       },
       0, "-"},
      {"merge-duplicate-constants", "equal", kAll,
       [](Net& n) { return TensorIds{n.math(Maximum, n.math(Minimum, n.input(), n.channels()), n.channels())}; }, 0, "",
       [](const Graph& graph) { return graph.operators()[0]->input(1) == graph.operators()[1]->input(1); }},
      {"merge-duplicate-constants", "equal bytes at another scale", kInt8,
       [](Net& n) {
         const TensorId other = n.quantize_as(n.channels(), DataType::Int8, Quantization::uniform(0.1F, 3));
         return TensorIds{n.math(Add, n.math(Add, n.input(), n.channels()), other)};
       },
       0, "-"},
      {"remove-identity-arithmetic", "minus zero, times one", kFloat | kInt8 | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Mul, n.scalar(1), n.math(Sub, n.input(), n.scalar(0))))}; }, -2},
      {"remove-identity-arithmetic", "zero minus", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.end(n.math(Sub, n.scalar(0), n.input()))}; }, 0, "-"},
      {"remove-identity-arithmetic", "that broadcasts", kFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Mul, n.input({1, 4}), n.constant({3, 4}, {1})))}; }, 0, "broadcasts"},
      {"merge-requantization", "there and back", kInt8,
       [](Net& n) {
         const TensorId real = convert(n, Kind::Dequantize, n.input(), DataType::Float32);
         return TensorIds{n.end(convert(n, Kind::Quantize, real, DataType::Int8, 0.05F, 3))};
       },
       -2},
      {"merge-requantization", "by way of uint8", kInt8,
       [](Net& n) {
         const TensorId shifted = convert(n, Kind::Quantize, n.input(), DataType::UInt8, 0.05F, 131);
         return TensorIds{convert(n, Kind::Dequantize, shifted, DataType::Float32)};
       },
       -1},
      {"merge-requantization", "by way of a coarser scale", kInt8,
       [](Net& n) {
         const TensorId coarse = convert(n, Kind::Quantize, n.input(), DataType::Int8, 0.2F);
         return TensorIds{n.end(convert(n, Kind::Quantize, coarse, DataType::Int8, 0.05F, 3))};
       },
       0, "some levels"},
      {"factor-normalization", "with a full scale", kFloat | kTosaFloat,
       [](Net& n) { return expanded_normalization(n, {1, 6, 8, 4}); }, -1},
      {"factor-normalization", "with a small scale", kFloat,
       [](Net& n) { return expanded_normalization(n, {1, 6, 8, 1}); }, 0, "cheaper"},
      {"cascade-max-pools", "a pyramid", kAll, [](Net& n) { return pyramid(n, Pool::Form::Max); }, 0, "",
       [](const Graph& graph) { return as_pool(graph, graph.operators().back())->window.kernel[0] == 3; }},
      {"cascade-max-pools", "of averages", kFloat, [](Net& n) { return pyramid(n, Pool::Form::Average); }, 0, "-"},
      {"fold-negation", "into a sum", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.math(Sub, n.scalar(0), n.input()), n.input())}; }, -1, "",
       has_types("SUB")},
      {"fold-negation", "that broadcasts", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.math(Sub, n.constant({3, 4}, {0}), n.input({4})), n.input({4}))}; },
       0, "broadcasts"},
      {"remove-dead-channels", "that are never positive", kLayers, [](Net& n) { return half_constant(n, -1, kSame); },
       0, "", has_eight_channels},
      {"remove-dead-channels", "that a bias can stand for", kLayers, [](Net& n) { return half_constant(n, 1, kPoint); },
       0, "", has_eight_channels},
      {"remove-dead-channels", "padding would lack the constant", kLayers,
       [](Net& n) { return half_constant(n, 1, kSame); }, 0, "-"},
      {"remove-dead-channels", "of an output", kLayers, [](Net& n) { return half_constant(n, -1, kSame, true); }, 0,
       "callers see"},
  };
}

const std::vector<PassCase>& cases() {
  static const std::vector<PassCase> kCases = [] {
    std::vector<PassCase> all;
    for (const auto& group : {layout_cases(), shape_cases(), recovery_cases(), waste_cases()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return kCases;
}

}  // namespace

class PortablePassesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void pass_data() { add_rows(cases()); }
  void pass() { check_row(cases()); }
};

PASSLENS_TEST(PortablePassesTest)

}  // namespace passlens::test

#include "portable_test.moc"
