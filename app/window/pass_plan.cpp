#include "app/window/pass_plan.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace passlens::app {
namespace {

using passes::Selection;

Selection listing(Selection selection, const std::vector<PlannedPass>& plan) {
  // Named beside the list, the pipeline still decides which passes may lower.
  if (selection.passes.empty() && selection.pipeline.empty()) selection.pipeline = passes::pipelines().front().name;
  selection.passes.clear();
  selection.until.clear();
  for (const PlannedPass& planned : plan) selection.passes.push_back(planned.pass->name);
  return selection;
}

Runtime runtime_of(const PassRequest& request) {
  return passes::make_recipe(request.selection).context.runtime;
}

}  // namespace

std::vector<PlannedPass> plan_of(const Selection& selection) {
  const Recipe chosen = passes::make_recipe(selection);
  Selection whole = selection;
  whole.skip.clear();
  whole.until.clear();
  std::vector<PlannedPass> plan;
  std::size_t steps = 0;
  for (const Recipe::Entry& entry : passes::make_recipe(whole).entries) {
    if (steps == chosen.until) break;
    const bool enabled = steps < chosen.entries.size() && chosen.entries[steps].pass == entry.pass;
    plan.push_back({entry.pass, enabled});
    steps += enabled ? 1 : 0;
  }
  return plan;
}

Selection with_pass_enabled(Selection selection, const Pass& pass, bool enabled) {
  if (!selection.until.empty()) selection = listing(selection, plan_of(selection));
  std::erase_if(selection.skip, [&](const std::string& name) { return &find_pass(name) == &pass; });
  if (!enabled) selection.skip.push_back(pass.name);
  return selection;
}

Selection with_pass_moved(Selection selection, int from, int to) {
  std::vector<PlannedPass> plan = plan_of(selection);
  const PlannedPass moved = plan.at(static_cast<std::size_t>(from));
  plan.erase(plan.begin() + from);
  plan.insert(plan.begin() + to, moved);
  return listing(std::move(selection), plan);
}

Selection with_pass_inserted(Selection selection, const Pass& pass, int position) {
  std::vector<PlannedPass> plan = plan_of(selection);
  plan.insert(plan.begin() + position, {&pass});
  return with_pass_enabled(listing(std::move(selection), plan), pass, true);
}

Selection with_permission(Selection selection, const std::string& permission, bool granted) {
  std::erase_if(selection.allow, [&](const std::string& word) { return lower_case(word) == permission; });
  if (granted) selection.allow.push_back(permission);
  return selection;
}

Selection with_fix(Selection selection, const Pass& pass) {
  // The button says that the interface changes. Results never move unless the user allows that in the menu.
  if (pass.exactness == Exactness::Interface) selection = with_permission(selection, "interface", true);
  const std::vector<PlannedPass> plan = plan_of(selection);
  if (std::ranges::count(plan, &pass, &PlannedPass::pass) > 0)
    return with_pass_enabled(std::move(selection), pass, true);
  const auto lowering =
      std::ranges::find(plan, Stage::Lowering, [](const PlannedPass& planned) { return planned.pass->stage; });
  const bool lowers_last = passes::make_recipe(selection).context.runtime == Runtime::EthosU;
  return with_pass_inserted(std::move(selection), pass,
                            static_cast<int>((lowers_last ? lowering : plan.end()) - plan.begin()));
}

Selection ending_at(Selection selection, const History& history, int step) {
  const std::string name = history.steps.at(static_cast<std::size_t>(step))->name();
  const bool named = step > 0 && history.find_step(name) == step;
  selection.until = named ? name : std::to_string(step);
  if (step == std::ssize(history.recipe.entries)) selection.until.clear();
  return selection;
}

PassRequest with_pipeline(PassRequest request, const std::string& pipeline) {
  request.selection = {.pipeline = pipeline, .allow = request.selection.allow, .plugins = request.selection.plugins};
  const Runtime runtime = runtime_of(request);
  const bool names_micro = lower_case(request.target.name) == kMicroTarget;
  if (runtime == (names_micro ? Runtime::EthosU : Runtime::Micro)) request.target = {};
  return request;
}

PassRequest with_target(PassRequest request, const std::string& target) {
  if (target.empty() || target == kMicroTarget) {
    request.target = {.name = target};
    return target.empty() || runtime_of(request) != Runtime::EthosU ? request : with_pipeline(request, "micro");
  }
  npu::TargetOptions& options = request.target;
  options.name = target;
  const auto drop_unless_in = [](std::string& setting, const std::vector<std::string>& names) {
    if (std::ranges::count(names, setting) == 0) setting.clear();
  };
  try {
    drop_unless_in(options.system_config, npu::system_config_names(options));
    drop_unless_in(options.memory_mode, npu::memory_mode_names(options));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): making the recipe reports a faulty configuration file.
  }
  return request;
}

PassRequest with_budget(PassRequest request, const std::string& budget) {
  request.budget = budget;
  if (budget.empty() || runtime_of(request) != Runtime::Any) return request;
  return with_pipeline(request, targets_micro(request) ? "micro" : "ethos-u");
}

}  // namespace passlens::app
