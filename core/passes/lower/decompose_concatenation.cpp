//   CONCAT(a, b)   =>   COPY a to offset 0 -> COPY b to the offset after it
//
// Each COPY takes the result so far as its second operand; on the NPU they all write into one buffer.

#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto joined = op.kind == Kind::TosaConcat ? as_concatenation(graph, &op) : std::nullopt;
  if (!joined) return;
  const Shape& shape = graph[joined->output].shape;
  if (!rewriter.require(shape.is_static(), op, "its offsets are known only at run time")) return;
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    edit.remove(op);
    Ints offset(static_cast<std::size_t>(shape.rank()));
    TensorId so_far = TensorId::None;
    for (const TensorId& part : joined->inputs) {
      Operator copy{
          .kind = Kind::Copy, .inputs = {part}, .attributes = {{"new_shape", shape.sizes()}, {"offset", offset}}};
      if (so_far != TensorId::None) copy.inputs.push_back(so_far);
      if (&part == &joined->inputs.back()) copy.outputs = {joined->output};
      so_far = edit.emit(std::move(copy), joined->output);
      offset[static_cast<std::size_t>(joined->axis)] += graph[part].shape[joined->axis];
    }
  });
}

const Registration kPass({"decompose-concatenation", "Turn a TOSA CONCAT into one copy for each operand, at its offset",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
