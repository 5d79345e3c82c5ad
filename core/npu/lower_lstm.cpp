// An LSTM is unrolled over its sequence: eight fully connected layers and some elementwise work for each step.
#include <array>

#include "npu/lowering.h"
#include "npu/operands.h"
#include "npu/weights.h"

namespace passlens::npu {
namespace {

constexpr std::size_t kInputWeights = 1;
constexpr std::size_t kRecurrentWeights = 5;
constexpr std::size_t kOutputState = 18;
constexpr std::size_t kCellState = 19;
enum Gate : std::uint8_t { InputGate, ForgetGate, CellGate, OutputGate };

Operand squash(Lowering& lowering, const Operand& input) {
  Job& job = lowering.add(Engine::Table, {input}, lowering.temporary_like(input));
  if (lowering.on_u85()) give_table(job);
  return job.output;
}

Operand add_gate(Lowering& lowering, const Operator& op, Gate gate, const Operand& input, const Operand& state) {
  std::array<Operand, 2> halves{input, state};
  const std::array weights{op.input(kInputWeights + gate), op.input(kRecurrentWeights + gate)};
  for (std::size_t index = 0; index < halves.size(); ++index) {
    Job& job = lowering.add(Engine::Convolution, {halves.at(index)}, lowering.temporary(state.part, 16));
    job.weights = {statistics_of(lowering.graph[weights.at(index)]), 1, true};
    halves.at(index) = job.output;
  }
  const Operand squashed = squash(lowering, lowering.compute(Engine::Add, {halves[0], halves[1]}, state.part, 16));
  return gate == CellGate ? squashed : lowering.compute(Engine::Clamp, {squashed}, state.part, 16);
}

}  // namespace

void lower_lstm(Lowering& lowering, const Operator& op) {
  const Operand sequence = lowering.whole(op.input());
  const Operand output = lowering.whole(op.output());
  const bool time_major = op.attributes.flag("time_major");
  const Box row{1, time_major ? output.part.w : 1, output.part.c};
  const Box whole_state{1, time_major ? output.part.w : output.part.h, row.c};
  const auto state = [&](std::size_t index, int bits) {
    return slice_of(
        lowering.state(op.input(index) == TensorId::None ? op.output() : op.input(index), whole_state, bits), row);
  };

  const JobId first = lowering.job_count();
  const Operand input = slice_of(sequence, row.with_depth(sequence.part.c));
  const Operand hidden = state(kOutputState, sequence.bits);
  const auto gate = [&](Gate which) { return add_gate(lowering, op, which, input, hidden); };
  const Operand kept = lowering.compute(Engine::Multiply, {state(kCellState, 16), gate(ForgetGate)}, row, 16);
  const Operand added = lowering.compute(Engine::Multiply, {gate(CellGate), gate(InputGate)}, row, 16);
  Operand cell = lowering.add(Engine::Add, {kept, added}, state(kCellState, 16)).output;
  if (op.attributes.real("cell_clip") != 0) cell = lowering.add(Engine::Clamp, {cell}, state(kCellState, 16)).output;
  const std::vector factors{squash(lowering, cell), gate(OutputGate)};
  const Operand next = lowering.add(Engine::Multiply, factors, state(kOutputState, sequence.bits)).output;
  lowering.add(Engine::Copy, {next}, slice_of(output, row));
  lowering.repeat_from(first, divide_up(output.part.area(), row.w));
}

}  // namespace passlens::npu
