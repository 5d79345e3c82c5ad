#include "passes/micro/carried_plan.h"

#include "memory/lifetimes.h"
#include "memory/plan_check.h"
#include "memory/planner.h"

namespace passlens::passes {

std::optional<MemoryPlan> carried_over(const Rewriter& rewriter) {
  if (!rewriter.original().memory_plan) return {};
  MemoryPlan plan = memory::open_plan(rewriter.model());
  for (int index = 0; index < rewriter.model().graph_count(); ++index) {
    for (const Tensor* tensor : rewriter.model().graph(index).tensors()) {
      const std::int64_t offset = memory::planned_offset(rewriter.original(), index, tensor->id);
      if (!tensor->is_constant()) plan.offsets[index][slot(tensor->id)] = static_cast<int>(offset);
    }
  }
  return plan;
}

}  // namespace passlens::passes
