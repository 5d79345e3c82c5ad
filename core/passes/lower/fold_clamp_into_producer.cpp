//   CONV2D+RESCALE -> CLAMP   =>   CONV2D+RESCALE+CLAMP

#include "ir/fused.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::TosaClamp || !runs_on_npu(rewriter, op)) return;
  const Operator* producer = rewriter.graph().producer(op.input());
  const Kind kind = producer ? leading_kind(*producer) : Kind::Unknown;
  const bool can_clamp = info_of(kind).block != NpuBlock::None && kind != Kind::LookUp && kind != Kind::TosaTable &&
                         !has_trait(kind, kMovesData);
  if (rewriter.require(can_clamp, op, "no operator before it has an activation stage that is free")) {
    fuse_into_producer(rewriter, op);
  }
}

const Registration kPass({"fold-clamp-into-producer",
                          "Fold a TOSA CLAMP into the output stage of the operator before it", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
