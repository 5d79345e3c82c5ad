#include <vector>

#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

using enum PassCase::Variants;
using enum Arithmetic::Form;
using Layer = Convolution::Form;

constexpr Window kSquare{.kernel = {3, 3}};
constexpr Window kStrided{.kernel = {3, 3}, .stride = {2, 2}};

TensorId leaky(Net& n, float slope, Activation activation = Activation::None) {
  const TensorId x = n.input();
  return n.math(Maximum, n.math(Mul, n.scalar(slope), x, activation), x);
}

/// Two layers that share their weights.
TensorIds twins(Net& n) {
  Convolution layer{.input = n.input(), .weights = add_random(n, {4, 3, 3, 4}), .bias = add_random(n, {4})};
  return {n.emit(layer), n.emit(layer)};
}

TensorId packed_layer(Net& n, TensorId x) {
  return n.emit(Convolution{.input = x, .weights = n.halves({4, 3, 3, 4}), .bias = n.halves({4})});
}

/// A rectified sum that is read again after a MUL of its reshaped self. LiteRT adds in place only to a computed
/// operand.
TensorId residual_through_view(Net& n, bool adds_in_place) {
  const TensorId operand = adds_in_place ? n.op(Kind::Abs, {n.input()}) : n.input();
  const TensorId sum = n.clamp(n.math(Add, operand, n.channels()));
  return n.math(Sub, n.math(Mul, n.reshape(sum, {1, 6, 8, 4}), n.channels()), sum);
}

bool is_same_padded(const Graph& graph) {
  return graph.operators().front()->attributes.symbol("padding") == "SAME";
}

bool is_explicitly_padded(const Graph& graph) {
  return graph.operators().front()->attributes.symbol("padding") == "EXPLICIT";
}

std::vector<PassCase> activation_cases() {
  return {
      {"fuse-activations", "after a layer", kFloat | kInt8 | kInt16 | kUInt8,
       [](Net& n) { return TensorIds{n.clamp(n.layer(n.input()), {0, 6})}; }, -1, "", has_types("CONV_2D")},
      {"fuse-activations", "after a reshape", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.clamp(n.reshape(n.layer(n.input()), {28, 4}))}; }, -1, "",
       has_types("CONV_2D RESHAPE")},
      {"fuse-activations", "on top of another", kFloat,
       [](Net& n) { return TensorIds{n.clamp(n.math(Mul, n.input(), n.scalar(20), Activation::Relu6))}; }, -1},
      {"fuse-activations", "two clamps", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.clamp(n.clamp(n.input(), {-1, 20}), {0, 30})}; }, -1},
      {"fuse-activations", "wider than the type", kTosaInt8,
       [](Net& n) { return TensorIds{n.end(n.clamp(n.input(), {-128, 127}))}; }, -1},
      {"fuse-activations", "no common activation", kFloat,
       [](Net& n) { return TensorIds{n.clamp(n.math(Add, n.input(), n.input(), Activation::ReluN1To1))}; }, 0,
       "no fused activation"},
      {"fuse-activations", "needed without it", kFloat,
       [](Net& n) {
         const TensorId x = n.layer(n.input());
         return TensorIds{n.clamp(x), x};
       },
       0, "also needed"},
      {"fuse-activations", "LiteRT would overwrite the sum", kFloat | kInt8,
       [](Net& n) { return TensorIds{residual_through_view(n, true)}; }, 0, "in place"},
      {"fuse-activations", "the sum has its own buffer", kFloat | kInt8,
       [](Net& n) { return TensorIds{residual_through_view(n, false)}; }, -1},
      {"fuse-activations", "after a concatenation", kFloat,
       [](Net& n) { return TensorIds{n.clamp(n.concat({n.input(), n.input()}))}; }, 0, "takes no fused activation"},
      {"fuse-activations", "requantises", kInt8,
       [](Net& n) {
         return TensorIds{
             n.quantize_as(n.clamp(n.layer(n.input())), DataType::Int8, Quantization::uniform(0.02F, -128))};
       },
       0, "requantises"},
      {"sink-relu", "past pools and a join", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) {
         const auto branch = [&] { return n.pool(n.clamp(n.input()), Pool::Form::Max); };
         return TensorIds{n.concat({branch(), branch()})};
       },
       -1, "", [](const Graph& graph) { return as_clamp(graph, graph.operators().back()).has_value(); }},
      {"sink-relu", "into the next one", kFloat | kInt8 | kTosaFloat,
       [](Net& n) { return TensorIds{n.clamp(n.pool(n.clamp(n.input()), Pool::Form::Max))}; }, -1},
      {"sink-relu", "average", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.pool(n.clamp(n.input()), Pool::Form::Average)}; }, 0, "average"},
      {"sink-relu", "unlike activations", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.concat({n.clamp(n.input()), n.clamp(n.input(), {0, 6})})}; }, 0, "differ"},
      {"sink-relu", "fans out", kFloat,
       [](Net& n) {
         const TensorId x = n.clamp(n.input());
         return TensorIds{n.pool(x, Pool::Form::Max), n.end(x)};
       },
       0, "also reads"},
      {"convert-mul-max-to-abs-or-lrelu", "fraction", kFloat, [](Net& n) { return TensorIds{leaky(n, 0.25F)}; }, -1, "",
       has_types("LEAKY_RELU")},
      {"convert-mul-max-to-abs-or-lrelu", "negation", kFloat | kInt8 | kTosaFloat,
       [](Net& n) { return TensorIds{leaky(n, -1)}; }, -1, "", has_types("ABS")},
      {"convert-mul-max-to-abs-or-lrelu", "large factor", kFloat | kInt8,
       [](Net& n) { return TensorIds{leaky(n, 1.5F)}; }, 0, "above 1"},
      {"convert-mul-max-to-abs-or-lrelu", "clamped product", kFloat,
       [](Net& n) { return TensorIds{leaky(n, 0.25F, Activation::Relu)}; }, 0, "clamped"},
      {"convert-mul-max-to-abs-or-lrelu", "no such operator", kTosaFloat,
       [](Net& n) { return TensorIds{leaky(n, 0.25F)}; }, 0, "TOSA has no"},
  };
}

std::vector<PassCase> padding_cases() {
  return {
      {"merge-padding-with-convolution", "equals SAME", kFloat | kInt8 | kUInt8,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {0, 1}, {0, 1}), Layer::Plain, kStrided)}; }, -1, "",
       is_same_padded},
      {"merge-padding-with-convolution", "SAME but for unread cells", kFloat,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {0, 2}, {0, 2}), Layer::Plain, kStrided)}; }, -1, "",
       is_same_padded},
      {"merge-padding-with-convolution", "shifted by a cell", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {1, 1}, {1, 1}), Layer::Plain, kStrided)}; }, -1, "",
       is_explicitly_padded},
      {"merge-padding-with-convolution", "any amount", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {2, 0}, {1, 3}))}; }, -1},
      {"merge-padding-with-convolution", "other fill", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {1, 1}, {1, 1}, 1))}; }, 0, "real zero"},
      {"merge-padding-with-convolution", "transposed", kFloat,
       [](Net& n) { return TensorIds{n.layer(n.pad(n.input(), {1, 1}, {1, 1}), Layer::Transposed)}; }, 0, "-"},
      {"merge-padding-with-depthwise-convolution", "dilated", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) {
         return TensorIds{
             n.layer(n.pad(n.input(), {2, 2}, {2, 2}), Layer::Depthwise, {.kernel = {3, 3}, .dilation = {2, 2}})};
       },
       -1},
      {"merge-padding-with-depthwise-convolution", "two layers alike", kFloat | kTosaFloat,
       [](Net& n) {
         const TensorId x = n.pad(n.input(), {1, 1}, {1, 1});
         return TensorIds{n.layer(x, Layer::Depthwise, kSquare), n.layer(x, Layer::Depthwise, kSquare)};
       },
       -1},
      {"merge-padding-with-depthwise-convolution", "shared padding", kFloat | kTosaFloat,
       [](Net& n) {
         const TensorId x = n.pad(n.input(), {1, 1}, {1, 1});
         return TensorIds{n.layer(x, Layer::Depthwise, kSquare), x};
       },
       0, "model output"},
      {"merge-padding-with-pooling", "lowest fill", kInt8 | kTosaInt8,
       [](Net& n) { return TensorIds{n.pool(n.pad(n.input(), {1, 1}, {1, 1}, -128), Pool::Form::Max)}; }, -1},
      {"merge-padding-with-pooling", "zeros after a RELU", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.pool(n.pad(n.clamp(n.input()), {1, 1}, {1, 1}), Pool::Form::Max)}; }, -1},
      {"merge-padding-with-pooling", "zeros could win", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.pool(n.pad(n.input(), {1, 1}, {1, 1}), Pool::Form::Max)}; }, 0,
       "could be the maximum"},
      {"merge-padding-with-pooling", "empty windows", kFloat,
       [](Net& n) { return TensorIds{n.pool(n.pad(n.clamp(n.input()), {3, 0}, {0, 0}), Pool::Form::Max)}; }, 0,
       "only padding"},
      {"fold-pad-into-average-pool", "zeros", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.pool(n.pad(n.input(), {1, 1}, {2, 0}), Pool::Form::Average)}; }, -1},
      {"fold-pad-into-average-pool", "pads already", kFloat,
       [](Net& n) {
         return TensorIds{n.pool(n.pad(n.input(), {1, 1}, {1, 1}), Pool::Form::Average,
                                 {.kernel = {3, 3}, .mode = Window::Mode::Same})};
       },
       0, "divisor"},
  };
}

std::vector<PassCase> arithmetic_cases() {
  return {
      {"merge-convolution-with-mul", "plain", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Mul, n.channels(), n.layer(n.input()))}; }, -1},
      {"merge-convolution-with-mul", "depthwise with copies", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Mul, n.layer(n.input({1, 6, 8, 2}), Layer::Depthwise), n.channels())}; },
       -1},
      {"merge-convolution-with-mul", "transposed", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Mul, n.layer(n.input(), Layer::Transposed), n.channels())}; }, -1},
      {"merge-convolution-with-mul", "divisor and activation", kFloat,
       [](Net& n) {
         return TensorIds{n.math(Div, n.layer(n.input({3, 5}), Layer::Dense), n.constant({}, {3}), Activation::Relu)};
       },
       -1},
      {"merge-convolution-with-mul", "along the width", kFloat | kTosaFloat,
       [](Net& n) {
         return TensorIds{n.math(Mul, n.layer(n.input({1, 6, 5, 4})), n.constant({1, 1, 4, 1}, {1, 2, 3, 4}))};
       },
       0, "another axis"},
      {"merge-convolution-with-mul", "integer", kInt8,
       [](Net& n) { return TensorIds{n.math(Mul, n.layer(n.input()), n.channels())}; }, 0, "rounding step"},
      {"merge-convolution-with-mul", "shared weights", kFloat | kTosaFloat,
       [](Net& n) {
         const TensorIds both = twins(n);
         return TensorIds{n.math(Mul, both[0], n.channels()), both[1]};
       },
       0, "would grow"},
      {"merge-convolution-with-mul", "packed weights", kFloat,
       [](Net& n) { return TensorIds{n.math(Mul, packed_layer(n, n.input()), n.channels())}; }, 0, "would grow"},
      {"merge-convolution-with-add", "plain", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Sub, n.layer(n.input()), n.channels())}; }, -1},
      {"merge-convolution-with-add", "packed weights", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, packed_layer(n, n.input()), n.channels())}; }, -2},
      {"merge-convolution-with-add", "raises the rank", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.layer(n.input({3, 5}), Layer::Dense), n.channels())}; }, 0,
       "larger shape"},
      {"merge-mul-with-convolution", "groups", kFloat,
       [](Net& n) { return TensorIds{add_layer(n, {.input = n.math(Mul, n.input(), n.channels()), .groups = 2}, 6)}; },
       -1},
      {"merge-mul-with-convolution", "depthwise with copies", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.layer(n.math(Mul, n.input(), n.channels()), Layer::Depthwise, kSquare, 8)}; },
       -1},
      {"merge-mul-with-convolution", "flattening", kFloat,
       [](Net& n) {
         return TensorIds{n.emit(Convolution{.form = Layer::Dense,
                                             .input = n.math(Mul, n.input({1, 2, 3, 4}), n.channels()),
                                             .weights = add_random(n, {5, 24})})};
       },
       -1},
      {"merge-mul-with-convolution", "activation between", kFloat,
       [](Net& n) { return TensorIds{n.layer(n.math(Mul, n.input(), n.channels(), Activation::Relu))}; }, 0, "between"},
      {"merge-add-with-convolution", "no padding", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.layer(n.math(Add, n.input(), n.channels()))}; }, -1},
      {"merge-add-with-convolution", "padding", kFloat | kTosaFloat,
       [](Net& n) {
         return TensorIds{n.layer(n.math(Add, n.input(), n.channels()), Layer::Plain,
                                  {.kernel = {3, 3}, .mode = Window::Mode::Same})};
       },
       0, "padded cells"},
      {"merge-add-with-convolution", "large addend", kFloat,
       [](Net& n) { return TensorIds{n.layer(n.math(Add, n.input(), n.scalar(1e6F)))}; }, 0, "precision"},
      {"fuse-arithmetic-ops", "alternating", kFloat | kTosaFloat,
       [](Net& n) {
         const auto both = [&](TensorId x) { return n.math(Add, n.math(Mul, x, n.channels()), n.scalar(2)); };
         return TensorIds{both(both(both(n.input())))};
       },
       -4, "", has_types("MUL ADD")},
      {"fuse-arithmetic-ops", "layer and two factors", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Mul, n.math(Mul, n.layer(n.input()), n.channels()), n.scalar(3))}; }, -2},
      {"fuse-arithmetic-ops", "nothing to gain", kFloat,
       [](Net& n) { return TensorIds{n.math(Mul, n.math(Add, n.input(), n.scalar(1)), n.channels())}; }, 0, "-"},
      {"fuse-arithmetic-ops", "rounding by a large addend", kFloat,
       [](Net& n) { return TensorIds{n.math(Sub, n.math(Add, n.input(), n.scalar(12582912)), n.scalar(12582912))}; }, 0,
       "precision"},
      {"fuse-arithmetic-ops", "integer", kInt8,
       [](Net& n) { return TensorIds{n.math(Add, n.math(Add, n.input(), n.scalar(6)), n.scalar(-6))}; }, 0,
       "saturation"},
  };
}

}  // namespace

class FuseTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void activation_data() { add_rows(activation_cases()); }
  void activation() { check_row(activation_cases()); }
  void a_long_chain_keeps_every_origin() {
    Net net(Format::Tflite, DataType::Float32);
    TensorId x = net.input();
    for (int count = 0; count < 1000; ++count) x = net.math(Mul, x, net.scalar(-1));
    const History history = run(net.finish({x}), "fuse-arithmetic-ops");
    QCOMPARE(types_of(*history.last().model), "MUL");
    QCOMPARE(history.last().model->main().operators().front()->origins.size(), 1000U);
  }
  void padding_data() { add_rows(padding_cases()); }
  void padding() { check_row(padding_cases()); }
  void arithmetic_data() { add_rows(arithmetic_cases()); }
  void arithmetic() { check_row(arithmetic_cases()); }
};

PASSLENS_TEST(FuseTest)

}  // namespace passlens::test

#include "fuse_test.moc"
