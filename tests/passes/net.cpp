#include "tests/passes/net.h"

#include <QtTest/qtest.h>

#include <algorithm>

#include "ir/values.h"

namespace passlens::test {
namespace {

struct Variant {
  unsigned flag;
  const char* name;
  Format format;
  DataType type;
};
constexpr Variant kVariants[] = {
    {PassCase::kFloat, "float32", Format::Tflite, DataType::Float32},
    {PassCase::kInt8, "int8", Format::Tflite, DataType::Int8},
    {PassCase::kInt16, "int16", Format::Tflite, DataType::Int16},
    {PassCase::kUInt8, "uint8", Format::Tflite, DataType::UInt8},
    {PassCase::kTosaFloat, "TOSA float32", Format::Tosa, DataType::Float32},
    {PassCase::kTosaInt8, "TOSA int8", Format::Tosa, DataType::Int8},
};

std::string reasons_of(const Step& step) {
  std::string reasons;
  for (const Refusal& refusal : step.declined) reasons += refusal.reason + "; ";
  return reasons;
}

}  // namespace

TensorId Net::constant(const Shape& shape, std::vector<float> values) {
  values.resize(static_cast<std::size_t>(shape.elements()), values.front());
  Tensor like{.type = type_};
  if (is_integer(type_) && format() == Format::Tflite) {
    like.quantization = Quantization::uniform(0.05F, type_ == DataType::Int16 ? 0 : 3);
  }
  return add(with_real_values(like, shape, values));
}

TensorId Net::halves(const Shape& shape) {
  const TensorId packed = add_random(*this, shape, DataType::Float16);
  return quantize_as(op(Kind::Dequantize, {packed}), DataType::Float32, {});
}

TensorId Net::op(Kind kind, TensorIds inputs, Attributes attributes) {
  return emit(Operator{.kind = kind, .inputs = std::move(inputs), .attributes = std::move(attributes)});
}

TensorId Net::math(Form form, TensorId left, TensorId right, Activation activation) {
  return emit(Arithmetic{form, left, right, TensorId::None, activation});
}

TensorId Net::layer(TensorId x, Convolution::Form form, Window window, int outputs) {
  const TensorId result = add_layer(*this, {.form = form, .input = x, .window = window}, outputs);
  return quantize_as(result, type_, (*this)[x].quantization);
}

TensorId Net::pool(TensorId x, Pool::Form form, Window window) {
  return emit(Pool{.form = form, .input = x, .window = window});
}

TensorId Net::clamp(TensorId x, Bounds bounds) {
  return emit(Clamp{.input = x, .bounds = bounds});
}

TensorId Net::pad(TensorId x, Margin rows, Margin columns, std::optional<double> fill) {
  const auto zero = static_cast<double>((*this)[x].quantization.zero_point());
  return emit(Padding{.input = x, .margins = {{}, rows, columns, {}}, .fill = fill.value_or(zero)});
}

void add_rows(const std::vector<PassCase>& cases) {
  QTest::addColumn<int>("index");
  QTest::addColumn<int>("variant");
  for (int index = 0; const PassCase& row : cases) {
    for (int variant = 0; variant < std::ssize(kVariants); ++variant) {
      if ((row.variants & kVariants[variant].flag) == 0) continue;
      QTest::addRow("%s: %s, %s", row.passes.c_str(), row.name.c_str(), kVariants[variant].name) << index << variant;
    }
    ++index;
  }
}

void check_row(const std::vector<PassCase>& cases) {
  QFETCH(int, index);
  QFETCH(int, variant);
  const PassCase& row = cases[static_cast<std::size_t>(index)];
  try {
    Net net(kVariants[variant].format, kVariants[variant].type);
    const Model before = net.finish(row.build(net));
    const History history = run(before, row.passes);
    const Step& step = history.last();
    const Model& after = *step.model;
    const std::string outcome = types_of(after) + " / " + reasons_of(step);
    QVERIFY2(step.rewrites.empty() != row.declined.empty(), outcome.c_str());
    if (!row.declined.empty()) {
      QVERIFY2(row.declined == "-" ? step.declined.empty() : outcome.find(row.declined) != std::string::npos,
               outcome.c_str());
      return;
    }
    QVERIFY2(after.operator_count() - before.operator_count() == row.change, outcome.c_str());
    QVERIFY2(!row.holds || row.holds(after.main()), outcome.c_str());
    QVERIFY2(step.unchecked() == 0, step.verdict().text().c_str());
    const auto is_lossy = [](const Rewrite& rewrite) { return rewrite.exactness == Exactness::Lossy; };
    QVERIFY(std::any_of(step.rewrites.begin(), step.rewrites.end(), is_lossy) || same_outputs(before, after));
    QVERIFY(run(after, step.name()).last().rewrites.empty());
  } catch (const Error& error) {
    QFAIL(error.what());
  }
}

std::function<bool(const Graph&)> has_types(std::string types) {
  return [types = std::move(types)](const Graph& graph) {
    std::string actual;
    for (const Operator* op : graph.operators()) actual.append(actual.empty() ? "" : " ").append(op->title());
    return actual == types;
  };
}

std::function<bool(const Graph&)> has_note(std::string text) {
  return [text = std::move(text)](const Graph& graph) {
    std::string all;
    const auto collect = [&](const Notes& notes) {
      for (const auto& [label, note] : notes) all += fmt::format("{}: {}\n", label, note);
    };
    for (const Operator* op : graph.operators()) collect(op->notes);
    for (const Tensor* tensor : graph.tensors()) collect(tensor->notes);
    return all.find(text) != std::string::npos;
  };
}

}  // namespace passlens::test
