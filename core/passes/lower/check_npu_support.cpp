// An assertion: it changes nothing, and lists each operator that has neither the NPU nor a CPU fallback.

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (const npu::Placement placement = placement_of(rewriter, op); placement.unit == npu::Unit::Unsupported) {
    rewriter.decline(op, "error: Vela has no CPU fallback for TOSA, and will stop here: " + placement.reason());
  }
}

const Registration kPass({"check-npu-support",
                          "Report TOSA operators that the NPU cannot run, which stop the compilation",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
