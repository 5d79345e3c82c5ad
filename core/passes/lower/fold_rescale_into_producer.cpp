//   CONV2D -> RESCALE   =>   CONV2D+RESCALE, scaled in the output stage of the NPU

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

bool has_scaling_stage(const Operator& op) {
  const NpuBlock block = info_of(op.kind).block;
  return block != NpuBlock::None && !has_trait(op.kind, kUnary | kMovesData);
}

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind != Kind::TosaRescale || !runs_on_npu(rewriter, op)) return;
  const Operator* producer = rewriter.graph().producer(op.input());
  if (rewriter.require(producer && has_scaling_stage(*producer), op,
                       "no operator before it has a free scaling stage")) {
    fuse_into_producer(rewriter, op);
  }
}

const Registration kPass({"fold-rescale-into-producer",
                          "Fold a TOSA RESCALE into the output stage of the operator before it", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
