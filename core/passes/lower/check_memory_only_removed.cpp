// An assertion: it changes nothing, and lists each reshape that is still on the NPU.

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (has_trait(op.kind, kMemoryOnly) && runs_on_npu(rewriter, op)) {
    rewriter.decline(op, "error: it only changes a shape, and bypass-memory-only-operators has not removed it");
  }
}

const Registration kPass({"check-memory-only-removed",
                          "Report reshapes that are still on the NPU, which has no operation for them",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
