#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ir/graph.h"
#include "passes/micro/split_rule.h"

namespace passlens::passes {

/// Consecutive operators that can be computed in parts: strips of rows, or groups of channels.
/// It grows backwards from its last operator, so index 0 of `stages` runs last, and value 0 is what that produces.
class Region {
 public:
  /// An activation that the region reads or writes.
  struct Value {
    TensorId tensor = TensorId::None;
    /// SplitRule::kWhole for an input that is not cut, which then has one row.
    int axis = 0;
    int rows = 1;
    std::int64_t row_bytes = 0;
    /// Whether a run of its rows is a run of bytes.
    bool is_contiguous = false;
    bool is_needed_later = false;
    /// Stages; -1 for none.
    int producer = -1;
    int last_reader = -1;

    std::int64_t bytes() const { return rows * row_bytes; }
    bool is_result() const { return producer >= 0 && is_needed_later; }
    /// Whether it is an input that can be cut before any part runs, and so freed as they go.
    bool is_freed_in_parts() const { return producer < 0 && is_contiguous && !is_needed_later; }
  };

  struct Stage {
    std::shared_ptr<const Operator> op;
    SplitRule rule;
    /// The value that each input is; -1 for a constant or an absent one.
    Ints inputs;
    int output = 0;
    /// For each row of its result.
    std::int64_t row_macs = 0;
    /// What a copy adds to TFLite Micro's tail, beyond its share of the channels.
    std::int64_t copy_tail = 0;
    /// Whether its result may replace an input.
    bool works_in_place = false;
  };

  /// What one part computes.
  struct Part {
    /// For each value, the rows that are read or kept.
    std::vector<Range> needed;
    /// For each result, the rows that this part contributes.
    std::vector<Range> kept;
    std::vector<SplitRule::Reach> reaches;

    /// The rows that an input of a stage takes.
    Range rows_read(int stage, int input) const { return input == 0 ? reaches[stage].input : reaches[stage].output; }
  };

  /// An empty region that will end with `last`, cut along that axis of its result. The graph must outlive its growth.
  Region(const Graph& graph, const Operator& last, int axis) : graph_(&graph), last_(last.id), axis_(axis) {}

  /// Takes in the operator before its first. If that cannot be, it returns false and stays as it was.
  bool grow();

  const std::vector<Stage>& stages() const { return stages_; }
  const std::vector<Value>& values() const { return values_; }
  int rows() const { return values_.front().rows; }
  /// Whether the cut is along the last axis of the last result.
  bool cuts_channels() const { return cuts_channels_; }

  /// Works out the part that gives those rows of value 0. False if it would add nothing to another result.
  bool trace(Range rows, Part& part) const;

 private:
  int find(TensorId tensor) const;
  int add_value(TensorId tensor, int axis);

  const Graph* graph_;
  OperatorId last_;
  int axis_;
  bool cuts_channels_ = false;
  std::vector<Stage> stages_;
  std::vector<Value> values_;
};

}  // namespace passlens::passes
