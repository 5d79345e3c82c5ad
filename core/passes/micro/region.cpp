#include "passes/micro/region.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "ir/workload.h"
#include "memory/aliasing.h"
#include "memory/kernel_table.h"
#include "memory/micro_estimate.h"

namespace passlens::passes {
namespace {

/// Looking through the readers of a tensor must stay cheap; one with more is taken to be needed later.
constexpr std::size_t kMostReaders = 64;

std::int64_t copy_tail(const Graph& graph, const Operator& op, const SplitRule& rule) {
  int constants = rule.form == SplitRule::Form::Margin || op.kind == Kind::Reshape ? 1 : 0;
  bool shares_channels = false;
  for (int index = 0; index < std::ssize(op.inputs); ++index) {
    if (rule.axes[index] == SplitRule::kWhole || !graph[op.inputs[index]].is_constant()) continue;
    ++constants;
    shares_channels = true;
  }
  return memory::kTensorTailBytes * constants +
         (shares_channels ? memory::operator_tail_bytes(op.kind) : memory::operator_tail_bytes(graph, op));
}

}  // namespace

int Region::find(TensorId tensor) const {
  const auto found = std::find_if(values_.begin(), values_.end(), [&](const Value& v) { return v.tensor == tensor; });
  return found == values_.end() ? -1 : static_cast<int>(found - values_.begin());
}

int Region::add_value(TensorId tensor, int axis) {
  if (const int known = find(tensor); known >= 0) return known;
  const Tensor& record = (*graph_)[tensor];
  const auto uses = graph_->uses(tensor);
  Value value{.tensor = tensor, .axis = axis};
  value.rows = axis == SplitRule::kWhole ? 1 : record.shape[axis];
  value.row_bytes = record.bytes() / value.rows;
  value.is_contiguous = axis != SplitRule::kWhole && memory::is_outermost(record.shape, axis);
  value.is_needed_later =
      graph_->is_output(tensor) || uses.empty() || uses.size() > kMostReaders ||
      std::any_of(uses.begin(), uses.end(), [&](Use use) { return graph_->precedes(last_, use.op); });
  values_.push_back(value);
  return static_cast<int>(values_.size()) - 1;
}

bool Region::grow() {
  const Graph& graph = *graph_;
  const OperatorId id = stages_.empty() ? last_ : graph.previous(stages_.back().op->id);
  if (id == OperatorId::None || graph[id].output() == TensorId::None || graph[id].inputs.size() > kMostReaders) {
    return false;
  }
  const Operator& op = graph[id];
  const Shape& shape = graph[op.output()].shape;
  const int known = find(op.output());
  const int axis = known >= 0 ? values_[known].axis : axis_;
  if (axis == SplitRule::kWhole || axis >= shape.rank()) return false;
  std::optional<SplitRule> rule = split_rule(graph, op, axis);
  if (!rule) return false;

  const std::size_t values_before = values_.size();
  Stage stage{.op = graph.record(id), .rule = std::move(*rule), .output = add_value(op.output(), axis)};
  for (int index = 0; index < std::ssize(op.inputs); ++index) {
    const TensorId input = op.inputs[index];
    const bool is_value = input != TensorId::None && !graph[input].is_constant();
    stage.inputs.push_back(is_value ? add_value(input, stage.rule.axes[index]) : -1);
    if (is_value && values_[stage.inputs.back()].axis != stage.rule.axes[index]) {
      values_.resize(values_before);
      return false;
    }
    stage.works_in_place = stage.works_in_place || memory::may_overwrite(graph, op, input);
  }
  stage.works_in_place = stage.works_in_place || op.kind == Kind::Reshape;
  stage.row_macs = macs_of(graph, op) / shape[axis];
  stage.copy_tail = copy_tail(graph, op, stage.rule);

  const int index = static_cast<int>(stages_.size());
  if (index == 0) cuts_channels_ = axis == shape.rank() - 1;
  values_[stage.output].producer = index;
  for (const int input : stage.inputs) {
    if (input >= 0 && values_[input].last_reader < 0) values_[input].last_reader = index;
  }
  stages_.push_back(std::move(stage));
  return true;
}

bool Region::trace(Range rows, Part& part) const {
  part.needed.assign(values_.size(), {});
  part.kept.assign(values_.size(), {});
  part.reaches.resize(stages_.size());
  for (int index = 0; index < std::ssize(stages_); ++index) {
    const Stage& stage = stages_[index];
    Range& wanted = part.needed[stage.output];
    if (const Value& value = values_[stage.output]; value.is_result()) {
      const auto scaled = [&](int row) { return static_cast<int>(std::int64_t{row} * value.rows / this->rows()); };
      part.kept[stage.output] = {scaled(rows.begin), scaled(rows.end)};
      if (part.kept[stage.output].empty()) return false;
      wanted = wanted.hull(part.kept[stage.output]);
    }
    part.reaches[index] = stage.rule.reach(wanted);
    for (int input = 0; input < std::ssize(stage.inputs); ++input) {
      if (stage.inputs[input] < 0) continue;
      Range& needed = part.needed[stage.inputs[input]];
      needed = stage.rule.axes[input] == SplitRule::kWhole ? Range{0, 1} : needed.hull(part.rows_read(index, input));
    }
  }
  return true;
}

}  // namespace passlens::passes
