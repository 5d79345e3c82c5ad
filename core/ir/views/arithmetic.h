#pragma once

#include <optional>
#include <vector>

#include "ir/views/layers.h"

namespace passlens {

/// Two operands that broadcast. A TOSA MUL has this view only if its shift is 0.
struct Arithmetic {
  enum class Form : std::uint8_t { Add, Sub, Mul, Div, Maximum, Minimum, Pow };

  Form form = Form::Add;
  TensorId left = TensorId::None;
  TensorId right = TensorId::None;
  TensorId output = TensorId::None;
  Activation activation = Activation::None;
};
std::optional<Arithmetic> as_arithmetic(const Graph& graph, const Operator* op);

struct Reduction {
  enum class Form : std::uint8_t { Mean, Sum, Product, Max, Min, Any, All };

  Form form = Form::Mean;
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  /// Sorted and not negative. TOSA reduces one axis, and always keeps it.
  Ints axes{};
  bool keeps_dimensions = true;
};
std::optional<Reduction> as_reduction(const Graph& graph, const Operator* op);

/// TOSA's RESCALE: (input - input_zero_point) * multiplier / 2^shift + output_zero_point.
struct Rescale {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  /// One entry, or one for each index of the last axis.
  Ints multipliers{};
  Ints shifts{};
  int input_zero_point = 0;
  int output_zero_point = 0;

  double scale(std::size_t channel = 0) const;
};
std::optional<Rescale> as_rescale(const Graph& graph, const Operator* op);

}  // namespace passlens
