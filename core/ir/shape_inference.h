#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace passlens {

/// The shape of each output of an operator of the declared kind, given its inputs: null for an absent one, with data
/// where the value is known. Returns nothing if the kind has no rule or a needed value is unknown. Throws Error, with
/// the cause, if the operands and options are at odds. `op.outputs` is read only for its size.
std::optional<std::vector<Shape>> infer_shapes(const Operator& op, std::span<const Tensor* const> inputs);

/// The inputs of an operator as infer_shapes() takes them.
std::vector<const Tensor*> operands_of(const Graph& graph, const Operator& op);

}  // namespace passlens
