// The passes that write OfflineMemoryAllocation. No plan is kept unless the independent check accepts it.

#include <optional>
#include <string>
#include <utility>

#include "memory/lifetimes.h"
#include "memory/micro_estimate.h"
#include "memory/plan_check.h"
#include "memory/planner.h"
#include "passes/micro/carried_plan.h"
#include "passes/micro/goal.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

using memory::Aliasing;
using Plan = std::optional<MemoryPlan>;

/// The smallest arena that works, and then the head, which still counts where start-up needs more than running does.
using Size = std::pair<std::int64_t, std::int64_t>;

Size size_of(const Model& model) {
  const memory::ArenaSize arena = memory::micro_arena(model);
  return {arena.needed(), arena.head};
}

/// Nothing if the plan is unsafe.
std::optional<Size> size_under(Model model, Plan plan) {
  model.memory_plan = std::move(plan);
  if (memory::find_plan_fault(model)) return {};
  return size_of(model);
}

/// Keeps the smallest of the safe plans that it is offered; of equals, the first.
class BestPlan {
 public:
  explicit BestPlan(const Model& model) : model_(model) {}

  void offer(const Plan& plan) {
    const std::optional<Size> arena = size_under(model_, plan);
    if (!arena || (arena_ && *arena >= *arena_)) return;
    arena_ = arena;
    plan_ = plan;
  }
  void offer_new(Aliasing aliasing, const Progress& progress) {
    if (const Plan plan = memory::plan_memory(model_, aliasing, memory::kThoroughRounds, progress)) offer(plan);
  }

  bool needs_at_most(Size size) const { return arena_ && arena_->first <= size.first && arena_->second <= size.second; }
  const Plan& plan() const { return plan_; }

 private:
  const Model& model_;
  Plan plan_;
  std::optional<Size> arena_;
};

void store(Rewriter& rewriter, const Plan& plan) {
  if (plan == rewriter.model().memory_plan) return;
  const std::optional<std::string> fault = memory::find_plan_fault(rewriter.model());
  rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
    edit.proved_by_structure();
    edit.model().memory_plan = plan;
    if (fault) edit.tell_user(fmt::format("The file's memory plan was unsafe and is gone: {}.", *fault));
  });
}

void plan(Rewriter& rewriter, Aliasing aliasing) {
  if (!is_on_main_tflite_graph(rewriter)) return;
  const Model& model = rewriter.model();
  BestPlan best(model);
  if (model.memory_plan) best.offer(model.memory_plan);
  // A file with a plan keeps its weights inside the FlatBuffer, which is the only place where the runtime looks.
  best.offer(memory::hides_weights(model) ? Plan(memory::open_plan(model)) : Plan());
  best.offer(carried_over(rewriter));
  if (const auto objection = memory::planning_objection(model)) {
    rewriter.decline(*rewriter.graph().operators().front(), *objection);
  } else {
    best.offer_new(aliasing, rewriter.context().progress);
  }
  store(rewriter, best.plan());
}

/// It aliases no more than it must to match the file's own plan.
void restore_memory_plan(Rewriter& rewriter) {
  const Model& model = rewriter.model();
  if (!rewriter.original().memory_plan || rewriter.subgraph() != 0) return;
  if (model.memory_plan && !memory::find_plan_fault(model)) return;
  const Size before = size_of(rewriter.original());
  BestPlan best(model);
  best.offer(carried_over(rewriter));
  for (const Aliasing aliasing : {Aliasing::None, Aliasing::InPlace, Aliasing::Rows}) {
    if (!best.needs_at_most(before)) best.offer_new(aliasing, rewriter.context().progress);
  }
  if (!best.needs_at_most(before)) best.offer(memory::open_plan(model));
  store(rewriter, best.plan());
}

const Registration kPlanMemory({"plan-memory",
                                "Give every activation its place in the arena, working in place where that is safe",
                                [](Rewriter& rewriter) { plan(rewriter, Aliasing::InPlace); }});
const Registration kAliasRows({"alias-rows",
                               "Plan row slices inside their source and row pieces inside their concatenation",
                               [](Rewriter& rewriter) { plan(rewriter, Aliasing::Rows); }});
const Registration kRestoreMemoryPlan({"restore-memory-plan",
                                       "Give a file that came with a memory plan a safe one that is no larger",
                                       restore_memory_plan});

}  // namespace
}  // namespace passlens::passes
