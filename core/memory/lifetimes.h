#pragma once

#include <cstdint>
#include <vector>

#include "ir/model.h"

namespace passlens::memory {

/// When a tensor needs memory, as positions in the order of execution, both ends included.
struct Lifetime {
  TensorId tensor = TensorId::None;
  std::int64_t bytes = 0;
  /// -1 for an input of the graph, which is there before the first operator.
  int first = 0;
  /// The number of operators for an output of the graph, which is there after the last.
  int last = 0;
};

/// The inputs of the graph and the results of its operators, in order of birth. Constants, variables and handles of
/// resources are not among them.
std::vector<Lifetime> lifetimes_of(const Graph& graph);

/// The bytes of activations that are live while each operator of one graph runs.
/// Bytes that a memory plan lets tensors share count once.
class LiveMemory {
 public:
  explicit LiveMemory(const Model& model, int subgraph = 0);

  /// By position in the order of execution.
  const std::vector<std::int64_t>& bytes() const { return bytes_; }
  /// 0 and -1 for a graph without operators.
  std::int64_t peak() const { return peak_position_ < 0 ? 0 : bytes_[static_cast<std::size_t>(peak_position_)]; }
  int peak_position() const { return peak_position_; }
  /// Largest first.
  std::vector<Lifetime> tensors_at(int position) const;

 private:
  std::vector<Lifetime> lifetimes_;
  std::vector<std::int64_t> bytes_;
  int peak_position_ = -1;
};

/// For each of `positions` operators, the sum of the lifetimes that include it.
std::vector<std::int64_t> summed_bytes(const std::vector<Lifetime>& lifetimes, int positions);

/// Where the model's memory plan puts a tensor, or -1 if it has no plan or leaves that to the runtime.
std::int64_t planned_offset(const Model& model, int subgraph, TensorId tensor);

}  // namespace passlens::memory
