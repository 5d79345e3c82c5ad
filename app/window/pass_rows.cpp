#include "app/window/pass_rows.h"

#include <cmath>

#include "app/window/workspace.h"
#include "base/text.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::Metric;
using views::PassRow;
using views::Tone;

/// What a step bought, such as "cycles −12%".
QStringList gains_of(const views::Cost& before, const views::Cost& after) {
  QStringList gains;
  if (const auto change = std::ssize(after.problems) - std::ssize(before.problems); change != 0) {
    gains << (after.on_npu ? "CPU " : "unsupported ") + views::signed_text(change);
  }
  for (const Metric metric : views::metrics_of(before, after)) {
    const double old_value = views::metric_value(metric, before);
    const double new_value = views::metric_value(metric, after);
    if (metric == Metric::Operators || metric == Metric::Problems ||
        std::abs(new_value - old_value) * 1000 <= old_value)
      continue;
    gains << views::shown(views::metric_name(metric, after)).remove("NPU ") + ' ' +
                 views::percent_change(old_value, new_value);
  }
  return gains;
}

void describe_step(PassRow& row, const Step& step, const Snapshot& before, const Costs& costs) {
  row.changed = !step.rewrites.empty();
  if (!step.declined.empty()) row.badge = views::shown(with_commas(std::ssize(step.declined))) + " declined";
  if (row.changed) {
    const int growth = step.model->operator_count() - before->operator_count();
    if (growth != 0 || row.badge.isEmpty()) row.badge = growth == 0 ? "" : views::signed_text(growth);
    if (growth < 0) row.badge_tone = Tone::Good;
    const auto old_cost = costs.of(before);
    const auto new_cost = costs.of(step.model);
    QStringList parts = old_cost && new_cost ? gains_of(*old_cost, *new_cost) : QStringList();
    if (parts.isEmpty()) parts << views::shown(counted(std::ssize(step.rewrites), "rewrite"));
    if (step.stage() == Stage::Lowering) parts.prepend("lowering");
    if (step.unchecked() > 0) parts.prepend("not checked");
    row.effect = parts.join(", ");
    row.effect_tone = step.unchecked() > 0 ? Tone::Bad : Tone::Muted;
  }
  if (!step.rolled_back.empty()) {
    row.badge = "rolled back";
    row.badge_tone = Tone::Bad;
  }
}

}  // namespace

std::vector<PassRow> pass_rows(const Workspace& workspace) {
  if (!workspace.document.is_open()) return {};
  const auto& steps = workspace.document.history()->steps;
  std::vector<PassRow> rows{{.name = "original",
                             .summary = "The model as loaded",
                             .editable = false,
                             .step = 0,
                             .changed = true,
                             .badge = views::shown(counted(steps.front()->model->operator_count(), "operator"))}};
  // Every pass declines such a model for the same reason, which its first step gives once.
  const bool compiled = steps.size() > 1 && steps.front()->model->is_compiled();
  std::size_t step = 0;
  for (const PlannedPass& planned : workspace.document.plan()) {
    PassRow& row = rows.emplace_back(
        PassRow{views::shown(planned.pass->name), views::sentence(planned.pass->summary), planned.enabled});
    if (!planned.enabled || ++step >= steps.size()) continue;
    row.step = static_cast<int>(step);
    if (!compiled) describe_step(row, *steps[step], steps[step - 1]->model, workspace.costs);
  }
  return rows;
}

}  // namespace passlens::app
