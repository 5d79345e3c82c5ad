#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ir/builder.h"
#include "rewrite/history.h"
#include "tests/support/models.h"

namespace passlens::test {

/// Shorthand for the small graphs on which passes are tried, in either format.
class Net : public GraphBuilder {
 public:
  using Form = Arithmetic::Form;

  Net(Format format, DataType type) : GraphBuilder(format), type_(type) {}

  const Tensor& operator[](TensorId id) const { return graph()[id]; }
  TensorId input(const Shape& shape = {1, 6, 8, 4}) { return add_signal(*this, shape, type_); }
  /// A constant of the net's type that holds real values, or one value throughout.
  TensorId constant(const Shape& shape, std::vector<float> values);
  /// Four values along the last axis of a rank-four tensor.
  TensorId channels() { return constant({1, 1, 1, 4}, {0.5F, -1.25F, 2, 0.75F}); }
  TensorId scalar(float value) { return constant({1, 1, 1, 1}, {value}); }
  /// Seeded float16 values behind a DEQUANTIZE.
  TensorId halves(const Shape& shape);

  TensorId op(Kind kind, TensorIds inputs, Attributes attributes = {});
  TensorId math(Form form, TensorId left, TensorId right, Activation activation = Activation::None);
  TensorId layer(TensorId x, Convolution::Form form = Convolution::Form::Plain, Window window = {.kernel = {3, 2}},
                 int outputs = 4);
  TensorId pool(TensorId x, Pool::Form form, Window window = {.kernel = {3, 3}});
  TensorId clamp(TensorId x, Bounds bounds = *bounds_of(Activation::Relu));
  /// Pads the height and the width, by default with real zeros.
  TensorId pad(TensorId x, Margin rows, Margin columns, std::optional<double> fill = {});
  TensorId reshape(TensorId x, const Shape& shape) { return emit(ReshapeTo{x, shape}); }
  TensorId concat(TensorIds parts, int axis = 3) {
    return emit(Concatenation{.inputs = std::move(parts), .axis = axis});
  }
  /// An operator that no pass here touches, to keep a tensor off the model's outputs.
  TensorId end(TensorId x) { return math(Form::Minimum, x, input((*this)[x].shape), Activation::None); }

 private:
  DataType type_;
};

/// What a pass must make of a graph.
struct PassCase {
  enum Variants : unsigned { kFloat = 1, kInt8 = 2, kTosaFloat = 4, kTosaInt8 = 8, kInt16 = 16, kUInt8 = 32 };

  std::string passes;
  std::string name;
  unsigned variants = kFloat;
  std::function<TensorIds(Net&)> build;
  /// The change in the number of operators; or, if `declined` is set, nothing.
  int change = 0;
  /// A part of the reason why the graph must stay as it is; "-" if it must not even match.
  std::string declined{};
  std::function<bool(const Graph&)> holds{};
};

/// Adds a row with the columns `index` and `variant` for each variant of each case.
void add_rows(const std::vector<PassCase>& cases);
/// Runs the current row, and checks the result, its outputs and that a second run changes nothing.
void check_row(const std::vector<PassCase>& cases);

/// For PassCase::holds: the operator types in order, such as "CONV_2D RELU".
std::function<bool(const Graph&)> has_types(std::string types);
/// For PassCase::holds: some operator or tensor has a note that contains the text.
std::function<bool(const Graph&)> has_note(std::string text);

}  // namespace passlens::test
