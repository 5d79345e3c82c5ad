#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/model.h"
#include "npu/compiled.h"
#include "npu/placement.h"
#include "npu/target.h"

namespace passlens::npu {

/// What an operator spends most of its time on.
enum class Limit : std::uint8_t {
  /// It costs nothing of its own: it is folded into a neighbour, or is not on the NPU.
  None,
  Macs,
  /// The unit that scales, adds and looks up results.
  Output,
  Sram,
  /// Flash or DRAM.
  External,
};

/// "MACs", "output", "SRAM", "flash" or "DRAM"; empty for None.
std::string_view limit_name(Limit limit, const Target& target);

struct OperatorEstimate {
  Placement placement;
  /// 0 on the CPU, whose speed we do not know.
  std::int64_t cycles = 0;
  /// The operator's own multiply-accumulates, wherever it runs.
  std::int64_t macs = 0;
  /// The share of the NPU's multipliers that do useful work during `cycles`, from 0 to 1.
  double utilisation = 0;
  Limit limit = Limit::None;
  /// Bytes that storing its results in bricks of 16 channels adds.
  std::int64_t rounding_bytes = 0;
  /// All the SRAM in use while it runs.
  std::int64_t sram_bytes = 0;
  /// Its compressed weights and other constants.
  std::int64_t flash_bytes = 0;
  /// The operator that it runs as a part of, and that bears its cycles.
  OperatorId fused_into = OperatorId::None;
  /// Operators with the same number, from 1, run together in strips; 0 for none.
  int cascade = 0;
};

/// Something that occupies SRAM from step `first` to step `last` of the timeline, both included.
struct Resident {
  enum class Content : std::uint8_t {
    Tensor,
    /// The few rows of a tensor that a cascade holds.
    Rows,
    /// A value inside the NPU's expansion of `op`.
    Temporary,
    /// Weights of `op`, copied from flash or DRAM.
    Weights,
  };
  Content content = Content::Tensor;
  /// None unless the content is Tensor or Rows.
  TensorId tensor = TensorId::None;
  /// The operator that writes it; None for an input.
  OperatorId op = OperatorId::None;
  std::int64_t bytes = 0;
  int first = 0;
  int last = 0;
};

/// One step in the order that Vela would run things in. An operator may take several steps, or none; a cascade is
/// one step, named after its first operator.
struct Step {
  OperatorId op = OperatorId::None;
  std::int64_t sram_bytes = 0;
};

struct GraphEstimate {
  /// By slot(OperatorId).
  std::vector<OperatorEstimate> operators;
  std::vector<Step> timeline;
  std::vector<Resident> residents;
  /// The step with the most SRAM; -1 if the timeline is empty.
  int peak = -1;

  const OperatorEstimate& operator[](OperatorId id) const { return operators.at(slot(id)); }
  /// What is in SRAM at a step, largest first.
  std::vector<Resident> live_at(int step) const;
};

/// Totals count each subgraph once, as Vela does.
struct Estimate {
  /// The NPU's time alone. Compare `cpu_operators` before comparing cycles.
  std::int64_t cycles = 0;
  double milliseconds = 0;
  /// The peak: the arena, or with dedicated SRAM the cache.
  std::int64_t sram_bytes = 0;
  /// The arena where it is in DRAM; otherwise 0.
  std::int64_t dram_arena_bytes = 0;
  /// Constants: compressed for the NPU, and as they are for the CPU.
  std::int64_t flash_bytes = 0;
  /// Bytes that one inference moves over each bus.
  std::int64_t sram_traffic = 0;
  std::int64_t external_traffic = 0;
  /// On the NPU.
  std::int64_t macs = 0;
  int npu_operators = 0;
  /// Those not on the NPU, including the unsupported ones of a TOSA model.
  int cpu_operators = 0;
  int unsupported_operators = 0;
  std::int64_t cpu_macs = 0;
  /// How often the CPU starts the NPU.
  int hand_overs = 0;
  /// Set if Vela has compiled the model already. SRAM and flash are then the file's own, and cycles are unknown.
  std::optional<Compiled> compiled;
  /// One for each of the model's graphs.
  std::vector<GraphEstimate> graphs;
};

/// Safe to call from any thread. Statistics of the weights are remembered, so a second call on a model that shares
/// them is much faster than the first.
Estimate estimate(const Model& model, const Target& target);
/// One graph as if it were a model, such as a graph that is being edited.
Estimate estimate(const Graph& graph, const Target& target);

/// "conv1/Relu", or "weights of CONV_2D #3".
std::string label_of(const Resident& resident, const Graph& graph);

}  // namespace passlens::npu
