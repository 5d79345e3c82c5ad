//   PAD -> AVERAGE_POOL_2D   =>   AVERAGE_POOL_2D that counts its padding

#include "passes/each_operator.h"
#include "passes/fuse/padded_window.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const auto pool = as_pool(rewriter.graph(), &op);
  if (pool && pool->form == Pool::Form::Average) merge_padding_into_average(rewriter, op, *pool);
}

const Registration kPass({"fold-pad-into-average-pool", "Fold zero padding into an average pool that counts it",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
