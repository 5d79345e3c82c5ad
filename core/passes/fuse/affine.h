#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "passes/constants.h"
#include "rewrite/rewriter.h"

// What the passes that fold constant factors and addends have in common.
namespace passlens::passes {

/// x * c or x + c for a constant c. x / c and x - c count too.
struct ConstantStep {
  enum class Form : std::uint8_t { Scale, Shift };

  Form form = Form::Scale;
  const Operator* op = nullptr;
  TensorId input = TensorId::None;
  TensorId constant = TensorId::None;
  TensorId output = TensorId::None;
  Activation activation = Activation::None;
  /// It divides or subtracts.
  bool is_inverse = false;

  /// The factors or addends.
  std::vector<float> values(const Graph& graph) const;
};
std::optional<ConstantStep> as_constant_step(const Graph& graph, const Operator* op);

// Each guard declines `root` with its reason if it does not hold.

/// The step is in float32 and keeps its input's shape.
bool require_foldable(Rewriter& rewriter, const Operator& root, const ConstantStep& step);
bool require_finite(Rewriter& rewriter, const Operator& root, std::span<const float> values);
/// A large addend rounds its operand, or cancels against it, so moving it changes more than the last bits.
bool require_moderate(Rewriter& rewriter, const Operator& root, std::span<const float> addends);

/// A linear layer, and a step next to it that varies along the channels at most.
struct LayerAndStep {
  const Operator* op = nullptr;
  Convolution layer;
  ConstantStep step;
  /// The step's value for each of the layer's channels on that side.
  std::vector<float> values;

  /// The layer's bias, one value for each output channel.
  std::vector<float> bias(const Graph& graph) const;
  /// Puts the layer in the place of both, with the weights and bias that are not empty.
  void merge(Rewriter& rewriter, const Operator& root, std::span<const float> weights,
             std::span<const float> bias) const;
  /// Whether float weights may be replaced without growing the file.
  bool require_editable_weights(Rewriter& rewriter, SizeGuard& size, const Operator& root) const;
};
/// Rooted at the step.
std::optional<LayerAndStep> match_step_after_layer(Rewriter& rewriter, const Operator& op, ConstantStep::Form form);
/// Rooted at the layer.
std::optional<LayerAndStep> match_step_before_layer(Rewriter& rewriter, const Operator& op, ConstantStep::Form form);

/// Folds a constant factor into the layer before it.
void merge_layer_with_factor(Rewriter& rewriter, SizeGuard& size, const Operator& op);

}  // namespace passlens::passes
