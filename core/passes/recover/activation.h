#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "rewrite/rewriter.h"

// Exporters spell an activation in many ways, so it is recognised by what it computes rather than by its operators.
namespace passlens::passes {

/// Elementwise float operators that compute a function of one tensor, and that nothing else needs.
class Formula {
 public:
  /// Constants may vary over `channels`, a shape that broadcasts to the input's; it has no axes if they do not.
  Formula(const Graph& graph, TensorId input, std::vector<const Operator*> operators, Shape channels);

  TensorId input() const { return input_; }
  const Shape& channels() const { return channels_; }
  /// The result for each channel in turn at each point.
  std::vector<float> at(std::span<const float> points) const;
  /// Whether it gives the same but for rounding, at several hundred points over 24 orders of magnitude and around each
  /// of its own constants.
  bool equals(const std::function<double(double x, std::size_t channel)>& function) const;

 private:
  std::vector<float> fine_points() const;

  const Graph& graph_;
  TensorId input_;
  /// In the order of execution.
  std::vector<const Operator*> operators_;
  Shape channels_;
};

/// An operator that a formula stands for, without its first input and its output.
struct Activator {
  Operator op;
  std::optional<Tensor> second_input{};
};
using Recogniser = std::optional<Activator> (*)(const Formula&);

/// Replaces the largest formula that ends at `root` and is recognised.
void recover_activation(Rewriter& rewriter, const Operator& root, Recogniser recognise);

/// The body of a pass that recovers an activation.
template <Recogniser Recognise>
void recover(Rewriter& rewriter) {
  rewriter.for_each_operator([&](const Operator& op) { recover_activation(rewriter, op, Recognise); });
}

}  // namespace passlens::passes
