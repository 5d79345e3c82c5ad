#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "formats/attachments.h"
#include "formats/decode.h"
#include "views/sheets/sheets.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr std::size_t kMostRows = 40;
constexpr int kLongestPortName = 80;

template <typename Thing>
std::span<const Thing> first_of(const std::vector<Thing>& things) {
  return std::span(things).first(std::min(things.size(), kMostRows));
}

void add_ports(Sheet& sheet, const Graph& graph, int subgraph, const char* heading, const TensorIds& ports) {
  sheet.heading(heading);
  for (const TensorId id : first_of(ports))
    sheet.paragraph(tensor_spans(graph, Item{subgraph}.with(id), kLongestPortName));
  if (ports.size() > kMostRows) sheet.paragraph({{shown(with_commas(std::ssize(ports))) + " in all", Tone::Muted}});
}

void add_signatures(Sheet& sheet, const Model& model) {
  for (const Signature& signature : first_of(model.signatures)) {
    sheet.heading("Signature");
    const Item graph{signature.subgraph};
    sheet.row("Key", Sheet::Spans{{shown(signature.key), Link{graph}}});
    for (const auto* ports : {&signature.inputs, &signature.outputs}) {
      Sheet::Spans names;
      for (const Signature::Port& port : *ports) append_listed(names, shown(port.name), {graph.with(port.tensor)});
      sheet.row(ports == &signature.inputs ? "Inputs" : "Outputs", names);
    }
  }
}

void add_attachments(Sheet& sheet, const Model& model) {
  if (!model.attachments) return;
  sheet.heading("Attached files");
  try {
    int index = 0;
    for (const AttachedFile& file : attached_files(model)) {
      sheet.paragraph({{shown(file.name), Link{.attachment = index++}},
                       {"  " + shown(short_bytes(static_cast<std::int64_t>(file.size))), Tone::Muted}});
    }
  } catch (const Error& error) {
    sheet.paragraph({{sentence(error.what()), Tone::Bad}});
  }
}

void add_types(Sheet& sheet, const Graph& graph) {
  const auto counts = count_types(graph);
  std::vector<std::pair<std::string, int>> types(counts.begin(), counts.end());
  std::ranges::stable_sort(types, std::greater(), &std::pair<std::string, int>::second);
  Sheet::Spans spans;
  for (const auto& [type, count] : types) {
    spans.emplace_back((spans.empty() ? "" : "\n") + shown(type));
    spans.emplace_back(" × " + shown(with_commas(count)), Tone::Muted);
  }
  sheet.heading("Operator types");
  if (!spans.empty()) sheet.paragraph(spans);
}

void add_cost(Sheet& sheet, const Cost& cost) {
  sheet.heading("Estimate");
  sheet.paragraph({{shown(cost.target), Tone::Muted}});
  if (!cost.failure.empty()) sheet.paragraph({{sentence(cost.failure), Tone::Bad}});
  if (cost.work.macs > 0) sheet.row("MACs", shown(with_commas(cost.work.macs)));
  if (cost.work.parameters > 0)
    sheet.row("Parameters", shown(with_commas(cost.work.parameters) + " in " + short_bytes(cost.work.weight_bytes)));
  add_notes(sheet, cost.facts);
  sheet.heading("For the firmware");
  if (!cost.code.empty()) sheet.code(shown_lines(cost.code));
}

}  // namespace

QString subgraph_title(const Model& model, int subgraph) {
  const std::string& name = model.graph(subgraph).name;
  return name.empty() ? "subgraph " + QString::number(subgraph) : shown(name);
}

Sheet model_sheet(const Circumstances& around, const QString& file_name) {
  const Model& model = *around.frame.after;
  const auto graph = around.frame.graph(Side::After);
  Sheet sheet;
  sheet.title(file_name);
  sheet.row("Format", shown(format_text(model)));
  sheet.row("Description", shown(model.description));
  if (model.graph_count() > 1) sheet.row("Subgraphs", shown(with_commas(model.graph_count())));
  sheet.row("Cannot export", shown(export_obstacle(model)), Tone::Bad);
  if (model.memory_plan) sheet.row("Memory plan", "stored in the file");
  add_ports(sheet, *graph, around.frame.subgraph, "Inputs", graph->inputs);
  add_ports(sheet, *graph, around.frame.subgraph, "Outputs", graph->outputs());
  if (around.cost_after) add_cost(sheet, *around.cost_after);
  add_signatures(sheet, model);
  sheet.heading("Metadata");
  for (const Metadata& entry : first_of(model.metadata))
    sheet.paragraph({{shown(entry.name)}, {"\n" + shown(metadata_summary(entry)), Tone::Muted}});
  add_attachments(sheet, model);
  add_types(sheet, *graph);
  for (const Metadata& entry : first_of(model.metadata)) {
    sheet.heading(shown(entry.name));
    if (const std::string whole = metadata_text(entry); whole != metadata_summary(entry))
      sheet.code(shown_lines(whole));
  }
  return sheet;
}

}  // namespace passlens::views
