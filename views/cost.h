#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ir/workload.h"

// What a model costs on the chosen target, in one form for the Ethos-U and for TFLite Micro.
namespace passlens::views {

enum class Place : std::uint8_t { Npu, Cpu, Unsupported };
std::string_view name_of(Place place);

struct OperatorCost {
  Workload work;
  std::int64_t cycles = 0;
  /// All the memory in use while it runs.
  std::int64_t memory_bytes = 0;
  Place place = Place::Cpu;
};

/// One point of the memory timeline.
struct Moment {
  OperatorId op = OperatorId::None;
  std::int64_t bytes = 0;
};

/// Something that occupies memory at a moment: a tensor, or else something that belongs to an operator.
struct Resident {
  std::string label;
  TensorId tensor = TensorId::None;
  OperatorId op = OperatorId::None;
  std::int64_t bytes = 0;
};

struct GraphCost {
  /// By slot().
  std::vector<OperatorCost> operators;
  std::vector<Moment> timeline;
  /// Largest first.
  std::function<std::vector<Resident>(int moment)> live_at;
  /// What else the target has to say of an operator.
  std::function<Notes(OperatorId)> facts;

  /// The first moment with the most memory; -1 if there is none.
  int peak() const;
};

/// An operator that falls back to the CPU, or that the runtime cannot run.
struct Problem {
  int subgraph = 0;
  /// None if lowering has left no trace of it.
  OperatorId op = OperatorId::None;
  std::string label;
  std::string reason;
  /// The pass that mends it, if there is one.
  std::string fix;
  bool fatal = false;
};

struct Cost {
  Snapshot model;
  bool on_npu = false;
  /// The target and its settings, on one line.
  std::string target;
  Workload work;
  /// Known only for an NPU, and not for a compiled file.
  bool has_cycles = false;
  std::int64_t cycles = 0;
  double milliseconds = 0;
  std::int64_t memory_bytes = 0;
  /// The part of that which no timeline shows, since it is taken throughout.
  std::int64_t reserved_bytes = 0;
  std::int64_t flash_bytes = 0;
  std::int64_t cpu_macs = 0;
  int hand_overs = 0;
  /// Further totals.
  Notes facts;
  /// Lines for the firmware, such as its op resolver.
  std::string code;
  std::vector<GraphCost> graphs;
  std::vector<Problem> problems;
  /// Why the target's figures are missing, if they are. The workload is there even so.
  std::string failure;

  /// Null if the model has no such subgraph.
  const GraphCost* graph(int subgraph) const;
};
using CostPointer = std::shared_ptr<const Cost>;

enum class Metric : std::uint8_t { Operators, Macs, Cycles, Memory, Flash, Problems };

/// The metrics that are known for both costs, which are for the same target.
std::vector<Metric> metrics_of(const Cost& before, const Cost& after);
std::string_view metric_name(Metric metric, const Cost& cost);
double metric_value(Metric metric, const Cost& cost);
/// Whether a change in the metric is a gain or a loss in itself. More operators need not be worse, nor more cycles
/// when work has left the CPU.
bool is_decisive(Metric metric, const Cost& before, const Cost& after);
bool is_in_bytes(Metric metric);
std::string metric_text(Metric metric, double value);

}  // namespace passlens::views
