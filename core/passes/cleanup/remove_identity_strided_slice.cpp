//   x -> STRIDED_SLICE [:, :, :]   =>   x

#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

bool reverses(const Slice& slice) {
  for (std::size_t axis = 0; axis < slice.stride.size(); ++axis) {
    if (slice.stride[axis] < 0 && slice.size[axis] > 1) return true;
  }
  return false;
}

void visit(Rewriter& rewriter, const Operator& op) {
  const auto slice = as_slice(rewriter.graph(), &op);
  if (!slice || slice->size != rewriter.graph()[slice->input].shape.sizes()) return;
  if (rewriter.require(!reverses(*slice), op, "it reverses an axis")) bypass(rewriter, op, slice->input);
}

const Registration kPass({"remove-identity-strided-slice", "Remove a slice that takes every element in order",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
