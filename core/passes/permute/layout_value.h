#pragma once

#include <map>
#include <vector>

#include "passes/permute/relayout.h"

// To choose layouts, a tensor and its transposed copies count as one value. A layout is an order of the axes of the
// value's root, the tensor that is really computed. Each layout in use besides its producer's costs one transpose.
namespace passlens::passes {

/// Something that needs a value in one layout: its producer, a reader, or with no operator the model's caller.
struct Terminal {
  OperatorId op = OperatorId::None;
  Port port{};
  TensorId tensor = TensorId::None;
  Ints layout{};
};

struct LayoutValue {
  TensorId root = TensorId::None;
  std::vector<Permutation> copies{};
  /// The producer, or what stands for it, comes first.
  std::vector<Terminal> terminals{};
};

/// The operators that are to change their layout.
using LayoutPlan = std::map<OperatorId, Relayout>;

TensorId root_of(const Graph& graph, TensorId tensor);
LayoutValue value_at(const Rewriter& rewriter, TensorId root);
/// The roots of the computed operands that the new layout transposes.
TensorIds moved_roots(const Graph& graph, const Operator& op, const Relayout& layout);
/// The layout that a terminal needs once the plan is carried out.
Ints planned_layout(const Terminal& terminal, const LayoutPlan& plan);

/// Carries out a plan, given the values that it moves.
void change_layouts(Edit& edit, const LayoutPlan& plan, const std::vector<LayoutValue>& values);

}  // namespace passlens::passes
