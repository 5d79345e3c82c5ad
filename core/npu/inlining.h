// The lowering passes wrap operators that run as one into a FUSED operator. To price it, it is unwrapped again.
#pragma once

#include <optional>

#include "ir/graph.h"
#include "npu/estimate.h"

namespace passlens::npu {

struct Inlined {
  /// Everything else keeps its id; the operators and tensors from the bodies have new ones.
  Graph graph;
  /// By slot(OperatorId): the operator of the original graph that each one is, or is a part of.
  OperatorIds owners;
};

/// Nothing if the graph has no FUSED operator that is meant for an NPU.
std::optional<Inlined> inline_fused(const Graph& graph);
/// Turns an estimate of the inlined graph into one of the original.
void charge_owners(GraphEstimate& estimate, const Inlined& inlined, const Graph& original);

}  // namespace passlens::npu
