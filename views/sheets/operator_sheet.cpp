#include <algorithm>

#include "base/text.h"
#include "formats/decode.h"
#include "ir/describe.h"
#include "ir/views/arithmetic.h"
#include "views/sheets/sheets.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr std::size_t kMostOperands = 64;

QString identity_of(const Operator& op) {
  return op.file_index < 0 ? "new" : "#" + QString::number(op.file_index);
}

void add_change(Sheet& sheet, const Frame& frame, const Item& item) {
  const diff::Entry* entry = frame.entry_of(item);
  if (entry == nullptr) return;
  if (entry->change == diff::Change::Added)
    sheet.paragraph({{frame.of_files ? "Only in the second file" : "Added in this step", Tone::Good}});
  if (entry->change == diff::Change::Removed)
    sheet.paragraph({{frame.of_files ? "Only in the first file" : "Removed in this step", Tone::Bad}});
  if (entry->moved_to >= 0) sheet.paragraph({{"Moved in the order of execution", Tone::Accent}});
  if (entry->change != diff::Change::Changed) return;
  sheet.heading("Changed");
  for (const diff::Detail& detail : diff::describe_change(*frame.comparison, *entry)) {
    sheet.change(shown(detail.what), shown(detail.before), shown(detail.after));
  }
}

void add_cost(Sheet& sheet, const Cost& cost, const Item& item) {
  sheet.heading("Cost");
  for (const Problem& problem : cost.problems) {
    if (problem.subgraph != item.subgraph || problem.op != item.op) continue;
    sheet.row(problem.fatal ? "Unsupported" : "On the CPU", sentence(problem.reason), Tone::Bad);
    sheet.row("Mended by", shown(problem.fix));
  }
  const GraphCost& graph = cost.graphs.at(static_cast<std::size_t>(item.subgraph));
  const OperatorCost& own = graph.operators.at(slot(item.op));
  if (graph.facts) add_notes(sheet, graph.facts(item.op));
  if (own.work.macs > 0) sheet.row("MACs", shown(with_commas(own.work.macs)));
  if (own.work.parameters > 0)
    sheet.row("Parameters", shown(with_commas(own.work.parameters) + " in " + short_bytes(own.work.weight_bytes)));
  if (own.memory_bytes > 0) sheet.row("Memory in use", shown(short_bytes(own.memory_bytes)));
}

void add_real_scale(Sheet& sheet, const Rescale& rescale) {
  double lowest = rescale.scale();
  double highest = lowest;
  for (std::size_t channel = 0; channel < rescale.multipliers.size(); ++channel) {
    lowest = std::min(lowest, rescale.scale(channel));
    highest = std::max(highest, rescale.scale(channel));
  }
  sheet.row("real scale", lowest == highest ? real_text(lowest) : real_text(lowest) + " to " + real_text(highest));
}

void add_options(Sheet& sheet, const Graph& graph, const Operator& op) {
  sheet.heading("Options");
  for (const Attribute& option : op.attributes) sheet.row(shown(option.name).replace('_', ' '), shown(option.text()));
  if (const auto rescale = as_rescale(graph, &op)) add_real_scale(sheet, *rescale);
  if (op.version > 1) sheet.row("version", QString::number(op.version));

  if (op.custom_options.size() == 0 && op.attributes.bytes("composite_attributes").empty()) return;
  const auto bytes =
      op.custom_options.size() > 0 ? op.custom_options.bytes() : op.attributes.bytes("composite_attributes");
  sheet.heading("Custom options");
  if (const Notes members = flexbuffer_members(bytes); !members.empty()) {
    add_notes(sheet, members);
  } else if (const auto text = flexbuffer_text(bytes)) {
    sheet.code(shown_lines(*text));
  } else {
    sheet.paragraph({{shown(short_bytes(std::ssize(bytes))) + ", not a FlexBuffer", Tone::Muted}});
  }
}

void add_operands(Sheet& sheet, const Graph& graph, const Item& item, bool inputs) {
  const Operator& op = graph[item.op];
  const TensorIds& operands = inputs ? op.inputs : op.outputs;
  sheet.heading(inputs ? "Inputs" : "Outputs");
  for (std::size_t i = 0; i < std::min(operands.size(), kMostOperands); ++i) {
    const std::string_view role = inputs ? input_role(op, i) : "";
    const QString label = role.empty() ? (inputs ? "input " : "output ") + QString::number(i) : shown(role);
    sheet.row(label, graph.has(operands[i]) ? tensor_spans(graph, item.with(operands[i]))
                                            : Sheet::Spans{{"absent", Tone::Muted}});
  }
  if (operands.size() > kMostOperands)
    sheet.row("…", shown(with_commas(std::ssize(operands))) + " in all", Tone::Muted);
}

}  // namespace

void add_notes(Sheet& sheet, const Notes& notes) {
  for (const auto& [label, text] : notes) sheet.row(shown(label), shown(text));
}

Sheet operator_sheet(const Circumstances& around, const Item& item) {
  const Model& model = *around.frame.model(item.side);
  const Graph& graph = model.graph(item.subgraph);
  const Operator& op = graph[item.op];
  Sheet sheet;
  sheet.title(shown(op.title()), identity_of(op) + (op.title() == op.type_name() ? "" : ", " + shown(op.type_name())));
  if (op.doubt) sheet.paragraph({{"Passes leave it alone: " + shown(op.doubt->reason), Tone::Bad}});
  add_change(sheet, around.frame, item);

  sheet.heading("Calls");
  for (const int called : called_subgraphs(op)) {
    if (called >= 0 && called < model.graph_count())
      sheet.paragraph({{subgraph_title(model, called), Link{Item{called}}}});
  }
  if (const CostPointer& cost = around.cost(item.side)) add_cost(sheet, *cost, item);
  add_operands(sheet, graph, item, true);
  add_operands(sheet, graph, item, false);
  add_options(sheet, graph, op);
  sheet.heading("Notes");
  sheet.row("group", shown(op.group));
  add_notes(sheet, op.notes);
  if (around.history) add_provenance(sheet, *around.history, item, op);
  return sheet;
}

}  // namespace passlens::views
