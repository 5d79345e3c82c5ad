// Lowered kinds whose traits do not give their shape.
#include <algorithm>

#include "ir/shapes/rules.h"

namespace passlens::shapes {
namespace {

Shapes reduce_depth(const Operands& in) {
  return {in.shape().with(-1, 1)};
}

Shapes add_mul_add(const Operands& in) {
  return Shapes(std::max<std::size_t>(in.op().outputs.size(), 1), broadcast_all(in).front());
}

const Rules kRules{
    {Kind::NpuReduceSum, reduce_depth},
    {Kind::NpuReduceMax, reduce_depth},
    {Kind::AddMulAdd, add_mul_add},
    {Kind::Copy, unchanged},
};

}  // namespace
}  // namespace passlens::shapes
