#include <map>

#include "base/text.h"
#include "views/sheets/sheets.h"
#include "views/text.h"

namespace passlens::views {
namespace {

void add_figure(Sheet& sheet, Metric metric, const Cost& old_cost, const Cost& new_cost) {
  const double before = metric_value(metric, old_cost);
  const double after = metric_value(metric, new_cost);
  if (metric_text(metric, before) == metric_text(metric, after)) return;
  const Tone tone = after < before ? Tone::Good : Tone::Bad;
  sheet.row(
      shown(metric_name(metric, new_cost)),
      Sheet::Spans{{shown(metric_text(metric, before) + " → " + metric_text(metric, after)) + ' '},
                   {percent_change(before, after), is_decisive(metric, old_cost, new_cost) ? tone : Tone::Muted}});
}

void add_effect(Sheet& sheet, const Circumstances& around) {
  sheet.heading("Effect");
  if (around.cost_before && around.cost_after) {
    for (const Metric metric : metrics_of(*around.cost_before, *around.cost_after)) {
      add_figure(sheet, metric, *around.cost_before, *around.cost_after);
    }
  }
  std::map<std::string, int> growth = count_types(*around.frame.graph(Side::After));
  for (const auto& [type, count] : count_types(*around.frame.graph(Side::Before))) growth[type] -= count;
  sheet.heading("Operator types");
  Sheet::Spans types;
  for (const auto& [type, count] : growth) {
    if (count == 0) continue;
    types.emplace_back((types.empty() ? "" : "\n") + signed_text(count), count < 0 ? Tone::Good : Tone::Accent);
    types.emplace_back(' ' + shown(type));
  }
  if (!types.empty()) sheet.paragraph(types);
}

/// Each reason once, with links to the operators that it holds for.
void add_refusals(Sheet& sheet, const Frame& frame, const std::vector<Refusal>& refusals, Tone tone) {
  constexpr std::size_t kMostReasons = 100;
  std::map<std::string, std::size_t> places;
  std::vector<std::pair<std::string, Sheet::Spans>> groups;
  for (const Refusal& refusal : refusals) {
    const std::size_t place = places.emplace(refusal.reason, places.size()).first->second;
    if (place >= kMostReasons) continue;
    if (place == groups.size()) groups.emplace_back(refusal.reason, Sheet::Spans());
    for (const Snapshot& model : {frame.after, frame.before}) {
      if (refusal.subgraph >= model->graph_count() || !model->graph(refusal.subgraph).has(refusal.op)) continue;
      append_listed(groups[place].second, shown(model->graph(refusal.subgraph)[refusal.op].label()),
                    {{refusal.subgraph, refusal.op}});
      break;
    }
  }
  for (auto& [reason, spans] : groups) {
    spans.emplace(spans.begin(), sentence(reason) + (spans.empty() ? "" : "\n"), tone);
    sheet.paragraph(spans);
  }
  if (places.size() > kMostReasons)
    sheet.paragraph({{"… " + shown(counted(std::ssize(places), "reason")) + " in all", Tone::Muted}});
}

QString prospect_of(const Circumstances& around) {
  if (around.frame.after->is_compiled()) return "It is already compiled, so no pass may change it.";
  const History* history = around.history.get();
  const bool all_idle = history != nullptr && history->steps.size() > history->recipe.entries.size() &&
                        history->last().model == around.frame.after;
  return all_idle ? "None of these passes changes it; another pipeline or target may."
                  : "Press → to take the next pass and ← to go back.";
}

void add_verdict(Sheet& sheet, const Step& step) {
  if (step.rewrites.empty()) {
    sheet.paragraph({{"It changed nothing."}});
    return;
  }
  const int unchecked = step.unchecked();
  const QString share =
      unchecked > 0 && unchecked < std::ssize(step.rewrites) ? QString::number(unchecked) + " of them " : "";
  sheet.paragraph({{shown(counted(std::ssize(step.rewrites), "rewrite")) + ", "},
                   {share + shown(step.verdict().text()), unchecked > 0 ? Tone::Bad : Tone::Good}});
  if (step.stage() == Stage::Lowering)
    sheet.paragraph({{"Lowering: shown here, but left out of exports.", Tone::Accent}});
}

}  // namespace

Sheet step_sheet(const Circumstances& around, const Step& step) {
  Sheet sheet;
  if (step.pass == nullptr) {
    sheet.paragraph({{"The model as loaded. " + prospect_of(around), Tone::Muted}});
    return sheet;
  }
  sheet.paragraph({{sentence(step.pass->summary) + '.', Tone::Muted}});
  add_verdict(sheet, step);
  for (const std::string& message : step.messages) sheet.paragraph({{sentence(message)}});
  if (!step.rewrites.empty()) add_effect(sheet, around);
  sheet.heading("Failed the check and rolled back");
  add_refusals(sheet, around.frame, step.rolled_back, Tone::Bad);
  sheet.heading("Declined " + shown(with_commas(std::ssize(step.declined))));
  add_refusals(sheet, around.frame, step.declined, Tone::Plain);
  return sheet;
}

Sheet comparison_sheet(const Circumstances& around, const QString& before_name, const QString& after_name) {
  Sheet sheet;
  sheet.title("Two files");
  sheet.row("Before", before_name);
  sheet.row("After", after_name);
  if (!around.frame.comparison) return sheet;
  const diff::Counts counts = diff::count_changes(*around.frame.comparison);
  sheet.heading("Operators");
  sheet.row("Added", shown(with_commas(counts.added)));
  sheet.row("Removed", shown(with_commas(counts.removed)));
  sheet.row("Changed", shown(with_commas(counts.changed)));
  sheet.row("Unchanged", shown(with_commas(counts.unchanged)));
  add_effect(sheet, around);
  return sheet;
}

}  // namespace passlens::views
