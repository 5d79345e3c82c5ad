#include "npu/lowering.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/views/layers.h"
#include "npu/operands.h"

namespace passlens::npu {
namespace {

/// Booleans and packed types take a byte, and a 48-bit sum takes eight.
int stored_bits(DataType type) {
  return type == DataType::Int48 ? 64 : std::max(bits_of(type), 8);
}

}  // namespace

Box box_of(const Ints& sizes) {
  if (sizes.empty()) return {};
  const std::span all(sizes);
  const std::size_t rank = sizes.size();
  return {rank > 2 ? product(all.first(rank - 2)) : 1, rank > 1 ? std::max(sizes[rank - 2], 1) : 1,
          std::max(sizes.back(), 1)};
}

Box box_around(const Ints& sizes, std::size_t axis) {
  if (axis >= sizes.size()) return {product(sizes), 1, 1};
  const std::span all(sizes);
  return {product(all.first(axis)), std::max(sizes[axis], 1), product(all.subspan(axis + 1))};
}

Operand slice_of(Operand operand, const Box& part, std::int64_t first_channel) {
  operand.part = part;
  operand.is_slice = true;
  operand.breaks_bricks |= first_channel % kBrick != 0;
  return operand;
}

Operand reshaped(Operand operand, const Box& box) {
  operand.whole = operand.part = box;
  return operand;
}

Lowering::Lowering(const Graph& source, const Target& npu, const std::vector<bool>& on_npu)
    : graph(source), target(npu), on_npu_(on_npu), buffer_of_(source.tensor_slots()) {
  program_.fused_into.assign(graph.operator_slots(), OperatorId::None);
  program_.jobs.reserve(2 * static_cast<std::size_t>(graph.operator_count()));
}

Program Lowering::run() && {
  for (const TensorId id : graph.inputs) program_[whole(id)].is_input = true;
  for (const Operator* op : graph.operators()) {
    current_ = op->id;
    // Branches and loops cost what their subgraphs do, and those are estimated apart.
    if (!on_npu(op) || info_of(op->kind).category == Category::Control)
      lower_on_cpu(*op);
    else if (!folds_to_constant(*op) && !lower_layer(*this, *op) && !lower_movement(*this, *op) &&
             !lower_reduction(*this, *op))
      lower_arithmetic(*this, *op);
  }
  for (const TensorId id : graph.outputs()) program_.outputs.push_back(whole(id).buffer);
  program_.link();
  return std::move(program_);
}

Ints Lowering::sizes(TensorId id) const {
  return sizes_for_vela(graph[id]);
}

BufferId Lowering::add_buffer(Buffer buffer) {
  buffer.bus = buffer.is_constant ? target.constants : target.activations;
  program_.buffers.push_back(std::move(buffer));
  return program_.buffers.size() - 1;
}

Operand Lowering::whole(TensorId id) {
  const Tensor& tensor = graph[id];
  const Box box = box_of(sizes(id));
  std::optional<BufferId>& buffer = buffer_of_[slot(id)];
  if (!buffer) {
    // What has no fixed size, such as a variable's handle, is not in the arena.
    buffer = add_buffer({.shape = box,
                         .bits = bits_of(tensor.type) == 0 ? 0 : stored_bits(tensor.type),
                         .is_unsigned = tensor.type == DataType::UInt8,
                         .tensor = id,
                         .is_constant = tensor.is_constant(),
                         .is_output = graph.is_output(id),
                         .is_state = tensor.is_variable});
  }
  return {*buffer, box, box, stored_bits(tensor.type)};
}

std::vector<Operand> Lowering::operands(const Operator& op) {
  std::vector<Operand> operands;
  for (const TensorId id : data_inputs(op)) operands.push_back(whole(id));
  return operands;
}

Operand Lowering::temporary(const Box& box, int bits) {
  return {add_buffer({.shape = box, .bits = bits}), box, box, bits};
}

Operand Lowering::constant(const Box& box, int bits) {
  return {add_buffer({.shape = box, .bits = bits, .is_constant = true}), box, box, bits};
}

Operand Lowering::state(TensorId key, const Box& box, int bits) {
  const BufferId buffer = add_buffer({.shape = box, .bits = bits, .tensor = key, .is_state = true});
  if (const auto [first, is_new] = states_.try_emplace(key, buffer); !is_new)
    program_.buffers[buffer].shares = first->second;
  return {buffer, box, box, bits};
}

Job& Lowering::add(Engine engine, std::vector<Operand> inputs, const Operand& output) {
  Job& job = program_.jobs.emplace_back();
  job.engine = engine;
  job.source = current_;
  job.inputs = std::move(inputs);
  job.output = output;
  job.result_bits = output.bits;
  return job;
}

Operand Lowering::compute(Engine engine, std::vector<Operand> inputs, const Box& box, int bits) {
  return add(engine, std::move(inputs), temporary(box, bits)).output;
}

Operand Lowering::result(const Operator& op) {
  const Operand output = whole(op.output());
  return fused_activation(op) == Activation::None ? output : temporary_like(output);
}

void Lowering::finish(const Operator& op, const Operand& result) {
  const Activation activation = fused_activation(op);
  if (activation == Activation::None) return;
  Job& job = add(Engine::Clamp, {result}, reshaped(whole(op.output()), result.whole));
  if (activation == Activation::Tanh) give_table(job);
}

void Lowering::rename(TensorId from, TensorId to) {
  const Operand input = whole(from);
  buffer_of_[slot(to)] = input.buffer;
  program_[input].shape = box_of(sizes(to));
  program_[input].is_output |= graph.is_output(to);
}

void Lowering::alias(TensorId from, TensorId to) {
  const Operand input = whole(from);
  const Buffer& source = program_[input];
  const auto readers = graph.uses(to);
  const bool leaves_npu = graph.is_output(to) || std::any_of(readers.begin(), readers.end(),
                                                             [&](const Use& use) { return !on_npu_[slot(use.op)]; });
  const bool is_from_outside =
      source.is_visible() || (source.tensor != TensorId::None && !on_npu(graph.producer(source.tensor)));
  const bool is_shared = !source.is_constant && graph.uses(from).size() > 1 && sizes(from) != sizes(to);
  if ((is_from_outside && leaves_npu) || is_shared) {
    add(Engine::Copy, {input}, reshaped(whole(to), input.whole));
    return;
  }
  rename(from, to);
  if (const Operator* producer = graph.producer(from); on_npu(producer))
    program_.fused_into[slot(current_)] = producer->id;
}

void Lowering::absorb(const Operator& op) {
  program_.fused_into[slot(op.id)] = current_;
}

void Lowering::repeat_from(JobId first, std::int64_t times) {
  constexpr std::int64_t kMostRepeats = std::int64_t{1} << 30;
  for (Job& job : std::span(program_.jobs).subspan(first)) {
    job.repeats = std::min(std::min(job.repeats, kMostRepeats) * std::min(times, kMostRepeats), kMostRepeats);
    if (job.weights && program_.jobs.size() - first > 1) job.weights->is_reused = false;
  }
}

bool Lowering::folds_to_constant(const Operator& op) {
  if (op.kind != Kind::Quantize || graph.is_output(op.output()) || !program_[whole(op.input())].is_constant)
    return false;
  Buffer& folded = program_[whole(op.output())];
  folded.is_constant = true;
  folded.bus = target.constants;
  return true;
}

void Lowering::lower_on_cpu(const Operator& op) {
  std::vector<Operand> inputs;
  for (const TensorId id : op.inputs) {
    // The runtime keeps the state of a CPU operator outside the planned arena.
    if (id != TensorId::None && !graph[id].is_variable) inputs.push_back(whole(id));
  }
  std::vector<BufferId> more_outputs;
  for (std::size_t index = 1; index < op.outputs.size(); ++index)
    more_outputs.push_back(whole(op.outputs[index]).buffer);
  Job& job = add(Engine::Cpu, std::move(inputs), op.outputs.empty() ? temporary({}, 0) : whole(op.output()));
  job.more_outputs = std::move(more_outputs);
  job.has_effects = op.outputs.empty();
}

void give_table(Job& job) {
  job.engine = Engine::Table;
  const bool interpolates = job.inputs.front().bits > 8;
  job.table_bytes = interpolates ? 2048 : 256 * job.output.bits / 8;
}

}  // namespace passlens::npu
