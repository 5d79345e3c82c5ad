#include "ir/shape_inference.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ir/values.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

/// A size of -1 is dynamic.
Tensor shaped(const Ints& sizes) {
  Tensor tensor;
  for (const int size : sizes) tensor.shape.append(std::abs(size), size < 0);
  return tensor;
}

Attribute whole(std::string_view name, std::int64_t number) {
  return {name, number};
}

/// The shapes, "unknown", or the error.
QString infer(Kind kind, const std::vector<Tensor>& inputs, const Attributes& options = {}, std::size_t outputs = 1) {
  std::vector<const Tensor*> operands(inputs.size());
  std::ranges::transform(inputs, operands.begin(), [](const Tensor& input) { return &input; });
  try {
    const auto shapes = infer_shapes({.kind = kind, .outputs = TensorIds(outputs), .attributes = options}, operands);
    std::vector<std::string> texts;
    for (const Shape& shape : shapes.value_or(std::vector<Shape>())) texts.push_back(shape.text());
    return QString::fromStdString(shapes ? joined(texts) : "unknown");
  } catch (const Error& error) {
    return QString::fromUtf8(error.what());
  }
}

Attributes sliding(std::string_view padding, int stride) {
  return {{"padding", Symbol{padding}}, whole("stride_h", stride), whole("stride_w", stride)};
}

}  // namespace

class ShapeInferenceTest : public QObject {
  Q_OBJECT

 private slots:
  void shapesFollowTheOperands() {
    const Tensor one = shaped({1});
    QCOMPARE(infer(Kind::Conv2D, {shaped({1, 7, 8, 4}), shaped({6, 3, 3, 2})}, sliding("SAME", 2)), "1x4x4x6");
    QCOMPARE(infer(Kind::TosaTransposeConv2D, {shaped({1, 4, 4, 2}), shaped({5, 3, 3, 2}), one, one, one},
                   {{"stride", Ints{2, 2}}, {"out_pad", Ints{0, -1, 0, 1}}}),
             "1x8x10x5");
    QCOMPARE(infer(Kind::FullyConnected, {shaped({2, 3, 4}), shaped({5, 6})}), "4x5");
    QCOMPARE(infer(Kind::SplitV, {shaped({2, 7}), make_ints({2, -1}), make_ints({-1})}, {}, 2), "2x2, 2x5");
    QCOMPARE(
        infer(Kind::StridedSlice, {shaped({4, 5, 6}), make_ints({0, 0, 1}), make_ints({0, 0, 2}), make_ints({1, 1, 1})},
              {whole("ellipsis_mask", 1), whole("new_axis_mask", 2), whole("shrink_axis_mask", 4)}),
        "4x5x1");
  }

  void dynamicAxesSpreadAndTheirStoredSizesDoNotCount() {
    QCOMPARE(infer(Kind::Conv2D, {shaped({-1, -1, 9, 3}), shaped({8, 3, 3, 3})}, sliding("VALID", 1)), "?x?x7x8");
    QCOMPARE(infer(Kind::Add, {shaped({-1, -1, 1}), shaped({1, 4, 5})}), "?x4x5");
    QCOMPARE(infer(Kind::Reshape, {shaped({-1, 6}), make_ints({-1, 4})}), "?x4");
    QCOMPARE(infer(Kind::Concatenation, {shaped({-1, -1}), shaped({3, 2})}, {whole("axis", 1)}), "3x?");
  }

  void whatOnlyARunCanTellIsUnknown() {
    QCOMPARE(infer(Kind::Reshape, {shaped({6}), {.type = DataType::Int32, .shape = {2}}}), "unknown");
    QCOMPARE(infer(Kind::Squeeze, {shaped({-1, 1})}), "unknown");
    QCOMPARE(infer(Kind::Custom, {shaped({6})}), "unknown");
  }

  void inconsistenciesAreNamed() {
    const Tensor image = shaped({1, 2, 2, 4});
    const Tensor weights = shaped({6, 3, 3, 4});
    QCOMPARE(infer(Kind::Conv2D, {image, weights}, sliding("SAME", 0)), "the stride is 0");
    QCOMPARE(infer(Kind::Conv2D, {image, weights}, sliding("VALID", 1)), "a kernel of 3 does not fit in 2 cells");
    QCOMPARE(infer(Kind::Conv2D, {image, weights, shaped({5})}, sliding("SAME", 1)), "input 2 has 5 elements, not 6");
    QCOMPARE(infer(Kind::Conv2D, {image, shaped({6, 1, 1, 3})}), "4 input channels are not a multiple of 3");
    QCOMPARE(infer(Kind::Conv2D, {image}), "input 1 is missing");
    QCOMPARE(infer(Kind::Transpose, {shaped({2, 3}), make_ints({1, 1})}), "1, 1 is not a permutation of 2 axes");
    QCOMPARE(infer(Kind::Reshape, {image, make_ints({-1, 5})}), "1x2x2x4 cannot be reshaped to 3x5");
    QCOMPARE(infer(Kind::Mul, {image, shaped({3})}), "sizes to broadcast differ: 4 and 3");
  }
};

PASSLENS_TEST(ShapeInferenceTest)
#include "shape_inference_test.moc"
