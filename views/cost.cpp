#include "views/cost.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace passlens::views {

std::string_view name_of(Place place) {
  if (place == Place::Unsupported) return "unsupported";
  return place == Place::Npu ? "NPU" : "CPU";
}

int GraphCost::peak() const {
  const auto highest = std::ranges::max_element(timeline, {}, &Moment::bytes);
  return timeline.empty() ? -1 : static_cast<int>(highest - timeline.begin());
}

const GraphCost* Cost::graph(int subgraph) const {
  return subgraph < std::ssize(graphs) ? &graphs[static_cast<std::size_t>(subgraph)] : nullptr;
}

std::vector<Metric> metrics_of(const Cost& before, const Cost& after) {
  if (!before.failure.empty() || !after.failure.empty()) return {Metric::Operators, Metric::Macs};
  // A command stream hides its work.
  if (after.on_npu && !(before.has_cycles && after.has_cycles))
    return {Metric::Operators, Metric::Memory, Metric::Flash, Metric::Problems};
  const bool has_cycles = before.cycles + after.cycles > 0;
  return {Metric::Operators, has_cycles ? Metric::Cycles : Metric::Macs, Metric::Memory, Metric::Flash,
          Metric::Problems};
}

std::string_view metric_name(Metric metric, const Cost& cost) {
  switch (metric) {
    case Metric::Operators: return "Operators";
    case Metric::Macs: return "MACs";
    case Metric::Cycles: return "NPU cycles";
    case Metric::Memory: return cost.on_npu ? "SRAM" : "Arena";
    case Metric::Flash: return cost.on_npu ? "Flash" : "Weights";
    case Metric::Problems: break;
  }
  return cost.on_npu && cost.model->format == Format::Tflite ? "On the CPU" : "Unsupported";
}

double metric_value(Metric metric, const Cost& cost) {
  switch (metric) {
    case Metric::Operators: return cost.model->operator_count();
    case Metric::Macs: return static_cast<double>(cost.work.macs);
    case Metric::Cycles: return static_cast<double>(cost.cycles);
    case Metric::Memory: return static_cast<double>(cost.memory_bytes);
    case Metric::Flash: return static_cast<double>(cost.flash_bytes);
    case Metric::Problems: break;
  }
  return static_cast<double>(cost.problems.size());
}

bool is_decisive(Metric metric, const Cost& before, const Cost& after) {
  const bool fell = metric_value(metric, after) < metric_value(metric, before);
  if (metric != Metric::Cycles) return fell || metric != Metric::Operators;
  return fell ? after.problems.size() <= before.problems.size() : after.problems.size() >= before.problems.size();
}

bool is_in_bytes(Metric metric) {
  return metric == Metric::Memory || metric == Metric::Flash;
}

std::string metric_text(Metric metric, double value) {
  if (is_in_bytes(metric)) return short_bytes(std::llround(value));
  return metric == Metric::Macs || metric == Metric::Cycles ? short_count(value) : with_commas(std::llround(value));
}

}  // namespace passlens::views
