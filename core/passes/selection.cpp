// The part of pipelines.h that turns a user's choice into a recipe.

#include <algorithm>

#include "base/text.h"
#include "passes/never_worse.h"
#include "passes/pipelines.h"
#include "passes/plugin.h"

namespace passlens::passes {
namespace {

const Pipeline& find_pipeline(std::string name) {
  name = lower_case(name);
  std::ranges::replace(name, '_', '-');
  std::vector<std::string> names;
  for (const Pipeline& pipeline : pipelines()) {
    if (name.empty() || name == pipeline.name) return pipeline;
    names.push_back(pipeline.name);
  }
  fail("there is no pipeline '{}'; did you mean '{}'?", printable(name), nearest(name, names));
}

Context context_for(const Pipeline& pipeline, const std::vector<std::string>& allowed) {
  Context context{.runtime = pipeline.runtime};
  for (const std::string& word : allowed) {
    const std::string permission = lower_case(word);
    if (permission == "interface") {
      context.allow_interface = true;
    } else if (permission == "lossy") {
      context.allow_lossy = true;
    } else if (permission == "growth") {
      context.allow_growth = true;
    } else {
      fail("--allow takes interface, lossy or growth, not '{}'", printable(word));
    }
  }
  return context;
}

std::vector<Recipe::Entry> entries_for(const Selection& selection, const Pipeline& pipeline) {
  std::vector<Recipe::Entry> entries;
  for (const std::string& library : selection.plugins) {
    for (const Pass* pass : load_plugin(library)) {
      if (selection.passes.empty()) entries.push_back({pass, true});
    }
  }
  if (selection.passes.empty()) {
    for (const std::string& name : pipeline.portable) entries.push_back({&find_pass(name), false});
    for (const std::string& name : pipeline.lowering) entries.push_back({&find_pass(name), true});
  }
  for (const std::string& name : selection.passes) {
    if (lower_case(name) == "none") continue;
    const Pass& pass = find_pass(name);
    // Beside a named pipeline, a pass behaves as it does there, however the list has been rearranged.
    const auto holds = [&](const std::vector<std::string>& names) { return std::ranges::count(names, pass.name) > 0; };
    const bool first_time = std::ranges::count(entries, &pass, &Recipe::Entry::pass) == 0;
    const bool portable =
        !selection.pipeline.empty() && holds(pipeline.portable) && (first_time || !holds(pipeline.lowering));
    entries.push_back({&pass, !portable});
  }
  return entries;
}

}  // namespace

Recipe make_recipe(const Selection& selection) {
  const Pipeline& pipeline = find_pipeline(selection.pipeline);
  Recipe recipe{entries_for(selection, pipeline), context_for(pipeline, selection.allow)};
  // Passes that are named without a pipeline do as they are told.
  const bool is_named = selection.passes.empty() || !selection.pipeline.empty();
  if (is_named && &pipeline == &pipelines().front()) recipe.veto = harm_of;
  for (const std::string& name : selection.skip) {
    std::erase_if(recipe.entries, [pass = &find_pass(name)](const Recipe::Entry& entry) { return entry.pass == pass; });
  }
  if (!selection.until.empty()) recipe.until = steps_until(recipe, selection.until);
  return recipe;
}

}  // namespace passlens::passes
