// The part of history.h that runs passes.

#include <algorithm>
#include <chrono>
#include <tuple>

#include "ir/verifier.h"
#include "npu/target.h"
#include "rewrite/graph_rewriter.h"

namespace passlens {
namespace {

/// Mutable copies of a snapshot's graphs, kept from pass to pass so that a pass that changes nothing copies nothing.
class Workspace {
 public:
  Workspace(Snapshot original, Snapshot start)
      : original_(std::move(original)), frozen_(std::move(start)), model_(*frozen_) {}

  Step run(const Recipe::Entry& entry, const Recipe& recipe) {
    const auto started = std::chrono::steady_clock::now();
    Step step{.pass = entry.pass};
    for (int index = 0; index < model_.graph_count(); ++index) {
      Copy& copy = copy_of(index);
      const std::size_t rewrites = step.rewrites.size();
      Workbench bench(model_, *copy.graph, index);
      GraphRewriter rewriter(bench, *original_, recipe, entry.may_lower, step);
      rewriter.run(*entry.pass);
      if (step.rewrites.size() > rewrites) {
        copy.frozen = std::make_shared<const Graph>(*copy.graph);
      } else if (rewriter.touched()) {
        // Undone edits use up ids. Starting afresh keeps a later step the same whether or not it is run again.
        *copy.graph = *copy.frozen;
      }
    }
    if (!step.rewrites.empty()) freeze();
    step.model = frozen_;
    step.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
    return step;
  }

 private:
  struct Copy {
    std::shared_ptr<const Graph> frozen;
    std::shared_ptr<Graph> graph;
  };

  Copy& copy_of(int index) {
    copies_.resize(model_.graphs.size());
    Copy& copy = copies_[index];
    if (model_.graphs[index] != copy.graph) {
      copy = {model_.graphs[index], std::make_shared<Graph>(*model_.graphs[index])};
      model_.graphs[index] = copy.graph;
    }
    return copy;
  }

  void freeze() {
    Model model = model_;
    for (int index = 0; index < model.graph_count(); ++index) model.graphs[index] = copy_of(index).frozen;
    verify_structure(model);
    frozen_ = std::make_shared<const Model>(std::move(model));
  }

  Snapshot original_;
  Snapshot frozen_;
  Model model_;
  std::vector<Copy> copies_;
};

Step declined_as_compiled(const Pass* pass, const Snapshot& model) {
  return {.pass = pass,
          .model = model,
          .declined = {{.reason = "the model is already compiled, and its command stream fixes every tensor"}}};
}

std::size_t length_of(const Recipe& recipe) {
  return std::min(recipe.entries.size(), recipe.until.value_or(recipe.entries.size()));
}

History continue_passes(History history, const StepListener& on_step) {
  const Recipe& recipe = history.recipe;
  const Snapshot original = history.steps.front()->model;
  const bool compiled = original->is_compiled();
  Workspace workspace(original, history.last().model);
  for (std::size_t index = history.steps.size() - 1; index < length_of(recipe); ++index) {
    const Recipe::Entry& entry = recipe.entries[index];
    recipe.context.progress.report(entry.pass->name,
                                   static_cast<double>(index) / static_cast<double>(recipe.entries.size()));
    try {
      history.steps.push_back(std::make_shared<const Step>(compiled ? declined_as_compiled(entry.pass, original)
                                                                    : workspace.run(entry, recipe)));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      history.failure = fmt::format("{} stopped: {}", entry.pass->name, error.what());
      break;
    }
    if (on_step) on_step(history);
  }
  return history;
}

bool asks_the_same(const Context& a, const Context& b) {
  const auto wishes = [](const Context& c) {
    return std::tie(c.runtime, c.budget, c.allow_interface, c.allow_lossy, c.allow_growth);
  };
  return wishes(a) == wishes(b) && (a.npu == b.npu || (a.npu && b.npu && *a.npu == *b.npu));
}

}  // namespace

History run_passes(Snapshot model, Recipe recipe, const StepListener& on_step) {
  return continue_passes({std::move(recipe), {std::make_shared<const Step>(Step{.model = std::move(model)})}}, on_step);
}

History kept_steps(const History& earlier, Recipe recipe) {
  History history{std::move(recipe), {earlier.steps.front()}};
  const std::size_t shared =
      asks_the_same(earlier.recipe.context, history.recipe.context) && earlier.recipe.veto == history.recipe.veto
          ? std::min(earlier.steps.size() - 1, length_of(history.recipe))
          : 0;
  const bool same_passes = std::ranges::equal(earlier.recipe.entries, history.recipe.entries, {}, &Recipe::Entry::pass,
                                              &Recipe::Entry::pass);
  for (std::size_t index = 0; index < shared; ++index) {
    const Recipe::Entry& was = earlier.recipe.entries[index];
    const Recipe::Entry& now = history.recipe.entries[index];
    const auto& step = earlier.steps[index + 1];
    const bool did_not_need_lowering = was.may_lower && step->stage() == Stage::Portable;
    if (was.pass != now.pass || (was.may_lower != now.may_lower && !did_not_need_lowering)) break;
    if (step->depends_on_recipe && !same_passes) break;
    history.steps.push_back(step);
  }
  return history;
}

History rerun_passes(const History& earlier, Recipe recipe, const StepListener& on_step) {
  return continue_passes(kept_steps(earlier, std::move(recipe)), on_step);
}

}  // namespace passlens
