#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"
#include "passes/shapes/extent.h"

namespace passlens::passes {

/// What holds on every run of a graph about the sizes of its tensors, and the values of its short integer ones.
/// Rewrites that keep the values of tensors keep these facts true; nothing is known of the tensors that they add.
class ShapeFacts {
 public:
  explicit ShapeFacts(const Graph& graph);

  Extents sizes(TensorId id) const;
  /// Row by row. Nothing for a tensor that is not a short list of integers.
  std::optional<Extents> values(TensorId id) const;
  /// The stated shape, with each open size that is in fact fixed filled in.
  Shape refined_shape(TensorId id) const;

 private:
  /// An entry is empty where a rule can say nothing.
  using Guesses = std::vector<std::optional<Extent>>;

  void learn(const Operator& op);
  void learn_sizes(TensorId id, const Guesses& guesses, const Shape* inferred);
  Extent new_unknown();
  /// The tensor with its refined shape, and with data if its values are known.
  Tensor refined(TensorId id) const;
  std::optional<std::vector<Shape>> inferred_shapes(const Operator& op) const;

  // In shape_rules.cpp.
  Guesses guess_sizes(const Operator& op) const;
  Guesses reshaped_sizes(const Operator& op) const;
  Guesses broadcast_sizes(const Operator& op) const;
  Guesses dense_sizes(const Operator& op) const;
  std::vector<Guesses> guess_values(const Operator& op) const;
  std::vector<Guesses> moved_values(const Operator& op) const;
  Guesses computed_values(const Operator& op) const;

  const Graph& graph_;
  /// Whether some operator turns sizes into values.
  bool reads_shapes_ = false;
  /// Only for tensors whose sizes or values are not simply those stated.
  std::unordered_map<TensorId, Extents> sizes_;
  std::unordered_map<TensorId, Extents> values_;
  int unknowns_ = 0;
};

}  // namespace passlens::passes
