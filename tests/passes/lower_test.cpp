#include <vector>

#include "ir/values.h"
#include "tests/passes/net.h"
#include "tests/support/test.h"

namespace passlens::test {
namespace {

using enum PassCase::Variants;
using enum Arithmetic::Form;
using Layer = Convolution::Form;

TensorId softmax(Net& n, const Shape& shape, double beta) {
  const TensorId x = n.input(shape);
  const TensorId y = n.op(Kind::Softmax, {x}, {{"beta", beta}});
  const DataType type = n[x].type;
  if (type == DataType::Int16) return n.quantize_as(y, type, Quantization::uniform(0x1p-15F, 0));
  return is_float(type) ? y : n.quantize_as(y, type, Quantization::uniform(0x1p-8F, range_of(type).lowest));
}

TensorId pack(Net& n, const Shape& shape, int axis) {
  return n.op(Kind::Pack, {n.input(shape), n.input(shape)}, {{"values_count", 2}, {"axis", axis}});
}

TensorId transposed_layer(Net& n, int stride, Window::Mode mode) {
  return n.layer(n.input(), Layer::Transposed, {.kernel = {3, 4}, .stride = {stride, stride}, .mode = mode});
}

TensorId dense_on_image(Net& n, bool keeps_dimensions) {
  const TensorId weights = add_random(n, {5, 4});
  return n.emit(
      Convolution{.form = Layer::Dense, .input = n.input(), .weights = weights, .keeps_dimensions = keeps_dimensions});
}

TensorId table(Net& n, TensorId entries) {
  return n.op(Kind::TosaTable, {n.input(), entries});
}

TensorId wide_table(Net& n) {
  const TensorId x = n.add_input("x", {1, 600}, DataType::Int16);
  return n.quantize_as(n.op(Kind::TosaTable, {x, add_random(n, {513}, DataType::Int16)}), DataType::Int32, {});
}

TensorId rescale(Net& n, TensorId x) {
  return n.emit(
      Rescale{.input = x, .output = n.add_like(x, n[x].shape, "/half"), .multipliers = {1 << 30}, .shifts = {31}});
}

TensorId with_range(Net& n, TensorId x) {
  return n.quantize_as(x, DataType::Float32, Quantization::uniform(0.05F, -13));
}

std::vector<PassCase> delegate_cases() {
  return {
      {"add-quant-adjustments", "float with a range", kFloat,
       [](Net& n) { return TensorIds{n.clamp(with_range(n, n.layer(n.input())))}; }, 1, "",
       has_types("CONV_2D QUANTIZE_DEQUANTIZE RELU")},
      {"add-quant-adjustments", "integer", kInt8, [](Net& n) { return TensorIds{n.clamp(n.layer(n.input()))}; }, 0,
       "-"},
      {"fuse-add-mul-add", "with an activation", kFloat | kInt8 | kTosaFloat,
       [](Net& n) {
         return TensorIds{
             n.clamp(n.math(Add, n.channels(), n.math(Mul, n.channels(), n.math(Add, n.input(), n.input()))))};
       },
       -3, "", has_types("ADD_MUL_ADD")},
      {"fuse-add-mul-add", "second output", kFloat | kInt8,
       [](Net& n) {
         const TensorId sum = n.math(Add, n.input(), n.input());
         const TensorId early = n.end(sum);
         return TensorIds{n.math(Add, n.math(Mul, sum, n.channels()), n.channels()), early};
       },
       -2, "", has_types("ADD_MUL_ADD MINIMUM")},
      {"fuse-add-mul-add", "shared product", kFloat,
       [](Net& n) {
         const TensorId product = n.math(Mul, n.math(Add, n.input(), n.input()), n.channels());
         return TensorIds{n.math(Add, product, n.channels()), product};
       },
       0, "model output"},
  };
}

std::vector<PassCase> fixup_cases() {
  return {
      {"fixup-fully-connected-input", "image", kFloat, [](Net& n) { return TensorIds{dense_on_image(n, false)}; }, 1,
       "", has_types("RESHAPE FULLY_CONNECTED")},
      {"fixup-fully-connected-input", "keeps dimensions", kFloat,
       [](Net& n) { return TensorIds{dense_on_image(n, true)}; }, 0, "rank"},
      {"fixup-pack-input", "last axis", kFloat | kInt8, [](Net& n) { return TensorIds{pack(n, {2, 2, 2}, -1)}; }, 2, "",
       has_types("RESHAPE RESHAPE CONCATENATION")},
      {"fixup-pack-input", "two dynamic axes", kFloat,
       [](Net& n) { return TensorIds{pack(n, Shape{1, 1}.with(0, 1, true).with(1, 1, true), 0)}; }, 0, "dynamic"},
      {"fixup-conv2d-backprop", "SAME", kFloat | kInt8 | kInt16,
       [](Net& n) { return TensorIds{transposed_layer(n, 2, Window::Mode::Same)}; }, 0, "", has_types("UPSCALED_CONV")},
      {"fixup-conv2d-backprop", "VALID", kFloat | kInt8,
       [](Net& n) { return TensorIds{transposed_layer(n, 2, Window::Mode::Valid)}; }, 0, "",
       has_types("UPSCALED_CONV")},
      {"fixup-conv2d-backprop", "stride 3", kFloat,
       [](Net& n) { return TensorIds{transposed_layer(n, 3, Window::Mode::Same)}; }, 0, "stride"},
      {"convert-softmax", "8 bits", kInt8 | kUInt8, [](Net& n) { return TensorIds{softmax(n, {3, 40, 10}, 1)}; }, 30},
      {"convert-softmax", "steep", kInt8, [](Net& n) { return TensorIds{softmax(n, {40, 10}, 9)}; }, 30},
      {"convert-softmax", "long rows", kInt8, [](Net& n) { return TensorIds{softmax(n, {4, 3000}, 2)}; }, 30},
      {"convert-softmax", "16 bits", kInt16, [](Net& n) { return TensorIds{softmax(n, {40, 10}, 0.002)}; }, 13},
      {"convert-softmax", "float", kFloat, [](Net& n) { return TensorIds{softmax(n, {2, 10}, 1)}; }, 0, "fixed-point"},
  };
}

std::vector<PassCase> tosa_cases() {
  return {
      {"fold-rescale-into-producer", "after a layer", kTosaInt8, [](Net& n) { return TensorIds{n.layer(n.input())}; },
       -1, "", has_types("CONV2D+RESCALE")},
      {"fold-rescale-into-producer", "after an input", kTosaInt8,
       [](Net& n) { return TensorIds{rescale(n, n.input())}; }, 0, "scaling stage"},
      {"fold-rescale-into-producer,fold-clamp-into-producer", "after a layer", kTosaInt8,
       [](Net& n) { return TensorIds{n.clamp(n.layer(n.input()), {0, 100})}; }, -2, "",
       has_types("CONV2D+RESCALE+CLAMP")},
      {"fold-rescale-into-producer,fold-clamp-into-producer", "after a table", kTosaInt8,
       [](Net& n) { return TensorIds{n.clamp(table(n, add_random(n, {256}, DataType::Int8)), {0, 100})}; }, 0,
       "activation stage"},
      {"convert-table-to-lookup", "8 bits", kTosaInt8,
       [](Net& n) { return TensorIds{table(n, add_random(n, {256}, DataType::Int8))}; }, 0, "", has_types("LOOK_UP")},
      {"convert-table-to-lookup", "16 bits", kTosaInt8, [](Net& n) { return TensorIds{wide_table(n)}; }, 0, "",
       has_types("LOOK_UP")},
      {"convert-table-to-lookup", "computed table", kTosaInt8,
       [](Net& n) { return TensorIds{table(n, n.input({256}))}; }, 0, "run time"},
      {"remove-constant-transposes", "constant", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.end(n.emit(Permutation{.input = n.channels(), .order = {0, 3, 1, 2}}))}; }, -1},
      {"remove-constant-transposes", "signal", kTosaFloat,
       [](Net& n) { return TensorIds{n.emit(Permutation{.input = n.input(), .order = {0, 3, 1, 2}})}; }, 0, "-"},
      {"decompose-elementwise", "rank 6", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.math(Maximum, n.input({2, 3, 1, 4, 5, 2}), n.input({2, 3, 1, 1, 1, 2}))}; }, 3},
      {"decompose-elementwise", "alternating broadcast", kTosaFloat,
       [](Net& n) { return TensorIds{n.math(Add, n.input({2, 3, 2, 3, 2}), n.input({2, 1, 2, 1, 2}))}; }, 0,
       "too many"},
      {"decompose-padding", "two axes", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.pad(n.input(), {1, 2}, {0, 1}, 5)}; }, 1, "", has_types("CONCAT CONCAT")},
      {"decompose-padding", "TFLite", kInt8, [](Net& n) { return TensorIds{n.pad(n.input(), {1, 2}, {0, 1})}; }, 0,
       "-"},
      {"decompose-concatenation", "three operands", kTosaFloat | kTosaInt8,
       [](Net& n) { return TensorIds{n.concat({n.input(), n.input({1, 6, 3, 4}), n.input()}, 2)}; }, 2, "",
       has_types("COPY COPY COPY")},
      {"decompose-concatenation", "TFLite", kInt8, [](Net& n) { return TensorIds{n.concat({n.input(), n.input()})}; },
       0, "-"},
  };
}

std::vector<PassCase> closing_cases() {
  return {
      {"add-padding-fields", "odd cell last", kInt8,
       [](Net& n) {
         return TensorIds{n.layer(n.input(), Layer::Plain, {.kernel = {3, 2}, .mode = Window::Mode::Same})};
       },
       0, "", has_note("NPU padding: top 1, left 0, bottom 1, right 1")},
      {"add-padding-fields", "halo without padding", kInt8,
       [](Net& n) { return TensorIds{n.pool(n.input(), Pool::Form::Max)}; }, 0, "",
       has_note("Stripe halo: top 0, left 0, bottom 2, right 2")},
      {"add-padding-fields", "on the CPU", kFloat, [](Net& n) { return TensorIds{n.layer(n.input())}; }, 0, "-"},
      {"mark-npu-block-type", "depthwise", kInt8 | kTosaInt8,
       [](Net& n) { return TensorIds{n.layer(n.input(), Layer::Depthwise)}; }, 0, "", has_note("NPU block: depthwise")},
      {"mark-npu-block-type", "on the CPU", kFloat, [](Net& n) { return TensorIds{n.layer(n.input())}; }, 0,
       "does not run it"},
      {"bypass-memory-only-operators", "after a layer", kInt8,
       [](Net& n) { return TensorIds{n.reshape(n.layer(n.input()), {28, 4})}; }, -1, "", has_types("CONV_2D+RESHAPE")},
      {"bypass-memory-only-operators", "after an input", kInt8 | kTosaInt8,
       [](Net& n) { return TensorIds{n.reshape(n.input(), {48, 4})}; }, 0, "", has_types("COPY")},
      {"bypass-memory-only-operators", "on the CPU", kFloat,
       [](Net& n) { return TensorIds{n.reshape(n.input(), {48, 4})}; }, 0, "-"},
      {"check-memory-only-removed", "left over", kInt8, [](Net& n) { return TensorIds{n.reshape(n.input(), {48, 4})}; },
       0, "error"},
      {"bypass-memory-only-operators,check-memory-only-removed", "removed", kInt8,
       [](Net& n) { return TensorIds{n.reshape(n.input(), {48, 4})}; }, 0, "-"},
      {"check-npu-support", "no fallback", kTosaFloat, [](Net& n) { return TensorIds{n.layer(n.input())}; }, 0,
       "will stop"},
      {"check-npu-support", "fallback", kFloat, [](Net& n) { return TensorIds{n.layer(n.input())}; }, 0, "-"},
      {"check-format-restrictions", "between layers", kInt8,
       [](Net& n) { return TensorIds{n.layer(n.layer(n.input()))}; }, 0, "", has_note("NPU format: NHCWB16")},
      {"check-format-restrictions", "narrow parts", kInt8,
       [](Net& n) { return TensorIds{n.layer(n.concat({n.layer(n.input()), n.layer(n.input())}))}; }, 0, "",
       has_note("not a multiple of 16")},
      {"check-format-restrictions", "on the CPU", kFloat, [](Net& n) { return TensorIds{n.layer(n.layer(n.input()))}; },
       0, "-"},
  };
}

}  // namespace

class LowerTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void delegate_data() { add_rows(delegate_cases()); }
  void delegate() { check_row(delegate_cases()); }
  void fixup_data() { add_rows(fixup_cases()); }
  void fixup() { check_row(fixup_cases()); }
  void tosa_data() { add_rows(tosa_cases()); }
  void tosa() { check_row(tosa_cases()); }
  void closing_data() { add_rows(closing_cases()); }
  void closing() { check_row(closing_cases()); }
};

PASSLENS_TEST(LowerTest)

}  // namespace passlens::test

#include "lower_test.moc"
