//   x [1,2,3,4] -> FULLY_CONNECTED [5,24]   =>   x -> RESHAPE [1,24] -> FULLY_CONNECTED

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  auto layer = as_convolution(rewriter.graph(), &op);
  if (!layer || layer->form != Convolution::Form::Dense) return;
  const Shape& input = rewriter.graph()[layer->input].shape;
  const int width = layer->input_channels;
  if (width == 0 || (input.rank() == 2 && input[1] == width)) return;
  const Shape& output = rewriter.graph()[layer->output].shape;
  if (!rewriter.require(!layer->keeps_dimensions && output.rank() == 2, op,
                        "flattening its input would change the rank of its result") ||
      !rewriter.require(input.elements() == std::int64_t{output[0]} * width, op, "its input is not whole rows")) {
    return;
  }
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    Operator flat = op;
    flat.inputs[0] = edit.emit(ReshapeTo{layer->input, Shape{1, width}.with(0, output[0], !input.is_static())});
    edit.update(std::move(flat));
  });
}

const Registration kPass({"fixup-fully-connected-input",
                          "Flatten the input of a fully connected layer to rows as wide as its weights",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
