// Turns each operator into the jobs that Vela expands it into.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"
#include "npu/program.h"

namespace passlens::npu {

/// The last three sizes, with the others folded into the height.
Box box_of(const Ints& sizes);
/// The three sizes around an axis: all before it, itself, and all after it.
Box box_around(const Ints& sizes, std::size_t axis);
/// A part of what `operand` covers, which starts at channel `first_channel`.
Operand slice_of(Operand operand, const Box& part, std::int64_t first_channel = 0);
Operand reshaped(Operand operand, const Box& box);

/// The program under construction, and the operator that is being expanded.
class Lowering {
 public:
  /// `on_npu` is by slot(OperatorId).
  Lowering(const Graph& source, const Target& npu, const std::vector<bool>& on_npu);
  Program run() &&;

  const Graph& graph;
  const Target& target;
  bool on_u85() const { return target.series() == Series::U85; }
  bool on_npu(const Operator* op) const { return op != nullptr && on_npu_[slot(op->id)]; }
  Ints sizes(TensorId id) const;

  Operand whole(TensorId id);
  /// The whole of each data input.
  std::vector<Operand> operands(const Operator& op);
  Operand temporary(const Box& box, int bits);
  Operand temporary_like(const Operand& operand) { return temporary(operand.part, operand.bits); }
  Operand constant(const Box& box, int bits);
  Operand scalar(int bits) { return constant({}, bits); }
  /// A value of the state that `key` stands for. All its values are one piece of memory.
  Operand state(TensorId key, const Box& box, int bits);

  /// The reference lasts until the next job is added.
  Job& add(Engine engine, std::vector<Operand> inputs, const Operand& output);
  /// Adds a job with a new buffer for its result, and returns that.
  Operand compute(Engine engine, std::vector<Operand> inputs, const Box& box, int bits);
  /// Where the operator's main job should write. finish() then adds any fused activation.
  Operand result(const Operator& op);
  void finish(const Operator& op, const Operand& result);
  /// Makes `to` another name for the buffer of `from`.
  void rename(TensorId from, TensorId to);
  /// Likewise, or a copy where the two must be apart.
  void alias(TensorId from, TensorId to);
  /// Records that the current operator does the work of `op`.
  void absorb(const Operator& op);
  /// The jobs added so far, and making each from `first` on run `times` as often.
  JobId job_count() const { return program_.jobs.size(); }
  void repeat_from(JobId first, std::int64_t times);

 private:
  void lower_on_cpu(const Operator& op);
  bool folds_to_constant(const Operator& op);
  BufferId add_buffer(Buffer buffer);

  const std::vector<bool>& on_npu_;
  Program program_;
  std::vector<std::optional<BufferId>> buffer_of_;
  std::unordered_map<TensorId, BufferId> states_;
  OperatorId current_ = OperatorId::None;
};

// Each returns false for a kind that is not its own.
bool lower_layer(Lowering& lowering, const Operator& op);
bool lower_movement(Lowering& lowering, const Operator& op);
bool lower_reduction(Lowering& lowering, const Operator& op);
void lower_arithmetic(Lowering& lowering, const Operator& op);
void lower_lstm(Lowering& lowering, const Operator& op);
void lower_resize(Lowering& lowering, const Operator& op);

/// Output axis i is input axis order[i].
void add_transpose(Lowering& lowering, const Operand& input, const Ints& sizes, const Ints& order,
                   const Operand& output);
/// Makes the job a look-up, with a table of the size that its types need.
void give_table(Job& job);

}  // namespace passlens::npu
