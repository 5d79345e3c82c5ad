//   CONV_2D -> RESHAPE     =>   CONV_2D+RESHAPE, which writes the reshaped tensor through a view
//   shared x -> RESHAPE    =>   COPY

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const auto reshape = as_reshape(rewriter.graph(), &op);
  if (!reshape || !runs_on_npu(rewriter, op)) return;
  const Shape& shape = rewriter.graph()[reshape->output].shape;
  if (!rewriter.require(reshape->is_fixed && shape.is_static(), op, "its shape is known only at run time")) return;
  if (fuse_into_producer(rewriter, op)) return;
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    edit.replace(op, {.kind = Kind::Copy, .inputs = {reshape->input}, .attributes = {{"new_shape", shape.sizes()}}});
  });
}

const Registration kPass({"bypass-memory-only-operators",
                          "Let NPU operators write through reshapes, and copy where they cannot", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
