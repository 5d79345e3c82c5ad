#pragma once

#include <string>

#include "ir/model.h"
#include "ir/views/arithmetic.h"
#include "ir/views/movement.h"

namespace passlens {

/// Somewhere that tensors and operators can be added: a new graph, or an edit of an existing one.
class Builder {
 public:
  virtual ~Builder() = default;

  virtual Format format() const = 0;
  virtual const Graph& graph() const = 0;
  /// Any id in the record is replaced.
  virtual TensorId add(Tensor tensor) = 0;
  virtual OperatorId add(Operator op) = 0;

  /// A tensor for an operator to write, with the type and quantisation of `like` and its name plus `suffix`.
  TensorId add_like(TensorId like, const Shape& shape, std::string_view suffix);
  /// A constant list of sizes or indices: int32 in TFLite, a SHAPE in TOSA.
  TensorId add_indices(const Ints& values, std::string name);

  /// Adds an operator with one output, which it returns. If the operator has none yet, a new one gets the inferred
  /// shape and the type and quantisation of `like`, or else of the operator's main input.
  TensorId emit(Operator op, TensorId like = TensorId::None);
  /// Shorthand for emit(operator_for(*this, view), like).
  template <typename View>
  TensorId emit(const View& view, TensorId like = TensorId::None) {
    return emit(operator_for(*this, view), like);
  }
};

/// A reshape to a given shape, which may have one dynamic axis.
struct ReshapeTo {
  TensorId input = TensorId::None;
  Shape shape{};
  TensorId output = TensorId::None;
};

// The operator that a view stands for in the builder's format, not yet added. Constants that it needs are added.
// The view's output may be None. Each throws Error if the format cannot express the view.
// `base` is an operator whose other options, such as a bias type, carry over if it is of the same kind.

Operator operator_for(Builder& builder, const Convolution& view, const Operator* base = nullptr);
Operator operator_for(Builder& builder, const Pool& view);
Operator operator_for(Builder& builder, const Clamp& view);
Operator operator_for(Builder& builder, const Permutation& view);
Operator operator_for(Builder& builder, const ReshapeTo& view);
Operator operator_for(Builder& builder, const Padding& view);
Operator operator_for(Builder& builder, const Slice& view);
Operator operator_for(Builder& builder, const Concatenation& view);
Operator operator_for(Builder& builder, const Arithmetic& view);
Operator operator_for(Builder& builder, const Reduction& view);
/// With 32-bit multipliers and double rounding.
Operator operator_for(Builder& builder, const Rescale& view);

/// Whether a file of that format can hold the window's padding. If not, a rewrite that makes it is a lowering.
bool can_express(Format format, const Window& window);
/// Whether runtimes honour that activation as an option of that kind of operator.
bool can_fuse(Kind kind, Activation activation);

/// Builds a graph from nothing, for samples and tests.
class GraphBuilder : public Builder {
 public:
  explicit GraphBuilder(Format format = Format::Tflite) : format_(format) { graph_.name = "main"; }

  Format format() const override { return format_; }
  const Graph& graph() const override { return graph_; }
  TensorId add(Tensor tensor) override;
  OperatorId add(Operator op) override;

  TensorId add_input(std::string name, const Shape& shape, DataType type = DataType::Float32,
                     Quantization quantization = {});
  /// Changes the name or quantisation of a tensor that emit() made.
  TensorId rename(TensorId id, std::string name);
  TensorId quantize_as(TensorId id, DataType type, Quantization quantization);

  /// A verified model of this one graph.
  Model finish(TensorIds outputs);

 private:
  Format format_;
  Graph graph_;
};

}  // namespace passlens
