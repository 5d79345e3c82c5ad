#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "rewrite/rewriter.h"

// A pattern describes how a tensor is computed, in either format:
//
//   const Pattern x = any("x");
//   const Pattern hard_swish = product({x, clamped(x + constant(3), {0, 6}), constant(1.0F / 6)});
//   if (const auto found = match(graph, op, hard_swish); found && found->require_exclusive(rewriter)) ...
//
// Operands of a commutative operator match in either order. Names must outlive the pattern and its matches.
namespace passlens::pattern {

class Match {
 public:
  /// The tensor captured under a name; None if that part of the pattern was an alternative not taken.
  TensorId operator[](std::string_view name) const;
  /// The operator that writes the tensor captured under a name, or null.
  const Operator* op(std::string_view name) const { return graph_->producer((*this)[name]); }
  /// Every operator that matched, once each, the root first.
  const std::vector<const Operator*>& operators() const { return operators_; }

  /// Whether only the root's result is needed outside the match. If not, declines the root with the reason.
  bool require_exclusive(Rewriter& rewriter) const;

 private:
  friend struct Search;

  const Graph* graph_ = nullptr;
  std::vector<std::pair<std::string_view, TensorId>> captures_;
  std::vector<const Operator*> operators_;
};

struct Search;

class Pattern {
 public:
  /// Matches the rest of the pattern; on false, the caller tries its next alternative.
  using Rest = std::function<bool()>;
  using Test = std::function<bool(Search&, TensorId, const Rest&)>;
  using Predicate = std::function<bool(const Graph&, TensorId)>;

  explicit Pattern(Test test) : test_(std::move(test)) {}

  /// Captures the tensor. A name that occurs twice must be the same tensor both times.
  Pattern as(std::string_view name) const;
  Pattern where(Predicate predicate) const;
  /// Lets the outermost operator have any fused activation. Otherwise operators match only without one.
  Pattern activated() const;

  bool operator()(Search& search, TensorId tensor, const Rest& rest) const { return test_(search, tensor, rest); }

 private:
  Test test_;
};

Pattern any(std::string_view name);
/// A constant, perhaps behind DEQUANTIZE and DENSIFY. read_constant() gives its values.
Pattern constant(std::string_view name);
/// A constant whose real values are all `value`, within a share of it or the rounding of its stored type.
Pattern constant(float value, float tolerance = 1e-4F);
/// The first alternative that lets the whole pattern match.
Pattern either(std::vector<Pattern> alternatives);

/// An operator of one of the kinds. Operands past those listed are not looked at.
Pattern op(std::vector<Kind> kinds, std::vector<Pattern> operands);
Pattern arithmetic(Arithmetic::Form form, Pattern left, Pattern right);
Pattern operator+(Pattern left, Pattern right);
Pattern operator-(Pattern left, Pattern right);
Pattern operator*(Pattern left, Pattern right);
Pattern operator/(Pattern left, Pattern right);
/// A few factors multiplied in any order and grouping.
Pattern product(std::vector<Pattern> factors);
/// A clamp to the bounds, as an operator of its own or as the fused activation of `input`.
Pattern clamped(Pattern input, Bounds bounds);
/// Any layer that has a Convolution view. It is the one pattern that takes a fused activation unasked.
Pattern convolution(Pattern input);
Pattern reduction(Reduction::Form form, Pattern input);

/// Matches the pattern against the first result of `root`.
std::optional<Match> match(const Graph& graph, const Operator& root, const Pattern& pattern);

/// The real values of a constant, perhaps behind DEQUANTIZE and DENSIFY.
std::vector<float> read_constant(const Graph& graph, TensorId id);

}  // namespace passlens::pattern
