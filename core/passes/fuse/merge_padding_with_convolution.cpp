//   PAD -> CONV_2D, VALID   =>   CONV_2D, SAME or explicit

#include "passes/each_operator.h"
#include "passes/fuse/padded_window.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  merge_padding_into_layer(rewriter, op, Convolution::Form::Plain);
}

const Registration kPass({"merge-padding-with-convolution", "Make zero padding an option of a convolution",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
