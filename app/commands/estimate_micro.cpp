#include "app/commands/estimate_micro.h"

#include <fmt/core.h>

#include <iterator>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/json.h"
#include "base/text.h"
#include "ir/workload.h"
#include "memory/lifetimes.h"
#include "memory/micro_estimate.h"
#include "memory/peak_text.h"

namespace passlens::app {
namespace {

using memory::ArenaSize;
using memory::MicroEstimate;

/// One operator of the main graph.
struct Row {
  const Operator* op;
  std::string_view output;
  std::int64_t macs;
  std::int64_t live_bytes;
  std::int64_t tail_bytes;
  std::string_view objection;
};

std::vector<Row> rows_of(const Model& model, const MicroEstimate& estimate) {
  const Graph& graph = model.main();
  const memory::LiveMemory live(model);
  std::vector<Row> rows;
  for (const Operator* op : graph.operators()) {
    const std::string_view output = op->output() == TensorId::None ? std::string_view() : graph[op->output()].name;
    rows.push_back(
        {op, output, macs_of(graph, *op), live.bytes()[rows.size()], memory::operator_tail_bytes(graph, *op), {}});
  }
  for (const memory::UnsupportedOperator& entry : estimate.unsupported) {
    if (entry.subgraph == 0) rows[entry.position].objection = entry.reason;
  }
  return rows;
}

void print_csv(const Model& model, const MicroEstimate& estimate) {
  fmt::print("index,type,output,macs,live_bytes,tail_bytes,supported,reason\n");
  int index = 0;
  for (const Row& row : rows_of(model, estimate)) {
    fmt::print("{},{},{},{},{},{},{},{}\n", index++, csv_cell(row.op->title()), csv_cell(row.output), row.macs,
               row.live_bytes, row.tail_bytes, row.objection.empty(), csv_cell(row.objection));
  }
}

void add_sizes(Json& json, const ArenaSize& size, std::string_view suffix) {
  json.add(fmt::format("head_bytes{}", suffix), size.head);
  json.add(fmt::format("tail_bytes{}", suffix), size.tail);
  json.add(fmt::format("planning_bytes{}", suffix), size.planning);
  json.add(fmt::format("arena_bytes{}", suffix), size.needed());
}

void print_json(const Model& model, const MicroEstimate& estimate) {
  Json::Array unsupported;
  for (const memory::UnsupportedOperator& entry : estimate.unsupported) {
    unsupported.push_back(Json::object({{"subgraph", entry.subgraph},
                                        {"index", entry.position},
                                        {"type", model.graph(entry.subgraph)[entry.op].title()},
                                        {"reason", entry.reason}}));
  }
  Json::Array operators;
  for (const Row& row : rows_of(model, estimate)) {
    operators.push_back(Json::object({{"index", operators.size()},
                                      {"type", row.op->title()},
                                      {"output", row.output},
                                      {"macs", row.macs},
                                      {"live_bytes", row.live_bytes},
                                      {"tail_bytes", row.tail_bytes}}));
  }
  Json json = Json::object({{"target", "tflite-micro"}, {"runs", estimate.unsupported.empty()}});
  json.add("unsupported", std::move(unsupported));
  add_sizes(json, estimate.host, "");
  add_sizes(json, estimate.target, "_32bit");
  json.add("has_plan", model.memory_plan.has_value());
  json.add("plan_fault", estimate.plan_fault ? Json(*estimate.plan_fault) : Json());
  json.add("macs", workload_of(model).macs);
  json.add("kernels", Json::array(memory::micro_kernels(model)));
  json.add("resolver", Json::array(memory::resolver_lines(model)));
  json.add("operators", std::move(operators));
  fmt::print("{}", json.text());
}

/// One line for each type and reason, in order of first appearance.
void print_unsupported(const Model& model, const MicroEstimate& estimate) {
  if (estimate.unsupported.empty()) return;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> line_of;
  std::vector<std::pair<const memory::UnsupportedOperator*, int>> lines;
  for (const memory::UnsupportedOperator& entry : estimate.unsupported) {
    const auto [line, is_new] =
        line_of.try_emplace({model.graph(entry.subgraph)[entry.op].title(), entry.reason}, lines.size());
    if (is_new) lines.emplace_back(&entry, 0);
    ++lines[line->second].second;
  }
  fmt::print("TFLite Micro cannot run {}:\n", counted(std::ssize(estimate.unsupported), "operator"));
  for (const auto& [entry, count] : lines) {
    fmt::print("  {}{}{}: {}\n", printable(model.graph(entry->subgraph)[entry->op].label()),
               entry->subgraph > 0 ? fmt::format(" of subgraph {}", entry->subgraph) : "",
               count > 1 ? fmt::format(" and {} more", count - 1) : "", entry->reason);
  }
  fmt::print("\n");
}

void print_text(const Model& model, const MicroEstimate& estimate) {
  print_unsupported(model, estimate);
  if (estimate.plan_fault) fmt::print("The model's memory plan is unsafe: {}.\n\n", *estimate.plan_fault);
  const ArenaSize& host = estimate.host;
  const ArenaSize& target = estimate.target;
  const auto row = [](std::string name, std::int64_t wide, std::int64_t narrow) {
    return std::vector<std::string>{std::move(name), with_commas(wide), with_commas(narrow)};
  };
  fmt::print("{}\n", text_table({{"Tensor arena, in bytes", "64-bit host", "32-bit target"},
                                 row(model.memory_plan ? "Head: activations, as planned" : "Head: activations",
                                     host.head, target.head),
                                 row("Tail: lasting records", host.tail, target.tail),
                                 row("While starting up", host.planning, target.planning),
                                 row("Smallest arena", host.needed(), target.needed())},
                                "lrr"));
  fmt::print("MACs: {}\n", with_commas(workload_of(model).macs));
  if (model.main().operator_count() > 0) fmt::print("{}\n", memory::peak_text(model));
  fmt::print("These figures are for the reference kernels; optimised ones may ask for more scratch memory.\n\n");
  for (const std::string& line : memory::resolver_lines(model)) fmt::print("{}\n", line);
}

}  // namespace

void print_micro_estimate(const Model& model, MicroReport form) {
  const MicroEstimate estimate = memory::estimate_micro(model);
  switch (form) {
    case MicroReport::Text: print_text(model, estimate); break;
    case MicroReport::Json: print_json(model, estimate); break;
    case MicroReport::Csv: print_csv(model, estimate); break;
  }
}

}  // namespace passlens::app
