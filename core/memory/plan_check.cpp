#include "memory/plan_check.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "ir/views/movement.h"
#include "memory/kernel_table.h"
#include "memory/lifetimes.h"

namespace passlens::memory {
namespace {

struct Span {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  bool empty() const { return begin >= end; }
};

/// The latest write to each byte of the arena.
class WriteLog {
 public:
  struct Write {
    std::int64_t serial = 0;
    const Operator* by = nullptr;
  };

  std::int64_t serial() const { return serial_; }

  void write(Span span, const Operator* by) {
    if (span.empty()) return;
    const Write after = std::prev(runs_.upper_bound(span.end))->second;
    runs_.erase(runs_.lower_bound(span.begin), runs_.upper_bound(span.end));
    runs_[span.begin] = {++serial_, by};
    runs_[span.end] = after;
  }

  const Write* find_write(Span span, std::int64_t after_serial) const {
    if (span.empty()) return nullptr;
    for (auto run = std::prev(runs_.upper_bound(span.begin)); run != runs_.end() && run->first < span.end; ++run) {
      if (run->second.serial > after_serial) return &run->second;
    }
    return nullptr;
  }

 private:
  /// Each run lasts until the next.
  std::map<std::int64_t, Write> runs_{{0, {}}};
  std::int64_t serial_ = 0;
};

/// The bytes that each subgraph, with those that it calls, may write.
using Footprints = std::vector<std::optional<std::vector<Span>>>;

/// Walks one subgraph, and throws at the first read of bytes that were overwritten.
class Replay {
 public:
  Replay(const Model& model, int index, Footprints& footprints)
      : model_(model), index_(index), graph_(model.graph(index)), footprints_(footprints) {}

  void run() {
    TensorIds variables;
    for (const Tensor* tensor : graph_.tensors()) {
      check_offset(*tensor);
      if (tensor->is_variable) variables.push_back(tensor->id);
      if (const Span span = span_of(tensor->id); !span.empty()) footprint_.push_back(span);
    }
    written_at_.assign(graph_.tensor_slots(), kNever);
    for (const TensorId id : graph_.inputs) write(id, nullptr);
    for (const TensorId id : variables) write(id, nullptr);
    read_all(graph_.inputs);
    for (const Operator* op : graph_.operators()) step(*op);
    read_all(graph_.outputs());
    read_all(variables);
    footprints_[index_] = merged_footprint();
  }

 private:
  static constexpr std::int64_t kNever = -1;

  Span span_of(TensorId id) const {
    const std::int64_t offset = id == TensorId::None ? -1 : planned_offset(model_, index_, id);
    return offset < 0 || graph_[id].is_constant() ? Span{} : Span{offset, offset + graph_[id].bytes()};
  }

  void check_offset(const Tensor& tensor) const {
    const std::int64_t offset = planned_offset(model_, index_, tensor.id);
    const int width = std::clamp(bits_of(tensor.type) / 8, 1, 8);
    if (!tensor.is_constant() && (offset < -1 || (offset > 0 && offset % width != 0))) {
      fail("'{}' cannot start at offset {}", printable(tensor.name), offset);
    }
  }

  void write(TensorId id, const Operator* by) {
    if (id == TensorId::None) return;
    log_.write(span_of(id), by);
    written_at_[slot(id)] = log_.serial();
  }

  void read(TensorId id) const {
    if (id == TensorId::None || written_at_[slot(id)] == kNever) return;
    if (const WriteLog::Write* later = log_.find_write(span_of(id), written_at_[slot(id)])) {
      fail("{} overwrites '{}' while it is still needed", later->by != nullptr ? later->by->label() : "another tensor",
           printable(graph_[id].name));
    }
  }
  void read_all(const TensorIds& ids) const {
    for (const TensorId id : ids) read(id);
  }

  /// Where the bytes of a copy's one run start in its input, if its result is such a run.
  std::optional<std::int64_t> start_of_run(const Operator& op) const {
    if (has_trait(op.kind, kMemoryOnly)) return 0;
    const std::optional<Slice> slice = as_slice(graph_, &op);
    if (!slice) return {};
    const Tensor& input = graph_[slice->input];
    const std::vector<std::int64_t> strides = strides_of(input.shape);
    std::int64_t first = 0;
    std::int64_t last = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      const int step = slice->stride.empty() ? 1 : slice->stride[axis];
      if (step < 0) return {};
      first += strides[axis] * slice->begin[axis];
      last += strides[axis] * (slice->begin[axis] + std::int64_t{step} * (slice->size[axis] - 1));
    }
    if (last - first + 1 != graph_[slice->output].shape.elements()) return {};
    return first * bits_of(input.type) / 8;
  }

  /// Whether the parts of a split or a concatenation lie one after another in the whole.
  bool lie_end_to_end(TensorId whole, const TensorIds& parts, std::optional<int> axis) const {
    const Shape& shape = graph_[whole].shape;
    if (!axis) {
      for (axis = 0; *axis + 1 < shape.rank() && shape[*axis] == graph_[parts.front()].shape[*axis];) ++*axis;
    }
    return std::all_of(shape.sizes().begin(), shape.sizes().begin() + *axis, [](int size) { return size == 1; });
  }

  /// Replays a copy between a whole and its parts; a part that already sits in its place is not written.
  /// Returns the inputs that must outlast the writes.
  TensorIds copy_parts(const Operator& op, TensorId whole, const TensorIds& parts, std::int64_t start) {
    const bool joins = whole == op.output();
    const Span all = span_of(whole);
    for (const TensorId part : parts) {
      const Span place = all.empty() ? Span{} : Span{all.begin + start, all.begin + start + graph_[part].bytes()};
      const Span own = span_of(part);
      start += graph_[part].bytes();
      if (own.empty() || place.empty() || own.begin != place.begin || !same_encoding(graph_[part], graph_[whole])) {
        log_.write(joins ? place : own, &op);
      }
      if (!joins) written_at_[slot(part)] = log_.serial();
    }
    if (joins) written_at_[slot(whole)] = log_.serial();
    return joins ? parts : TensorIds{whole};
  }

  TensorIds compute(const Operator& op) {
    for (const TensorId id : op.outputs) write(id, &op);
    TensorIds needed;
    // Vela has laid out what happens inside its own operator.
    if (op.custom_name == "ethos-u") return needed;
    for (const TensorId id : op.inputs) {
      const bool in_place = may_overwrite(graph_, op, id) && span_of(id).begin == span_of(op.output()).begin;
      if (!in_place) needed.push_back(id);
    }
    return needed;
  }

  TensorIds perform(const Operator& op) {
    if (const auto start = start_of_run(op)) return copy_parts(op, op.input(), op.outputs, *start);
    if (const auto join = as_concatenation(graph_, &op);
        join && join->activation == Activation::None && lie_end_to_end(join->output, join->inputs, join->axis)) {
      return copy_parts(op, join->output, join->inputs, 0);
    }
    if ((op.kind == Kind::Split || op.kind == Kind::SplitV) && !op.outputs.empty()) {
      const TensorId whole = op.input(op.kind == Kind::Split ? 1 : 0);
      if (lie_end_to_end(whole, op.outputs, {})) return copy_parts(op, whole, op.outputs, 0);
    }
    return compute(op);
  }

  void step(const Operator& op) {
    read_all(op.inputs);
    const TensorIds needed = perform(op);
    for (const int callee : called_subgraphs(op)) {
      if (!footprints_[callee]) Replay(model_, callee, footprints_).run();
      for (const Span span : footprints_[callee].value_or(std::vector<Span>{})) {
        log_.write(span, &op);
        footprint_.push_back(span);
      }
    }
    read_all(needed);
    read_all(op.outputs);
  }

  std::vector<Span> merged_footprint() {
    std::sort(footprint_.begin(), footprint_.end(), [](Span a, Span b) { return a.begin < b.begin; });
    std::vector<Span> merged;
    for (const Span span : footprint_) {
      if (merged.empty() || span.begin > merged.back().end) merged.push_back(span);
      merged.back().end = std::max(merged.back().end, span.end);
    }
    return merged;
  }

  const Model& model_;
  int index_;
  const Graph& graph_;
  Footprints& footprints_;
  WriteLog log_;
  std::vector<std::int64_t> written_at_;
  std::vector<Span> footprint_;
};

}  // namespace

std::optional<std::string> find_plan_fault(const Model& model) {
  if (!model.memory_plan) return {};
  Footprints footprints(model.graphs.size());
  try {
    for (int index = 0; index < model.graph_count(); ++index) {
      if (!footprints[index]) Replay(model, index, footprints).run();
    }
  } catch (const Error& fault) {
    return fault.what();
  }
  return {};
}

}  // namespace passlens::memory
