//   PAD(x) along two axes   =>   CONCAT(border, CONCAT(border, x, border), border)

#include <vector>
#include "base/limits.h"
#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

TensorId add_border(Edit& edit, const Tensor& like, const Shape& shape, double fill) {
  const auto count = static_cast<std::size_t>(shape.elements());
  Tensor border = is_float(like.type)
                      ? make_constant(like.type, shape, std::vector(count, static_cast<float>(fill)))
                      : make_constant(like.type, shape, std::vector(count, static_cast<std::int64_t>(fill)));
  border.name = like.name + "/border";
  return edit.add(std::move(border));
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto padding = op.kind == Kind::TosaPad ? as_padding(graph, &op) : std::nullopt;
  if (!padding) return;
  const Tensor& result = graph[padding->output];
  if (!rewriter.require(result.shape.is_static() && result.bytes() <= limits::kCheckBytes, op,
                        "its size is dynamic or too large")) {
    return;
  }
  rewriter.rewrite(op, kLowering, [&](Edit& edit) {
    TensorId value = padding->input;
    for (int axis = result.shape.rank() - 1; axis >= 0; --axis) {
      const auto [before, after] = padding->margins[static_cast<std::size_t>(axis)];
      const Shape& shape = graph[value].shape;
      TensorIds parts;
      if (before > 0) parts.push_back(add_border(edit, result, shape.with(axis, before), padding->fill));
      parts.push_back(value);
      if (after > 0) parts.push_back(add_border(edit, result, shape.with(axis, after), padding->fill));
      if (parts.size() > 1) value = edit.emit(Concatenation{.inputs = parts, .axis = axis}, result.id);
    }
    edit.remove(op);
    edit.forward(result.id, value);
  });
}

const Registration kPass({"decompose-padding",
                          "Turn a TOSA PAD into concatenations with constant borders, one for each axis",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
