//   DEPTHWISE_CONV_2D   =>   the same, noted "NPU block: depthwise"

#include <string>
#include "ir/fused.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  if (const npu::Placement placement = placement_of(rewriter, op); !placement.on_npu()) {
    rewriter.decline(op, "the NPU does not run it: " + placement.reason());
    return;
  }
  annotate(rewriter, op, {{"NPU block", std::string(name_of(info_of(leading_kind(op)).block))}});
}

const Registration kPass({"mark-npu-block-type", "Note which part of the NPU runs each operator", each_operator<visit>,
                          Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
