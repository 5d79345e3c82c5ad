// Lowered kinds whose traits do not give their shape.
#include <algorithm>

#include "base/error.h"
#include "ir/fused.h"
#include "ir/shapes/rules.h"

namespace passlens::shapes {
namespace {

/// A third operand is a table, which does not broadcast.
Shapes broadcast_two(const Operands& in) {
  return {broadcast(in.shape(0), in.shape(1))};
}

Shapes reduce_depth(const Operands& in) {
  return {in.shape().with(-1, 1)};
}

Shapes add_mul_add(const Operands& in) {
  return Shapes(std::max<std::size_t>(in.op().outputs.size(), 1), broadcast_all(in).front());
}

Shapes copy(const Operands& in) {
  const Shape result(in.options().integers("new_shape"));
  if (!in.options().find("offset")) {
    in.expect_elements(0, result.elements());
    return {result};
  }
  const Ints offset = in.options().integers("offset");
  const Shape& part = in.shape(0, result.rank());
  for (int axis = 0; axis < result.rank(); ++axis) {
    const int start = offset.at(static_cast<std::size_t>(axis));
    if (start < 0 || part[axis] > result[axis] - start) fail("{} does not fit in {} there", part.text(), result.text());
  }
  return {in.find(1) ? matched(in.shape(1), result) : result};
}

Shapes upscaled_convolution(const Operands& in) {
  const Shape& weights = in.shape(1, 4);
  const Ints upscale = in.options().integers("upscale");
  const Ints padding = in.options().integers("explicit_padding");
  Shape result = in.shape(0, 4).with(3, weights[0]);
  for (const int axis : {0, 1}) {
    const auto index = static_cast<std::size_t>(axis);
    const int padded =
        (result[axis + 1] - 1) * upscale.at(index) + 1 + padding.at(2 * index) + padding.at(2 * index + 1);
    result = result.with(axis + 1, padded - weights[axis + 1] + 1);
  }
  return {result};
}

Shapes fused(const Operands& in) {
  const Model* body = body_of(in.op());
  if (!body) fail("it has no body");
  const Graph& graph = body->main();
  for (std::size_t index = 0; index < graph.inputs.size(); ++index) {
    matched(in.shape(index), graph[graph.inputs[index]].shape);
  }
  Shapes shapes;
  for (const TensorId id : graph.outputs()) shapes.push_back(graph[id].shape);
  return shapes;
}

const Rules kRules{
    {Kind::NpuAdd, broadcast_two},
    {Kind::NpuSub, broadcast_two},
    {Kind::NpuReduceSum, reduce_depth},
    {Kind::NpuReduceMax, reduce_depth},
    {Kind::AddMulAdd, add_mul_add},
    {Kind::Copy, copy},
    {Kind::UpscaledConv, upscaled_convolution},
    {Kind::Fused, fused},
};

}  // namespace
}  // namespace passlens::shapes
