// Runs branches in the order that keeps the fewest bytes live. The order is kept only if the arena really shrinks.

#include <memory>
#include <utility>

#include "passes/micro/schedule.h"
#include "passes/micro/split_search.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// Calls move(op, before) for each operator that is not yet where the order wants it.
template <typename Move>
void bring_into_order(const Graph& graph, const OperatorIds& order, Move move) {
  OperatorId next = graph.operators().front()->id;
  for (const OperatorId id : order) {
    if (id == next) {
      next = graph.next(next);
    } else {
      move(id, next);
    }
  }
}

void reorder_operators(Rewriter& rewriter) {
  if (!is_on_main_tflite_graph(rewriter)) return;
  const OperatorIds order = leanest_order(rewriter.graph(), rewriter.context().progress);
  Graph graph = rewriter.graph();
  const Operator* first_moved = nullptr;
  bring_into_order(graph, order, [&](OperatorId id, OperatorId before) {
    if (first_moved == nullptr) first_moved = &rewriter.graph()[id];
    graph.move(id, before);
  });
  if (first_moved == nullptr) return;

  Model reordered = rewriter.model();
  reordered.graphs.front() = std::make_shared<const Graph>(std::move(graph));
  reordered.memory_plan.reset();
  // Another order can break up a region, so the splits that would follow are part of the comparison.
  const Goal goal = goal_of(rewriter);
  const auto outcome_of = [&](const Model& model) { return SplitSearch(model, goal).choose().outcome; };
  if (!rewriter.require(goal.prefers(outcome_of(reordered), outcome_of(rewriter.model())), *first_moved,
                        "running it earlier would lower live memory, but not the arena in the end")) {
    return;
  }
  rewriter.rewrite(*first_moved, {}, [&](Edit& edit) {
    edit.proved_by_structure();
    bring_into_order(edit.graph(), order, [&](OperatorId id, OperatorId before) { edit.move_before(id, before); });
  });
}

const Registration kReorderOperators({"reorder-operators", "Run branches in the order that needs the least memory",
                                      reorder_operators});

}  // namespace
}  // namespace passlens::passes
