#pragma once

#include <utility>

#include "ir/builder.h"
#include "passes/micro/split.h"

namespace passlens::passes {

/// A throwaway copy of a model's main graph, on which a search builds a candidate to measure it. Nothing is checked.
class Draft : public Builder {
 public:
  explicit Draft(const Model& model) : model_(model), graph_(model.main()) {}

  Format format() const override { return model_.format; }
  const Graph& graph() const override { return graph_; }
  TensorId add(Tensor tensor) override { return graph_.add(std::move(tensor)); }
  OperatorId add(Operator op) override { return graph_.add(std::move(op), before_); }

  /// Operators that are added next take its place.
  void remove(const Operator& op);
  void apply(const Split& split, IndexConstants& constants);
  /// The model without a memory plan, and without the tensors that only removed operators used.
  Model finish();

 private:
  Model model_;
  Graph graph_;
  OperatorId before_ = OperatorId::None;
  TensorIds orphans_;
};

}  // namespace passlens::passes
