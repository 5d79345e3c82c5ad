// Operators that join tensors, or part them.
#include "base/error.h"
#include "ir/shapes/rules.h"

namespace passlens::shapes {
namespace {

Shapes concatenate(const Operands& in) {
  const int axis = in.shape().resolve(in.options().integer("axis"));
  Shape rest = without_axis(in.shape(), axis);
  Size total{0};
  for (std::size_t index = 0; index < in.count(); ++index) {
    const Shape& part = in.shape(index, rest.rank() + 1);
    rest = matched(rest, without_axis(part, axis));
    total = {total.value + part[axis], total.dynamic || part.is_dynamic(axis)};
  }
  return {with_new_axis(rest, axis, total)};
}

Shapes pack(const Operands& in) {
  Shape each = in.shape();
  for (std::size_t index = 1; index < in.count(); ++index) each = matched(each, in.shape(index));
  return {with_new_axis(each, in.options().integer("axis"), {static_cast<std::int64_t>(in.count())})};
}

Size part_count(const Operands& in) {
  if (in.op().outputs.empty()) fail("there are no outputs");
  return {std::ssize(in.op().outputs)};
}

Shapes unpack(const Operands& in) {
  const int axis = in.options().integer("axis");
  const Size parts = matched(size_of(in.shape(), axis), part_count(in), "the axis and the number of outputs");
  return Shapes(parts.value, without_axis(in.shape(), axis));
}

Shapes split_evenly(const Operands& in) {
  const Shape& shape = in.shape(1);
  const auto parts = static_cast<int>(part_count(in).value);
  const int axis = in.integer(0);
  if (!shape.is_dynamic(axis) && shape[axis] % parts != 0) fail("{} does not split into {} parts", shape[axis], parts);
  Sizes sizes = sizes_of(shape);
  sizes[shape.resolve(axis)].value /= parts;
  return Shapes(parts, shape_of(sizes));
}

Shapes split(const Operands& in) {
  const Shape& shape = in.shape();
  const int axis = shape.resolve(in.integer(2));
  const Ints lengths = in.ints(1, part_count(in).value);
  Size rest = size_of(shape, axis);
  int open = 0;
  for (const int length : lengths) {
    open += length == -1 ? 1 : 0;
    rest.value -= length == -1 ? 0 : length;
  }
  if (open > 1 || (open == 0 && !rest.dynamic && rest.value != 0)) fail("the parts do not add up to {}", shape[axis]);
  Shapes parts;
  Sizes sizes = sizes_of(shape);
  for (const int length : lengths) {
    sizes[axis] = length == -1 ? rest : Size{length};
    parts.push_back(shape_of(sizes));
  }
  return parts;
}

const Rules kRules{
    {Kind::Concatenation, concatenate}, {Kind::TosaConcat, concatenate}, {Kind::Pack, pack}, {Kind::Unpack, unpack},
    {Kind::Split, split_evenly},        {Kind::SplitV, split},
};

}  // namespace
}  // namespace passlens::shapes
