#pragma once

#include <optional>

#include "ir/graph.h"

// An 8-bit or 16-bit tensor has so few levels that what elementwise operators do to it can be found by trying all.
namespace passlens::passes {

/// The one computed operand of an operator that does the same to each of its elements; else None.
TensorId levelwise_input(const Graph& graph, const Operator& op);
/// What such an operator makes of a vector of values; nothing if it cannot be run.
std::optional<Tensor> apply_to_levels(const Graph& graph, const Operator& op, const Tensor& levels);

}  // namespace passlens::passes
