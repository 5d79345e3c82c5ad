#include "app/commands/cost_table.h"

#include "base/text.h"
#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "npu/estimate.h"

namespace passlens::app {
namespace {

using Figures = std::vector<std::pair<std::string, std::int64_t>>;

Figures figures_of(const PassRequest& request, const Model& model) {
  const Workload workload = workload_of(model);
  Figures figures{
      {"operators", model.operator_count()}, {"MACs", workload.macs}, {"weight bytes", workload.weight_bytes}};
  if (targets_micro(request)) {
    if (model.format == Format::Tflite)
      figures.emplace_back("TFLite Micro arena bytes", memory::micro_arena(model).needed());
    return figures;
  }
  const npu::Target target = npu_target(request);
  const npu::Estimate estimate = npu::estimate(model, target);
  figures.emplace_back("operators off the NPU", estimate.cpu_operators);
  figures.emplace_back("cycles on " + target.name(), estimate.cycles);
  figures.emplace_back("SRAM bytes", estimate.sram_bytes);
  return figures;
}

}  // namespace

std::string cost_table(const PassRequest& request, const Model& before, const Model& after) {
  const Figures old = figures_of(request, before);
  const Figures now = &before == &after ? old : figures_of(request, after);
  std::vector<std::vector<std::string>> rows{{"", "before", "after", "change"}};
  for (std::size_t i = 0; i < std::min(old.size(), now.size()); ++i) {
    const std::int64_t from = old[i].second;
    const std::int64_t to = now[i].second;
    const std::string change =
        from == to || from == 0
            ? ""
            : fmt::format("{:+.1f}%", 100 * static_cast<double>(to - from) / static_cast<double>(from));
    rows.push_back({old[i].first, with_commas(from), with_commas(to), change});
  }
  return text_table(rows, "lrrr");
}

}  // namespace passlens::app
