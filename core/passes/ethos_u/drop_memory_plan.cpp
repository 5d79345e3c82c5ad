// Vela copies an OfflineMemoryAllocation that it finds, and then leaves out its own, which the compiled model needs.

#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void drop_memory_plan(Rewriter& rewriter) {
  if (!rewriter.model().memory_plan) return;
  rewriter.rewrite(nullptr, {}, [](Edit& edit) {
    edit.model().memory_plan.reset();
    edit.proved_by_structure();
  });
}

const Registration kPass({"drop-memory-plan",
                          "Remove a TFLite Micro memory plan, which Vela would keep in place of its own",
                          drop_memory_plan});

}  // namespace
}  // namespace passlens::passes
