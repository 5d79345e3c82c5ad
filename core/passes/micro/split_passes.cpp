// split-channels and split-rows share one search, since the best regions for each depend on the other's.
// The first takes the channel groups of the best scheme; the second searches again and takes its strips.

#include <memory>

#include "memory/lifetimes.h"
#include "passes/micro/split_search.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void explain_idleness(Rewriter& rewriter, const Goal& goal, const Scheme& scheme) {
  const Graph& graph = rewriter.graph();
  const Operator& peak = *graph.operators()[memory::LiveMemory(rewriter.model()).peak_position()];
  if (goal.fits(scheme.outcome)) return;
  const bool is_dynamic = peak.output() != TensorId::None && !graph[peak.output()].shape.is_static();
  rewriter.decline(peak, is_dynamic ? "its shape is not fixed"
                                    : "it holds the peak, and no split around it saves more memory than it costs");
}

void split(Rewriter& rewriter, bool channels) {
  if (!is_on_main_tflite_graph(rewriter)) return;
  Goal goal = goal_of(rewriter);
  goal.splits_channels = channels;
  goal.splits_rows = goal.splits_rows || !channels;
  // The search refers to a graph that the rewrites below leave alone.
  Model model = rewriter.model();
  model.graphs.front() = std::make_shared<const Graph>(rewriter.graph());
  const Scheme scheme = SplitSearch(model, goal).choose();
  if (scheme.options.empty()) explain_idleness(rewriter, goal, scheme);

  IndexConstants constants;
  for (const SplitOption& option : scheme.options) {
    if (option.split.region->cuts_channels() != channels) continue;
    rewriter.rewrite(*option.split.region->stages().back().op, {},
                     [&](Edit& edit) { apply_split(edit, option.split, constants); });
  }
}

const Registration kSplitChannels({"split-channels", "Compute wide layers a group of channels at a time",
                                   [](Rewriter& rewriter) { split(rewriter, true); }});
const Registration kSplitRows({"split-rows", "Compute the layers that hold the peak a strip of rows at a time",
                               [](Rewriter& rewriter) { split(rewriter, false); }});

}  // namespace
}  // namespace passlens::passes
