#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ir/model.h"
#include "memory/micro_support.h"

namespace passlens::memory {

/// The tensor arena of TFLite Micro with its reference kernels, in bytes.
struct ArenaSize {
  /// Activations, inputs, outputs and kernel scratch.
  std::int64_t head = 0;
  /// Records that last as long as the interpreter.
  std::int64_t tail = 0;
  /// What the arena must hold while the runtime prepares kernels and plans the head.
  std::int64_t planning = 0;

  /// What the runtime reports as used.
  std::int64_t total() const { return head + tail; }
  /// The smallest arena that works. This is the figure to hold against a budget.
  std::int64_t needed() const { return std::max(total(), planning); }
};

struct UnsupportedOperator {
  int subgraph = 0;
  /// In the order of execution.
  int position = 0;
  OperatorId op = OperatorId::None;
  /// Reads on from "because".
  std::string reason;
};

struct MicroEstimate {
  /// With 64-bit pointers, as in the runtime's host build.
  ArenaSize host;
  /// With 32-bit pointers.
  ArenaSize target;
  std::vector<UnsupportedOperator> unsupported;
  /// What is wrong with the model's memory plan, if anything.
  std::optional<std::string> plan_fault;
};

/// Takes near-linear time. Throws Error for a model that is not in the TFLite format.
MicroEstimate estimate_micro(const Model& model);
/// Only the host's sizes, for comparing two versions of a model.
ArenaSize micro_arena(const Model& model);

/// What one more tensor, and one more operator like this with its results, add to the host's tail.
constexpr std::int64_t kTensorTailBytes = 24;
std::int64_t operator_tail_bytes(const Graph& graph, const Operator& op);
/// The same for an operator with one result, of a kind whose needs do not depend on its operands.
std::int64_t operator_tail_bytes(Kind kind);

}  // namespace passlens::memory
