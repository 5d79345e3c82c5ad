#include "rewrite/export.h"

#include <algorithm>
#include <set>

#include "base/limits.h"
#include "base/text.h"
#include "formats/model_file.h"
#include "ir/workload.h"
#include "memory/plan_check.h"
#include "rewrite/check.h"

namespace passlens {
namespace {

using Outcome = Verdict::Outcome;

bool has_rewrite(const Step& step, Exactness at_least) {
  return std::ranges::any_of(step.rewrites, [&](const Rewrite& rewrite) { return rewrite.exactness >= at_least; });
}

bool take_same_inputs(const Graph& a, const Graph& b) {
  return std::ranges::equal(a.inputs, b.inputs, [&](TensorId x, TensorId y) {
    return a[x].type == b[y].type && a[x].shape.sizes() == b[y].shape.sizes();
  });
}

/// Compares every way to call two states of a model. `rounded` says that floats were re-associated between them.
Verdict check_calls(const Model& before, const Model& after, bool rounded, const Progress& progress) {
  // Deep models amplify rounding, and turn it into other labels, so the tight bound is each rewrite's own.
  constexpr Tolerance kAfterRounding{.share = 2e-2, .moves_integers = true};
  std::set<int> entries{0};
  for (const Signature& signature : before.signatures) entries.insert(signature.subgraph);
  Verdict verdict;
  for (const int subgraph : entries) {
    if (!take_same_inputs(before.graph(subgraph), after.graph(subgraph)))
      return {Outcome::Wrong, 0, "its inputs have changed"};
    verdict = weaker(
        verdict,
        check_equivalence(before, after, {rounded ? kAfterRounding : Tolerance{0, 1e-4}, subgraph, true, progress}));
  }
  return verdict;
}

/// The model as its file will read, so that the check covers the writer too.
Snapshot as_written(const Snapshot& model) {
  constexpr std::int64_t kMostCopied = limits::kCheckBytes / 4;
  return workload_of(*model).weight_bytes > kMostCopied ? model : parse_model(serialize_model(*model));
}

/// A step that moves values or ports by permission cannot be compared, so the stretches between such steps are.
Verdict check_whole_model(const History& history, const Progress& progress) {
  Verdict verdict;
  Snapshot start = history.steps.front()->model;
  bool rounded = false;
  const auto close_stretch = [&](const Snapshot& end) {
    if (end != start) verdict = weaker(verdict, check_calls(*start, *end, std::exchange(rounded, false), progress));
  };
  for (std::size_t index = 1; index < history.steps.size(); ++index) {
    const Step& step = *history.steps[index];
    if (has_rewrite(step, Exactness::Lossy)) {
      close_stretch(history.steps[index - 1]->model);
      verdict = weaker(verdict, step.verdict());
      start = step.model;
    } else {
      rounded = rounded || has_rewrite(step, Exactness::Rounding) || step.verdict().largest_difference > 0;
    }
  }
  // The writer lays out anew even a model that no pass has changed.
  if (history.steps.size() > 1) close_stretch(as_written(history.last().model));
  return verdict;
}

std::vector<std::string> new_operator_types(const Model& before, const Model& after) {
  std::set<std::string> known;
  for (const auto& graph : before.graphs) {
    for (const auto& [type, count] : count_types(*graph)) known.insert(type);
  }
  std::vector<std::string> types;
  for (const auto& graph : after.graphs) {
    for (const auto& [type, count] : count_types(*graph)) {
      if (known.insert(type).second) types.push_back(type);
    }
  }
  return types;
}

std::vector<std::string> messages_for(const History& shown, const History& exported) {
  std::vector<std::string> messages;
  std::vector<std::string> lowered;
  for (std::size_t index = 0; index < exported.steps.size(); ++index) {
    const Step& step = *exported.steps[index];
    messages.insert(messages.end(), step.messages.begin(), step.messages.end());
    if (shown.steps[index]->stage() == Stage::Lowering) lowered.push_back(step.name());
  }
  const Model& before = *exported.steps.front()->model;
  const Model& after = *exported.last().model;
  if (!lowered.empty())
    messages.push_back(fmt::format("Left out, as no file can hold it: the lowering by {}.", joined(lowered)));
  if (before.memory_plan && !after.memory_plan)
    messages.emplace_back("The file's memory plan is dropped; the runtime or Vela will make its own.");
  if (const auto fault = memory::find_plan_fault(after))
    messages.push_back(fmt::format("The file's memory plan is unsafe: {}. restore-memory-plan replaces it.", *fault));
  if (const auto types = new_operator_types(before, after); !types.empty() && after.format == Format::Tflite) {
    messages.push_back(fmt::format("New to this model, so firmware must register: {}.", joined(types)));
  }
  return messages;
}

}  // namespace

History without_lowering(const History& history, int step, const Progress& progress) {
  if (step < 0 || step >= std::ssize(history.steps)) fail("there is no step {}", step);
  Recipe recipe = history.recipe;
  recipe.until = step;
  for (Recipe::Entry& entry : recipe.entries) entry.may_lower = false;
  recipe.context.progress = progress;
  History replay = rerun_passes(history, std::move(recipe));
  if (!replay.failure.empty()) fail("{}", replay.failure);
  return replay;
}

Export prepare_export(const History& history, int step, const Progress& progress) {
  const History exported = without_lowering(history, step, progress);
  progress.report("checking the whole model", 0);
  Verdict verdict = check_whole_model(exported, progress);
  if (verdict.outcome == Outcome::Wrong) {
    if (const auto fault = memory::find_plan_fault(*exported.steps.front()->model)) {
      fail("nothing was written, because the file's own memory plan is unsafe: {}; restore-memory-plan replaces it",
           *fault);
    }
    fail(
        "nothing was written, because the result fails the check against the original ({}); this is a fault of "
        "Passlens",
        verdict.reason);
  }
  return {exported.last().model, std::move(verdict), messages_for(history, exported)};
}

}  // namespace passlens
