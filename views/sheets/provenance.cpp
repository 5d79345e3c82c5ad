#include <algorithm>

#include "views/sheets/sheets.h"
#include "views/text.h"

namespace passlens::views {
namespace {

bool lists(const OperatorIds& ids, OperatorId id) {
  return std::ranges::find(ids, id) != ids.end();
}

const Graph* graph_at(const History& history, int step, int subgraph) {
  const Model& model = *history.steps[static_cast<std::size_t>(step)]->model;
  return subgraph < model.graph_count() ? &model.graph(subgraph) : nullptr;
}

void add_origins(Sheet& sheet, const History& history, const Item& item, const Operator& op) {
  const Graph* original = graph_at(history, 0, item.subgraph);
  if (original == nullptr || op.origins.empty() || op.origins == Ints{op.file_index}) return;
  Sheet::Spans origins;
  for (const Operator* candidate : original->operators()) {
    if (std::ranges::binary_search(op.origins, candidate->file_index)) {
      append_listed(origins, shown(candidate->label()), {item.with(candidate->id), 0});
    }
  }
  sheet.row("Came from", origins);
}

/// The operators that carry on the work of a removed one: those of its rewrite that descend from it.
Sheet::Spans successors_of(const Graph& graph, const Rewrite& rewrite, const Operator& op, const Link& here) {
  Sheet::Spans successors;
  for (const OperatorIds* ids : {&rewrite.added, &rewrite.changed}) {
    for (const OperatorId id : *ids) {
      if (!graph.has(id) || !std::ranges::includes(graph[id].origins, op.origins)) continue;
      append_listed(successors, shown(graph[id].label()), {here.item.with(id), here.step});
    }
  }
  return successors;
}

void add_events(Sheet& sheet, const History& history, int number, const Item& item, const Operator& op) {
  const Step& step = *history.steps[static_cast<std::size_t>(number)];
  const Link here{item, number};
  const Sheet::Span pass(shown(step.name()), here);
  bool told_of_change = false;
  for (const Rewrite& rewrite : step.rewrites) {
    if (rewrite.subgraph != item.subgraph) continue;
    const Sheet::Span verdict("\n" + shown(rewrite.verdict.text()), Tone::Muted);
    if (lists(rewrite.removed, item.op)) {
      sheet.row("Removed by", Sheet::Spans{pass, verdict});
      sheet.row("Became", successors_of(step.model->graph(item.subgraph), rewrite, op, here));
    } else if (lists(rewrite.added, item.op)) {
      sheet.row("Made by", Sheet::Spans{pass, verdict});
    } else if (!told_of_change && lists(rewrite.changed, item.op)) {
      sheet.row("Changed by", Sheet::Spans{pass, verdict});
      told_of_change = true;
    }
  }
  for (const Refusal& refusal : step.declined) {
    if (refusal.subgraph != item.subgraph || refusal.op != item.op) continue;
    sheet.row("Declined by", Sheet::Spans{pass, {"\n" + shown(refusal.reason), Tone::Muted}});
  }
}

}  // namespace

void add_provenance(Sheet& sheet, const History& history, const Item& item, const Operator& op) {
  sheet.heading("History");
  add_origins(sheet, history, item, op);
  for (int step = 1; step < std::ssize(history.steps); ++step) add_events(sheet, history, step, item, op);
}

}  // namespace passlens::views
