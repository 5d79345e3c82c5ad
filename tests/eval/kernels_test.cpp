#include <algorithm>
#include <random>

#include "eval/evaluator.h"
#include "eval/fixed_point.h"
#include "ir/values.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

using namespace passlens;

namespace {

using Floats = std::vector<float>;
using DataType::Bool, DataType::Float16, DataType::Float32, DataType::Int16, DataType::Int32, DataType::Int4,
    DataType::Int64, DataType::Int8, DataType::UInt8;

/// Stored numbers, with a quantisation if there is a scale.
Tensor value(const Shape& shape, const Floats& numbers, DataType type = Float32, float scale = 0, int zero_point = 0) {
  Tensor tensor = make_constant(type, shape, numbers);
  if (scale != 0) tensor.quantization = Quantization::uniform(scale, zero_point);
  return tensor;
}

Tensor form(DataType type = Float32, float scale = 0, int zero_point = 0) {
  return value({}, {0}, type, scale, zero_point);
}

Attribute number(std::string_view name, std::int64_t content) {
  return {name, Attribute::Value(content)};
}

Attributes window(std::string_view padding, int stride, std::initializer_list<Attribute> more = {}) {
  Attributes options{{"padding", Symbol{padding}}, number("stride_h", stride), number("stride_w", stride)};
  for (const Attribute& option : more) options.set(option);
  return options;
}

struct Case {
  const char* name;
  Kind kind;
  std::vector<Tensor> inputs;
  Attributes options;
  Tensor output;
  Shape shape;
  Floats expected;
};

std::vector<Tensor> evaluate(Operator op, const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  Graph graph;
  std::vector<const Tensor*> operands;
  for (const Tensor& input : inputs) {
    op.inputs.push_back(graph.add(input));
    operands.push_back(&input);
  }
  for (const Tensor& output : outputs) op.outputs.push_back(graph.add(output));
  return eval::evaluate(graph, op, operands, {.work_limit = 10'000'000, .byte_limit = 1 << 20});
}

std::vector<Case> layer_cases() {
  const Tensor image = value({1, 2, 2, 1}, {1, 2, 3, 4});
  const Tensor levels = value({1, 2, 2, 1}, {-7, 2, 3, 4}, Int8, 1, 2);
  const Attribute pad_first("explicit_padding", Ints{1, 0, 1, 0});
  const Attribute height = number("filter_height", 2);
  const Attribute width = number("filter_width", 2);
  // 5 * 0.3 = 1.5 and then 1.5 / 4: two roundings reach 1, and one stays at 0.
  const Tensor five = value({1, 1, 1, 1}, {5}, Int8, 0.3F);
  const Tensor weight = value({1, 1, 1, 1}, {1}, Int8, 1);
  Tensor blocks = value({2, 2}, {1, -2, 3, 4}, Int4);
  blocks.quantization = {.scales = {0.5F, 2}, .zero_points = {0, 0}};
  return {
      {"SAME pads at the end", Kind::Conv2D, {image, image}, window("SAME", 1), form(), {1, 2, 2, 1}, {30, 14, 11, 4}},
      {"explicit padding",
       Kind::Conv2D,
       {image, image},
       window("EXPLICIT", 1, {pad_first}),
       form(),
       {1, 2, 2, 1},
       {4, 11, 14, 30}},
      {"groups",
       Kind::Conv2D,
       {value({1, 1, 1, 2}, {2, 3}), value({2, 1, 1, 1}, {10, 100}), value({2}, {1, 2})},
       window("VALID", 1),
       form(),
       {1, 1, 1, 2},
       {21, 302}},
      {"depth multiplier",
       Kind::DepthwiseConv2D,
       {value({1, 1, 1, 2}, {2, 3}), value({1, 1, 1, 4}, {1, 2, 3, 4})},
       window("VALID", 1),
       form(),
       {1, 1, 1, 4},
       {2, 4, 9, 12}},
      {"transposed",
       Kind::TransposeConv,
       {make_ints({1, 3, 3, 1}), image, image},
       window("VALID", 1),
       form(),
       {1, 3, 3, 1},
       {1, 4, 4, 6, 20, 16, 9, 24, 16}},
      {"a convolution rounds twice",
       Kind::Conv2D,
       {five, weight},
       window("VALID", 1),
       form(Int8, 3.2F),
       {1, 1, 1, 1},
       {1}},
      {"a dense layer rounds once",
       Kind::FullyConnected,
       {five, reshaped(weight, {1, 1})},
       {},
       form(Int8, 3.2F),
       {1, 1},
       {0}},
      {"hybrid int4", Kind::FullyConnected, {value({1, 2}, {1, 10}), blocks}, {}, form(), {1, 2}, {-9.5F, 86}},
      {"adjoint",
       Kind::BatchMatMul,
       {value({2, 1}, {1, 2}), value({2, 2}, {1, 2, 3, 4})},
       {{"adj_x", true}},
       form(),
       {1, 2},
       {7, 10}},
      {"average skips padding",
       Kind::AveragePool2D,
       {levels},
       window("EXPLICIT", 1, {pad_first, height, width}),
       levels,
       {1, 2, 2, 1},
       {-7, -3, -2, 1}},
      {"average counts padding",
       Kind::AveragePool2D,
       {levels},
       window("EXPLICIT", 1, {pad_first, height, width, {"counts_padding", true}}),
       levels,
       {1, 2, 2, 1},
       {0, 0, 0, 1}},
      {"maximum skips padding",
       Kind::MaxPool2D,
       {levels},
       window("EXPLICIT", 2, {pad_first, height, width}),
       levels,
       {1, 1, 1, 1},
       {-7}},
      {"bilinear",
       Kind::ResizeBilinear,
       {image, make_ints({1, 3})},
       {{"align_corners", true}},
       form(),
       {1, 1, 3, 1},
       {1, 1.5F, 2}},
  };
}

std::vector<Case> other_cases() {
  const Tensor table = value({2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor levels = value({2}, {-128, 127}, Int8, 0.5F, -1);
  const auto byte = [](float number) { return value({1}, {number}, Int8); };
  return {
      {"broadcast",
       Kind::Sub,
       {value({2, 1}, {1, 9}), value({2}, {2, 0})},
       {{"fused_activation_function", Symbol{"RELU6"}}},
       form(),
       {2, 2},
       {0, 1, 6, 6}},
      {"quantised add", Kind::Add, {levels, value({}, {4}, Int8, 1)}, {}, form(Int8, 0.5F), {2}, {-119, 127}},
      {"floor division", Kind::FloorDiv, {make_ints({-7, 7}), make_ints({2})}, {}, form(Int32), {2}, {-4, 3}},
      {"quantise", Kind::Quantize, {value({3}, {-0.25F, 0.75F, 99})}, {}, form(UInt8, 0.5F, 100), {3}, {99, 102, 255}},
      {"softmax",
       Kind::Softmax,
       {value({4}, {9, 9, 9, 9}, Int8, 0.1F)},
       {{"beta", 1.0}},
       form(Int8, 1.0F / 256, -128),
       {4},
       {-64, -64, -64, -64}},
      {"int16 logistic",
       Kind::Logistic,
       {value({2}, {0, 4096}, Int16, 1.0F / 4096)},
       {},
       form(Int16, 1.0F / 32768),
       {2},
       {16384, 23956}},
      {"mean", Kind::Mean, {table, make_ints({-1})}, {}, form(), {2}, {2, 5}},
      {"first of equal maxima", Kind::ArgMax, {value({3}, {1, 5, 5}), make_ints({0})}, {}, form(Int32), {}, {1}},
      {"pad with the zero point", Kind::Pad, {levels, make_ints({1, 0})}, {}, levels, {3}, {-1, -128, 127}},
      {"transpose", Kind::Transpose, {table, make_ints({1, 0})}, {}, form(), {3, 2}, {1, 4, 2, 5, 3, 6}},
      {"reversed slice",
       Kind::StridedSlice,
       {table, make_ints({1, -1}), make_ints({2, 0}), make_ints({1, -2})},
       {number("shrink_axis_mask", 1), number("end_mask", 2)},
       form(),
       {2},
       {6, 4}},
      {"TOSA rescale",
       Kind::TosaRescale,
       {make_ints({-3, 3, 999}), make_ints({1 << 30}), byte(31), make_ints({0}), byte(5)},
       {{"scale32", true}},
       form(Int8),
       {3},
       {4, 7, 127}},
      {"TOSA rounding shift",
       Kind::TosaArithmeticRightShift,
       {make_ints({-3, 3}), make_ints({1})},
       {{"round", true}},
       form(Int32),
       {2},
       {-1, 2}},
      {"TOSA casts to even", Kind::TosaCast, {value({3}, {0.5F, 1.5F, 300})}, {}, form(Int8), {3}, {0, 2, 127}},
  };
}

/// Operators with arbitrary operands and options, small enough that many still make sense.
class Nonsense {
 public:
  explicit Nonsense(unsigned seed) : random_(seed) {}

  bool runs(Kind kind) {
    type_ = any_type();
    rank_ = pick({0, 1, 2, 2, 3, 4, 4, 4, 5});
    std::vector<Tensor> inputs(pick({0, 1, 2, 2, 3, 3, 4, 5, 6}));
    for (Tensor& input : inputs) input = pick({0, 0, 1}) == 0 ? tensor() : list();
    std::vector<Tensor> outputs(pick({0, 1, 1, 1, 1, 1, 1, 2, 3}));
    for (Tensor& output : outputs) output = tensor();
    try {
      evaluate({.kind = kind, .attributes = options()}, inputs, outputs);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

 private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  int any_number() { return random_() % 8 > 0 ? pick({0, 1, 1, 1, 2}) : pick({-1, -2, 3, 64, INT32_MAX, INT32_MIN}); }
  DataType any_type() { return pick({Float32, Float32, Int8, Int8, UInt8, Int16, Int32, Int64, Bool, Int4, Float16}); }

  Ints numbers(int count) {
    Ints all(count);
    for (int& each : all) each = any_number();
    return all;
  }
  Tensor list() { return make_ints(numbers(pick({1, 1, 1, 2, 2, 4, rank_, 2 * rank_}))); }

  Tensor tensor() {
    Ints sizes(pick({rank_, rank_, rank_, rank_, 0, 1}));
    for (int& size : sizes) size = random_() % 20 == 0 ? 0 : pick({1, 1, 2, 2, 2, 3});
    Tensor made{.type = random_() % 8 == 0 ? any_type() : type_, .shape = Shape(sizes)};
    made = eval::seeded_value(made, random_());
    if (pick({0, 1, 1}) == 1)
      made.quantization = Quantization::uniform(pick({0.1F, 0.1F, 1.0F, 0.0F, 1e30F, 1e-30F}), any_number());
    return made;
  }

  Attributes options() {
    Attributes all{{"padding", Symbol{pick({"SAME", "VALID", "EXPLICIT"})}}, {"beta", 1.0}};
    for (const char* name :
         {"axis", "batch_dims", "block_size", "stride_h", "stride_w", "stride_d", "filter_height", "filter_width",
          "begin_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask", "seq_dim", "radius", "rank"}) {
      all.set(number(name, any_number()));
    }
    for (const char* name :
         {"keep_dims", "keep_num_dims", "adj_x", "adj_y", "align_corners", "half_pixel_centers", "per_channel"}) {
      all.set({name, pick({false, true})});
    }
    for (const char* name : {"stride", "kernel"}) all.set({name, numbers(2)});
    for (const char* name : {"pad", "out_pad", "explicit_padding"}) all.set({name, numbers(4)});
    all.set({"perms", numbers(rank_)});
    return all;
  }

  std::mt19937 random_;
  DataType type_ = Float32;
  int rank_ = 0;
};

}  // namespace

class KernelsTest : public QObject {
  Q_OBJECT

 private slots:
  void kernelsGiveKnownValues() {
    for (const std::vector<Case>& cases : {layer_cases(), other_cases()}) {
      for (const Case& known : cases) {
        Tensor result = evaluate({.kind = known.kind, .attributes = known.options}, known.inputs, {known.output}).at(0);
        result.quantization = {};
        QVERIFY2(result.shape == known.shape && real_values(result) == known.expected, known.name);
      }
    }
  }

  void unpoolingPutsMaximaBackInPlace() {
    const Constant options = make_ints({2, 2, 2, 2, 2, 0}).data;  // VALID, stride 2, kernel 2
    const auto custom = [&](const char* name) {
      return Operator{.kind = Kind::Custom, .custom_name = name, .custom_options = options};
    };
    const auto pooled =
        evaluate(custom("MaxPoolingWithArgmax2D"), {value({1, 2, 4, 1}, {1, 2, 8, 4, 5, 3, 7, 6})}, {form(), form()});
    QCOMPARE(real_values(evaluate(custom("MaxUnpooling2D"), pooled, {form()}).at(0)), (Floats{0, 0, 8, 0, 5, 0, 0, 0}));
    const auto spread =
        evaluate(custom("Convolution2DTransposeBias"),
                 {value({1, 1, 2, 1}, {1, 10}), value({1, 2, 2, 1}, {1, 2, 3, 4}), value({1}, {100})}, {form()});
    QCOMPARE(real_values(spread.at(0)), (Floats{101, 102, 110, 120, 103, 104, 130, 140}));
  }

  void multipliersKeep31Bits() {
    const eval::Multiplier third = eval::quantize_multiplier(1.0 / 3);
    QCOMPARE(third.value, 1431655765);
    QCOMPARE(third.shift, -1);
    QCOMPARE(eval::quantize_multiplier(1 - 1e-12).shift, 1);
    QCOMPARE(eval::scaled(-10, eval::quantize_multiplier(0.25)), -3);
  }

  void badValuesAreNamed() {
    PASSLENS_FAILS_WITH("GATHER: index 2 is outside an axis of 2",
                        evaluate({.kind = Kind::Gather}, {value({2}, {1, 2}), make_ints({2})}, {form()}));
    PASSLENS_FAILS_WITH("divides by zero",
                        evaluate({.kind = Kind::Div}, {make_ints({1}), make_ints({0})}, {form(Int32)}));
  }

  void nonsenseEndsInAResultOrAnError() {
    const int tries = std::max(qEnvironmentVariableIntValue("PASSLENS_SEEDS"), 100);
    int ran = 0;
    for (const int family : {0, 1000}) {
      for (int code = 0; code < (family == 0 ? 162 : 76); ++code) {
        const Kind kind = kind_from_code(family == 0 ? Format::Tflite : Format::Tosa, code);
        Nonsense nonsense(family + code);
        for (int attempt = 0; attempt < tries; ++attempt) ran += nonsense.runs(kind) ? 1 : 0;
      }
    }
    QVERIFY(ran > 20 * tries);
  }
};

PASSLENS_TEST(KernelsTest)
#include "kernels_test.moc"
