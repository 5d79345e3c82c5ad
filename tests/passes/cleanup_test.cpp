#include <memory>
#include <vector>

#include "ir/values.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

using enum PassCase::Variants;
using enum Arithmetic::Form;
using Layer = Convolution::Form;

TensorId resize(Net& n, TensorId x, TensorId size) {
  const TensorId result = n.add_like(x, n[x].shape, "/resized");
  return n.emit(Operator{.kind = Kind::ResizeBilinear, .inputs = {x, size}, .outputs = {result}});
}

TensorId slice(Net& n, TensorId x, int begin, int stride) {
  return n.emit(Slice{.input = x, .begin = {0, 0, 0, begin}, .size = n[x].shape.sizes(), .stride = {1, 1, 1, stride}});
}

TensorId dynamic_input(Net& n) {
  return n.input(Shape{1, 4}.with(0, 1, true));
}

TensorId shape_of(Net& n, TensorId x) {
  return n.op(Kind::Neg, {n.quantize_as(n.op(Kind::Shape, {x}), DataType::Int32, {})});
}

TensorId index_sum(Net& n, TensorId x) {
  return n.math(Add, x, n.add_input("offsets", n[x].shape, DataType::Int32));
}

/// A convolution whose 2x1x1x4 weights hold three values in rows, behind a DENSIFY.
TensorId sparse_layer(Net& n) {
  Tensor weights = make_constant(DataType::Float32, {3}, std::vector{1.0F, -2.0F, 0.5F});
  weights.shape = {2, 1, 1, 4};
  weights.sparsity = std::make_shared<const Sparsity>(
      Sparsity{{0, 1, 2, 3}, {}, {{true, 2}, {true, 1}, {true, 1}, {false, 0, {0, 2, 3}, {0, 3, 1}}}});
  const TensorId dense = n.op(Kind::Densify, {n.add(weights)});
  return n.emit(Convolution{.input = n.input(), .weights = dense, .bias = add_random(n, {2})});
}

bool holds_no_spare_tensor(const Graph& graph) {
  return graph.tensors().size() == 2;
}

std::vector<PassCase> identity_cases() {
  return {
      {"remove-dead-operators", "unused chain and tensor", kFloat | kInt8 | kTosaFloat,
       [](Net& n) {
         const TensorId x = n.input();
         n.clamp(n.layer(x, Layer::Plain, {}));
         n.scalar(1);
         return TensorIds{n.clamp(x)};
       },
       -2, "", holds_no_spare_tensor},
      {"remove-dead-operators", "effects", kFloat,
       [](Net& n) {
         const TensorId x = n.input();
         n.add(Operator{.kind = Kind::Custom, .inputs = {x}, .outputs = {n.add_like(x, {1}, "/log")}});
         return TensorIds{n.clamp(x)};
       },
       0, "effects"},
      {"remove-identity-reshape", "same shape", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.end(n.reshape(n.input(), {1, 6, 8, 4}))}; }, -1},
      {"remove-identity-reshape", "at an output", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.reshape(n.clamp(n.input()), {1, 6, 8, 4})}; }, -1},
      {"remove-identity-reshape", "whole model", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.reshape(n.input(), {1, 6, 8, 4})}; }, 0, "model output"},
      {"remove-identity-reshape", "rank changes", kFloat,
       [](Net& n) { return TensorIds{n.end(n.reshape(n.input(), {6, 8, 4}))}; }, 0, "-"},
      {"remove-identity-reshape", "fixes the batch", kFloat,
       [](Net& n) { return TensorIds{n.end(n.reshape(dynamic_input(n), {1, 4}))}; }, 0, "dynamic axis"},
      {"remove-identity-reshape", "rescales", kInt8,
       [](Net& n) {
         return TensorIds{
             n.clamp(n.quantize_as(n.reshape(n.input(), {1, 6, 8, 4}), DataType::Int8, Quantization::uniform(1, 0)))};
       },
       0, "quantisation"},
      {"remove-identity-strided-slice", "everything", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.end(slice(n, n.input(), 0, 1))}; }, -1},
      {"remove-identity-strided-slice", "reverses", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.end(slice(n, n.input(), 3, -1))}; }, 0, "reverses"},
      {"remove-single-input-concat", "one operand", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.end(n.concat({n.input()}))}; }, -1},
      {"remove-single-input-concat", "one tensor twice", kFloat | kTosaFloat,
       [](Net& n) {
         const TensorId x = n.input();
         return TensorIds{n.end(n.concat({x, x}))};
       },
       0, "-"},
      {"remove-single-input-add", "zero", kFloat | kInt8 | kInt16 | kUInt8 | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Add, n.scalar(0), n.input()))}; }, -1},
      {"remove-single-input-add", "not zero", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Add, n.input(), n.scalar(1e-6F)))}; }, 0, "-"},
      {"remove-single-input-add", "activation", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.end(n.math(Add, n.input(), n.scalar(0), Activation::Relu))}; }, 0, "activation"},
      {"remove-single-input-add", "broadcasts", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Add, n.input({1, 1, 1, 4}), n.constant({1, 2, 2, 4}, {0})))}; }, 0,
       "shape"},
      {"remove-single-input-add", "coarse zero", kInt16,
       [](Net& n) {
         return TensorIds{n.end(
             n.math(Add, n.input(), n.quantize_as(n.scalar(0), DataType::Int16, Quantization::uniform(5000, 0))))};
       },
       0, "rounds"},
      {"remove-degenerate-upsampling", "same size", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.end(resize(n, n.input(), n.add_indices({6, 8}, "size")))}; }, -1},
      {"remove-degenerate-upsampling", "computed size", kFloat,
       [](Net& n) { return TensorIds{n.end(resize(n, n.input(), n.add_input("size", {2}, DataType::Int32)))}; }, 0,
       "run time"},
  };
}

std::vector<PassCase> constant_cases() {
  return {
      {"fold-constants", "arithmetic", kFloat | kInt8 | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Add, n.math(Mul, n.channels(), n.channels()), n.scalar(2)))}; }, -2},
      {"fold-constants", "layout", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) {
         return TensorIds{n.end(n.emit(Permutation{.input = n.reshape(n.channels(), {2, 2}), .order = {1, 0}}))};
       },
       -2},
      {"fold-constants", "fixed shape", kFloat, [](Net& n) { return TensorIds{index_sum(n, shape_of(n, n.input()))}; },
       -2},
      {"fold-constants", "dynamic shape", kFloat,
       [](Net& n) { return TensorIds{index_sum(n, shape_of(n, dynamic_input(n)))}; }, 0, "run time"},
      {"fold-constants", "growth", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.end(n.math(Mul, add_random(n, {64, 1}), add_random(n, {1, 64})))}; }, 0,
       "would grow"},
      {"fold-constants", "packed weights", kFloat, [](Net& n) { return TensorIds{n.end(n.halves({16, 16}))}; }, 0, "-"},
      {"fold-constants", "transposed packed weights", kFloat,
       [](Net& n) { return TensorIds{n.end(n.emit(Permutation{.input = n.halves({16, 8}), .order = {1, 0}}))}; }, -1,
       "", has_types("DEQUANTIZE MINIMUM")},
      {"fold-constants", "model output", kFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.channels(), n.scalar(2)), n.clamp(n.input())}; }, 0, "model output"},
      {"merge-densify", "sparse weights", kFloat, [](Net& n) { return TensorIds{sparse_layer(n)}; }, -1, "",
       has_types("CONV_2D")},
      {"merge-densify", "dense weights", kFloat,
       [](Net& n) {
         return TensorIds{
             n.emit(Convolution{.input = n.input(), .weights = n.halves({2, 1, 1, 4}), .bias = n.halves({2})})};
       },
       0, "-"},
  };
}

std::vector<PassCase> conversion_cases() {
  return {
      {"make-padding-from-concat", "zeros on both sides", kFloat | kInt8 | kTosaFloat | kTosaInt8,
       [](Net& n) {
         return TensorIds{n.concat({n.constant({1, 1, 8, 4}, {0}), n.input(), n.constant({1, 2, 8, 4}, {0})}, 1)};
       },
       0, "", has_types("PAD")},
      {"make-padding-from-concat", "stored zeros", kInt8,
       [](Net& n) { return TensorIds{n.concat({n.input(), n.constant({1, 6, 8, 2}, {-0.15F})})}; }, 0, "not real zero"},
      {"make-fully-connected-from-convolution", "one pixel", kFloat | kInt8,
       [](Net& n) { return TensorIds{n.layer(n.input({2, 1, 1, 4}), Layer::Plain, {}, 5)}; }, 0, "",
       has_types("FULLY_CONNECTED")},
      {"make-fully-connected-from-convolution", "packed weights", kFloat,
       [](Net& n) {
         return TensorIds{n.emit(Convolution{
             .input = n.input({1, 1, 1, 4}), .weights = n.halves({2, 1, 1, 4}), .bias = add_random(n, {2})})};
       },
       0, "", has_types("DEQUANTIZE FULLY_CONNECTED")},
      {"make-fully-connected-from-convolution", "groups", kFloat,
       [](Net& n) { return TensorIds{add_layer(n, {.input = n.input({1, 1, 1, 4}), .groups = 2}, 4)}; }, 0, "group"},
      {"convert-depthwise-to-conv", "one channel", kFloat | kInt8 | kInt16 | kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.layer(n.input({1, 6, 8, 1}), Layer::Depthwise)}; }, 0, "",
       [](const Graph& graph) { return as_convolution(graph, graph.operators().front())->form == Layer::Plain; }},
      {"convert-depthwise-to-conv", "two channels", kFloat | kTosaFloat,
       [](Net& n) { return TensorIds{n.layer(n.input({1, 6, 8, 2}), Layer::Depthwise)}; }, 0, "several input channels"},
  };
}

}  // namespace

class CleanupTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void identity_data() { add_rows(identity_cases()); }
  void identity() { check_row(identity_cases()); }
  void constant_data() { add_rows(constant_cases()); }
  void constant() { check_row(constant_cases()); }
  void conversion_data() { add_rows(conversion_cases()); }
  void conversion() { check_row(conversion_cases()); }
};

PASSLENS_TEST(CleanupTest)

}  // namespace passlens::test

#include "cleanup_test.moc"
