#include "passes/micro/draft.h"

#include <memory>
#include <vector>

namespace passlens::passes {

void Draft::remove(const Operator& op) {
  orphans_.insert(orphans_.end(), op.inputs.begin(), op.inputs.end());
  orphans_.insert(orphans_.end(), op.outputs.begin(), op.outputs.end());
  before_ = graph_.next(op.id);
  graph_.erase(op.id);
}

void Draft::apply(const Split& split, IndexConstants& constants) {
  const std::vector<Region::Stage>& stages = split.region->stages();
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) remove(*stage->op);
  emit_parts(*this, split, constants);
}

Model Draft::finish() {
  for (const TensorId id : orphans_) {
    if (graph_.has(id) && graph_.uses(id).empty() && graph_.producer(id) == nullptr && !graph_.is_output(id) &&
        !graph_.is_input(id)) {
      graph_.erase(id);
    }
  }
  model_.graphs.front() = std::make_shared<const Graph>(std::move(graph_));
  model_.memory_plan.reset();
  return std::move(model_);
}

}  // namespace passlens::passes
