// PAD -> CONV 3x3, stride 2, VALID   =>   CONV 4x4, stride 2, SAME
// It saves a padded copy and costs MACs, so the best splits with and without it are compared first.

#include <optional>

#include "passes/micro/split_search.h"
#include "passes/micro/widening.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void widen_kernels(Rewriter& rewriter) {
  if (!is_on_main_tflite_graph(rewriter)) return;
  const std::vector<std::vector<Widening>> choices = widening_choices(rewriter.graph());
  if (choices.size() == 1) return;
  const Goal goal = goal_of(rewriter);
  const std::vector<Widening>* chosen = &choices.front();
  std::optional<Outcome> best;
  for (const std::vector<Widening>& choice : choices) {
    const Model model = with_widenings(rewriter.model(), choice);
    // A budget is a promise, so there a prediction will not do.
    const Outcome outcome =
        goal.budget ? SplitSearch(model, goal).choose().outcome : SplitSearch(model, goal).proposals().front().outcome;
    if (best && !goal.prefers(outcome, *best)) continue;
    best = outcome;
    chosen = &choice;
  }

  for (const Widening& widening : *chosen) {
    if (!rewriter.require_private(widening.pad->output(), *widening.layer)) continue;
    rewriter.rewrite(*widening.layer, {}, [&](Edit& edit) { edit.update(widened(edit, widening)); });
  }
  for (const Widening& widening : choices.back()) {
    if (rewriter.graph().has(widening.pad->id)) {
      rewriter.decline(*widening.layer, "a larger kernel would cost more MACs than the memory is worth");
    }
  }
}

const Registration kWidenKernels({"widen-kernels", "Fold a PAD into a convolution by adding zeros to its kernel",
                                  widen_kernels});

}  // namespace
}  // namespace passlens::passes
