// Operators that work element by element.
#include <algorithm>

#include "ir/values.h"
#include "npu/lowering.h"

namespace passlens::npu {
namespace {

bool changes_scale(const Lowering& lowering, const Operator& op) {
  return !same_encoding(lowering.graph[op.input()], lowering.graph[op.output()]);
}

/// max(x, x * slope) where the slope allows, else relu(x) + min(x, 0) * slope.
void add_leaky(Lowering& lowering, const Operator& op, const Operand& slope, bool at_most_one) {
  const Operand input = lowering.whole(op.input());
  const Operand output = lowering.whole(op.output());
  const auto step = [&](Engine engine, std::vector<Operand> operands) {
    return lowering.compute(engine, std::move(operands), output.part, output.bits);
  };
  if (at_most_one) {
    const Operand scaled = step(Engine::Multiply, {input, slope});
    const Operand same =
        changes_scale(lowering, op) ? step(Engine::Multiply, {input, lowering.scalar(input.bits)}) : input;
    lowering.add(Engine::Elementwise, {scaled, same}, output);
    return;
  }
  const Operand negative =
      step(Engine::Multiply, {step(Engine::Elementwise, {input, lowering.scalar(input.bits)}), slope});
  lowering.add(Engine::Add, {negative, step(Engine::Clamp, {input})}, output);
}

void lower_leaky(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  auto slope = static_cast<float>(op.attributes.real("alpha"));
  if (op.kind == Kind::Prelu) {
    const Tensor& slopes = lowering.graph[op.input(1)];
    const std::vector<float> values = slopes.is_constant() ? real_values(slopes) : std::vector<float>{};
    const auto [least, most] = std::minmax_element(values.begin(), values.end());
    if (values.empty() || *least != *most)
      return add_leaky(lowering, op, lowering.whole(slopes.id), !values.empty() && *most <= 1);
    slope = *least;
  }
  const bool is_native = slope > 0 && op.kind != Kind::Prelu && (lowering.on_u85() || !changes_scale(lowering, op));
  if (slope == 0)
    lowering.add(Engine::Clamp, {input}, lowering.whole(op.output())).rescales = changes_scale(lowering, op);
  else if (input.bits == 8)
    give_table(lowering.add(Engine::Table, {input}, lowering.whole(op.output())));
  else if (is_native)
    lowering.add(Engine::Elementwise, {input}, lowering.whole(op.output()));
  else
    add_leaky(lowering, op, lowering.scalar(input.bits), slope > 0 && slope <= 1);
}

/// Both operands are widened and scaled; then their difference is squared and scaled back.
void lower_squared_difference(Lowering& lowering, const Operator& op) {
  std::vector<Operand> scaled;
  for (const Operand& input : lowering.operands(op)) {
    const Operand wide = lowering.compute(Engine::Copy, {input}, input.part, 32);
    scaled.push_back(lowering.compute(Engine::Multiply, {wide, lowering.scalar(32)}, input.part, 32));
  }
  const Operand output = lowering.whole(op.output());
  const Operand difference = lowering.compute(Engine::Add, scaled, output.part, 32);
  const Operand square = lowering.compute(Engine::Multiply, {difference, difference}, output.part, 32);
  lowering.add(Engine::Multiply, {square, lowering.scalar(32)}, output);
}

/// Each branch is masked by the condition, and the two are merged.
void lower_select(Lowering& lowering, const Operator& op) {
  const Operand output = lowering.whole(op.output());
  const Operand condition = lowering.whole(op.input());
  std::vector<Operand> branches;
  for (const std::size_t index : {1U, 2U})
    branches.push_back(
        lowering.compute(Engine::Elementwise, {lowering.whole(op.input(index)), condition}, output.part, output.bits));
  lowering.add(Engine::Elementwise, branches, output);
}

void lower_rescale(Lowering& lowering, const Operator& op) {
  const Operand input = lowering.whole(op.input());
  Job& job = lowering.add(Engine::Copy, {input}, lowering.whole(op.output()));
  job.rescales = true;
  job.is_tosa_rescale = true;
}

Engine engine_of(Kind kind) {
  switch (kind) {
    case Kind::Add:
    case Kind::Sub:
    case Kind::Neg:
    case Kind::Cast:
    case Kind::TosaAdd:
    case Kind::TosaSub:
    case Kind::TosaNegate:
    case Kind::TosaCast:
    case Kind::NpuAdd:
    case Kind::NpuSub: return Engine::Add;
    case Kind::Mul:
    case Kind::TosaMul:
    case Kind::NpuMul: return Engine::Multiply;
    case Kind::Div:
    case Kind::TosaIntDiv: return Engine::Divide;
    case Kind::Relu:
    case Kind::Relu0To1:
    case Kind::Relu6:
    case Kind::ReluN1To1:
    case Kind::TosaClamp: return Engine::Clamp;
    case Kind::Elu:
    case Kind::Exp:
    case Kind::Gelu:
    case Kind::HardSwish:
    case Kind::Log:
    case Kind::Logistic:
    case Kind::Rsqrt:
    case Kind::Tanh:
    case Kind::TosaTable:
    case Kind::LookUp: return Engine::Table;
    default:
      return has_trait(kind, kUnary | kBroadcasts) && kind != Kind::Quantize ? Engine::Elementwise : Engine::Copy;
  }
}

void lower_simple(Lowering& lowering, const Operator& op) {
  std::vector<Operand> inputs = lowering.operands(op);
  if (inputs.empty() || op.outputs.empty()) return;
  // A lowered elementwise operator may look its result up in a table, its third operand.
  const bool has_table = family_of(op.kind) == Family::Lowered && op.input(2) != TensorId::None;
  const Operand output = has_table ? lowering.temporary(lowering.whole(op.output()).part, std::min(inputs[0].bits, 16))
                                   : lowering.result(op);
  if (!lowering.on_u85() && inputs.size() == 2 && inputs[0].part != output.part && inputs[1].part != output.part) {
    // These NPUs broadcast one operand only, so the other is first added to zeros.
    inputs[0] = lowering.compute(Engine::Add, {lowering.constant(output.part, inputs[0].bits), inputs[0]}, output.part,
                                 inputs[0].bits);
  }
  Job& job = lowering.add(engine_of(op.kind), std::move(inputs), output);
  job.rescales = job.engine == Engine::Copy || (job.engine == Engine::Clamp && changes_scale(lowering, op));
  // The older NPUs have 16-bit sigmoid and tanh built in.
  const bool is_built_in =
      !lowering.on_u85() && output.bits == 16 && (op.kind == Kind::Logistic || op.kind == Kind::Tanh);
  if (job.engine == Engine::Table && !is_built_in) give_table(job);
  if (has_table) give_table(lowering.add(Engine::Table, {output}, lowering.whole(op.output())));
  lowering.finish(op, output);
}

}  // namespace

void lower_arithmetic(Lowering& lowering, const Operator& op) {
  switch (op.kind) {
    case Kind::LeakyRelu:
    case Kind::Prelu: return lower_leaky(lowering, op);
    case Kind::SquaredDifference: return lower_squared_difference(lowering, op);
    case Kind::Select:
    case Kind::SelectV2:
    case Kind::TosaSelect: return lower_select(lowering, op);
    case Kind::TosaRescale: return lower_rescale(lowering, op);
    default: return lower_simple(lowering, op);
  }
}

}  // namespace passlens::npu
