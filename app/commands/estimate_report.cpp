#include "app/commands/estimate_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace passlens::app {
namespace {

constexpr std::size_t kRowsShown = 10;
constexpr std::size_t kNameWidth = 48;
using Table = std::vector<std::vector<std::string>>;

struct Row {
  int subgraph;
  const Graph* graph;
  const Operator* op;
  const npu::OperatorEstimate* cost;

  std::string output() const { return op->outputs.empty() ? "" : (*graph)[op->output()].name; }
  std::string label() const {
    return printable(subgraph == 0 ? op->label() : fmt::format("{} in subgraph {}", op->label(), subgraph));
  }
};

std::vector<Row> rows_of(const EstimateReport& report) {
  std::vector<Row> rows;
  for (int index = 0; index < report.model.graph_count(); ++index) {
    const Graph& graph = report.model.graph(index);
    for (const Operator* op : graph.operators())
      rows.push_back({index, &graph, op, &report.estimate.graphs[static_cast<std::size_t>(index)][op->id]});
  }
  return rows;
}

/// The end of a long name says most.
std::string shortened(const std::string& name) {
  return printable(name.size() <= kNameWidth ? name : "..." + name.substr(name.size() - kNameWidth + 3));
}

std::string percent(double share) {
  return fmt::format("{:.0f}%", 100 * share);
}

/// What makes Vela's figures differ from what the file seems to say.
std::vector<std::string> notes_on(const EstimateReport& report) {
  const auto& [model, target, estimate] = report;
  std::vector<std::string> notes;
  if (estimate.compiled) {
    if (!estimate.compiled->target.empty() && estimate.compiled->target != target.name())
      notes.push_back(fmt::format("It will not run on {}: compile the original model again.", target.name()));
    return notes;
  }
  std::int64_t stale = 0;
  for (const auto& graph : model.graphs) {
    for (const Tensor* tensor : graph->tensors()) {
      const Ints& signature = tensor->stored_signature;
      const Ints& sizes = tensor->shape.sizes();
      const auto agree = [](int stated, int size) { return stated < 0 || stated == size; };
      if (!signature.empty() && !std::equal(signature.begin(), signature.end(), sizes.begin(), sizes.end(), agree))
        ++stale;
    }
  }
  if (stale > 0) {
    notes.push_back(fmt::format(
        "The shape signature contradicts the shape in {}. Vela believes the signature, and so do the cycles "
        "and SRAM here; `passlens optimize` mends the file.",
        counted(stale, "tensor")));
  }
  if (target.series() == npu::Series::U55 && !target.options.system_config.starts_with("Ethos_U55"))
    notes.emplace_back(
        "Vela prices this system with a 128-bit bus, which an Ethos-U55 lacks, because its name does not start with "
        "Ethos_U55.");
  if (target.sram_limit && estimate.sram_bytes > *target.sram_limit)
    notes.push_back(
        fmt::format("It needs {} more SRAM than the limit.", short_bytes(estimate.sram_bytes - *target.sram_limit)));
  return notes;
}

std::string fallbacks_text(const EstimateReport& report, const std::vector<Row>& rows, bool all) {
  const npu::Estimate& estimate = report.estimate;
  if (estimate.cpu_operators == 0) return "Every operator runs on the NPU.\n";
  const int total = estimate.cpu_operators + estimate.npu_operators;
  std::string text =
      estimate.unsupported_operators > 0
          ? fmt::format(
                "Vela will not compile this model: the NPU cannot run {} of {}, and Vela will not leave them to the "
                "CPU.\n",
                estimate.unsupported_operators, counted(total, "operator"))
          : fmt::format("On the CPU, and not in the cycles below: {} of {}, with {} MACs.\n", estimate.cpu_operators,
                        counted(total, "operator"), short_count(static_cast<double>(estimate.cpu_macs)));
  // Operators that fall back alike share a line.
  std::vector<std::pair<const Row*, int>> groups;
  for (const Row& row : rows) {
    const npu::Placement& placement = row.cost->placement;
    if (placement.on_npu()) continue;
    const auto alike = [&](const auto& group) {
      const npu::Placement& other = group.first->cost->placement;
      return group.first->op->kind == row.op->kind && other.rule == placement.rule && other.fix == placement.fix;
    };
    const auto group = all ? groups.end() : std::find_if(groups.begin(), groups.end(), alike);
    if (group == groups.end())
      groups.emplace_back(&row, 0);
    else
      ++group->second;
  }
  for (const auto& [row, others] : groups) {
    const npu::Placement& placement = row->cost->placement;
    text += fmt::format("  {}{}: {}{}\n", row->label(), others > 0 ? fmt::format(" and {} more", others) : "",
                        printable(placement.reason()),
                        placement.fix.empty() ? "" : fmt::format(" (try {})", placement.fix));
  }
  return text;
}

std::string totals_text(const EstimateReport& report) {
  const auto& [model, target, estimate] = report;
  const double busy = static_cast<double>(estimate.macs) / target.accelerator.macs /
                      static_cast<double>(std::max<std::int64_t>(estimate.cycles, 1));
  Table table{{"Target", npu::describe(target)},
              {"NPU time", fmt::format("{} cycles, {:.3f} ms", with_commas(estimate.cycles), estimate.milliseconds)},
              {"NPU work",
               fmt::format("{} MACs, using {} of the multipliers; {}", short_count(static_cast<double>(estimate.macs)),
                           percent(busy), counted(estimate.hand_overs, "hand-over"))},
              {"SRAM", short_bytes(estimate.sram_bytes)}};
  if (target.dedicated_sram()) table.push_back({"DRAM arena", short_bytes(estimate.dram_arena_bytes)});
  table.push_back({"Constants", short_bytes(estimate.flash_bytes)});
  table.push_back(
      {"Traffic", fmt::format("{} to and from SRAM, {} for {}", short_bytes(estimate.sram_traffic),
                              short_bytes(estimate.external_traffic), npu::limit_name(npu::Limit::External, target))});
  return text_table(table, "ll");
}

std::string operators_text(const EstimateReport& report, std::vector<Row> rows, bool all) {
  if (!all) {
    std::erase_if(rows, [](const Row& row) { return row.cost->cycles == 0; });
    std::stable_sort(rows.begin(), rows.end(),
                     [](const Row& a, const Row& b) { return a.cost->cycles > b.cost->cycles; });
    rows.resize(std::min(rows.size(), kRowsShown));
  }
  if (rows.empty()) return {};
  Table table{{all ? "Operator" : "Costliest", "Cycles", "Share", "MAC use", "Limit", "SRAM", "Rounding", "Output"}};
  for (const Row& row : rows) {
    const npu::OperatorEstimate& cost = *row.cost;
    std::string limit(cost.placement.on_npu() ? npu::limit_name(cost.limit, report.target) : "not on the NPU");
    if (cost.fused_into != OperatorId::None) limit = fmt::format("in #{}", (*row.graph)[cost.fused_into].file_index);
    const bool runs = cost.cycles > 0;
    table.push_back(
        {row.label(), runs ? with_commas(cost.cycles) : "",
         runs ? percent(static_cast<double>(cost.cycles) / static_cast<double>(report.estimate.cycles)) : "",
         runs && cost.macs > 0 ? percent(cost.utilisation) : "", limit,
         cost.sram_bytes > 0 ? short_bytes(cost.sram_bytes) : "",
         cost.rounding_bytes > 0 ? short_bytes(cost.rounding_bytes) : "", shortened(row.output())});
  }
  return "\n" + text_table(table, "lrrrlrrl");
}

/// The subgraph with the most SRAM, if any has some.
int fullest_graph(const npu::Estimate& estimate) {
  for (std::size_t index = 0; index < estimate.graphs.size(); ++index) {
    const npu::GraphEstimate& graph = estimate.graphs[index];
    if (graph.peak >= 0 && estimate.sram_bytes > 0 &&
        graph.timeline[static_cast<std::size_t>(graph.peak)].sram_bytes == estimate.sram_bytes)
      return static_cast<int>(index);
  }
  return -1;
}

std::string peak_text(const EstimateReport& report, bool all) {
  const int index = fullest_graph(report.estimate);
  if (index < 0) return {};
  const Graph& graph = report.model.graph(index);
  const npu::GraphEstimate& own = report.estimate.graphs[static_cast<std::size_t>(index)];
  const std::vector<npu::Resident> live = own.live_at(own.peak);
  Table table;
  for (std::size_t row = 0; row < live.size() && (all || row < kRowsShown); ++row)
    table.push_back({"", short_bytes(live[row].bytes), shortened(npu::label_of(live[row], graph))});
  if (table.size() < live.size()) table.push_back({"", "", fmt::format("and {} more", live.size() - table.size())});
  const OperatorId op = own.timeline[static_cast<std::size_t>(own.peak)].op;
  return fmt::format("\nSRAM peaks at {}{}:\n{}", own[op].cascade > 0 ? "the cascade from " : "",
                     printable(graph[op].label()), text_table(table, "lrl"));
}

Json json_of(const Row& row, const npu::Target& target) {
  const npu::OperatorEstimate& cost = *row.cost;
  Json json = Json::object({{"index", row.op->file_index},
                            {"type", row.op->type_name()},
                            {"output", row.output()},
                            {"placement", npu::unit_name(cost.placement.unit)},
                            {"macs", cost.macs},
                            {"sram_bytes", cost.sram_bytes},
                            {"flash_bytes", cost.flash_bytes}});
  if (!cost.placement.on_npu()) {
    json.add("reason", cost.placement.reason()).add("rule", cost.placement.rule).add("value", cost.placement.value);
    if (!cost.placement.fix.empty()) json.add("fix", cost.placement.fix);
    return json;
  }
  json.add("cycles", cost.cycles)
      .add("mac_utilisation", std::round(cost.utilisation * 1e4) / 1e4)
      .add("rounding_bytes", cost.rounding_bytes);
  if (cost.limit != npu::Limit::None) json.add("limit", npu::limit_name(cost.limit, target));
  if (cost.fused_into != OperatorId::None) json.add("fused_into", (*row.graph)[cost.fused_into].file_index);
  if (cost.cascade > 0) json.add("cascade", cost.cascade);
  return json;
}

Json peak_json(const EstimateReport& report) {
  const int index = fullest_graph(report.estimate);
  if (index < 0) return {};
  const Graph& graph = report.model.graph(index);
  const npu::GraphEstimate& own = report.estimate.graphs[static_cast<std::size_t>(index)];
  Json::Array live;
  for (const npu::Resident& resident : own.live_at(own.peak))
    live.push_back(Json::object({{"name", npu::label_of(resident, graph)}, {"bytes", resident.bytes}}));
  const OperatorId op = own.timeline[static_cast<std::size_t>(own.peak)].op;
  return Json::object({{"subgraph", index}, {"operator", graph[op].file_index}, {"live", std::move(live)}});
}

}  // namespace

std::string EstimateReport::text(bool every_operator) const {
  const std::vector<Row> rows = rows_of(*this);
  std::string notes;
  for (const std::string& note : notes_on(*this)) notes += note + "\n";
  if (estimate.compiled) {
    return fmt::format(
        "This file was {}.\n{}Its command stream does not tell the cycles; estimate the original model for those.\n"
        "{} and {} on the CPU.\n",
        npu::describe(*estimate.compiled), notes, counted(estimate.hand_overs, "hand-over"),
        counted(estimate.cpu_operators, "operator"));
  }
  return fmt::format("{}{}\n{}{}{}\nThese estimate what Vela 5.2 reports, which is itself an estimate.\n",
                     fallbacks_text(*this, rows, every_operator), notes, totals_text(*this),
                     operators_text(*this, rows, every_operator), peak_text(*this, every_operator));
}

std::string EstimateReport::json() const {
  Json::Array operators;
  for (const Row& row : rows_of(*this))
    if (row.subgraph == 0) operators.push_back(json_of(row, target));
  Json json = Json::object({{"target", target.name()},
                            {"system_config", target.options.system_config},
                            {"memory_mode", target.options.memory_mode},
                            {"optimise", target.options.optimise},
                            {"clock_hz", target.clock_hz},
                            {"cycles", estimate.cycles},
                            {"milliseconds", estimate.milliseconds},
                            {"sram_bytes", estimate.sram_bytes},
                            {"dram_arena_bytes", estimate.dram_arena_bytes},
                            {"flash_bytes", estimate.flash_bytes},
                            {"sram_traffic_bytes", estimate.sram_traffic},
                            {"external_traffic_bytes", estimate.external_traffic},
                            {"macs", estimate.macs},
                            {"npu_operators", estimate.npu_operators},
                            {"cpu_operators", estimate.cpu_operators},
                            {"unsupported_operators", estimate.unsupported_operators},
                            {"cpu_macs", estimate.cpu_macs},
                            {"hand_overs", estimate.hand_overs},
                            {"notes", Json::array(notes_on(*this))},
                            {"peak", peak_json(*this)}});
  if (estimate.compiled) json.add("compiled_for", estimate.compiled->target);
  return json.add("operators", std::move(operators)).text();
}

std::string EstimateReport::csv() const {
  std::string text =
      "subgraph,index,type,output,placement,cycles,macs,mac_utilisation,limit,sram_bytes,flash_bytes,rounding_bytes,"
      "cascade,reason,fix\n";
  for (const Row& row : rows_of(*this)) {
    const npu::OperatorEstimate& cost = *row.cost;
    text += fmt::format("{},{},{},{},{},{},{},{:.4f},{},{},{},{},{},{},{}\n", row.subgraph, row.op->file_index,
                        csv_cell(row.op->title()), csv_cell(row.output()), npu::unit_name(cost.placement.unit),
                        cost.placement.on_npu() ? std::to_string(cost.cycles) : "", cost.macs, cost.utilisation,
                        npu::limit_name(cost.limit, target), cost.sram_bytes, cost.flash_bytes, cost.rounding_bytes,
                        cost.cascade, csv_cell(cost.placement.reason()), cost.placement.fix);
  }
  return text;
}

}  // namespace passlens::app
