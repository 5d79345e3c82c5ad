//   TABLE(x, table)   =>   LOOK_UP(x, table), through the activation table of the NPU

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::TosaTable) return;
  if (!rewriter.require(rewriter.graph()[op.input(1)].is_constant(), op, "its table is computed at run time")) return;
  rewriter.rewrite(op, kLowering, [&](Edit& edit) { edit.replace(op, {.kind = Kind::LookUp, .inputs = op.inputs}); });
}

const Registration kPass({"convert-table-to-lookup", "Turn a TOSA TABLE into the NPU's table look-up",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
