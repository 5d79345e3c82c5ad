// The part of Timing that concerns memory.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "npu/timing.h"

namespace passlens::npu {

void Traffic::add(Bus bus, Stream stream, double bytes) {
  bytes_.at(static_cast<std::size_t>(bus)).at(static_cast<std::size_t>(stream)) += bytes;
}

double Traffic::bytes(Bus bus) const {
  const auto& streams = bytes_.at(static_cast<std::size_t>(bus));
  return std::accumulate(streams.begin(), streams.end(), 0.0);
}

double Traffic::cycles(Bus bus, const Target& target) const {
  double cycles = bytes(bus) / target.memory(bus).bytes_per_cycle;
  const auto& streams = bytes_.at(static_cast<std::size_t>(bus));
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    if (streams.at(stream) > 0)
      cycles = std::max(cycles, streams.at(stream) / bandwidth(target, bus, static_cast<Stream>(stream)));
  }
  return std::floor(cycles);
}

double Timing::stored_elements(const Box& box, const Operand& operand) const {
  return ratio(box.area(), 1) * ratio(program_[operand].is_linear ? box.c : round_up(box.c, kBrick), 1);
}

/// A burst holds the bus for its full length, however short the run of neighbouring bytes that a block wants.
double Timing::bus_bytes(const Operand& operand, const Box& shape, bool writes, double elements) const {
  const Box& block = writes ? blocking_.output : blocking_.input;
  const std::int64_t cores = writes && !is_u85() ? banked_core(target_).cores : 1;
  const std::int64_t bytes = std::max(operand.bits / 8, 1);
  const bool rows_are_contiguous = shape.c * bytes == block.c && (!writes || block.c <= kBrick);
  std::int64_t run = kBrick * cores * block.w * bytes;
  if (program_[operand].is_linear) {
    run = block.c * bytes;
    if (rows_are_contiguous)
      run *= block.w;
    else if (writes)
      run = std::min({run, kBrick * cores * bytes, std::int64_t{64}});
  }
  const std::int64_t burst = target_.memory(program_[operand].bus).burst_bytes;
  return elements * ratio(bytes * burst, std::min(run, burst));
}

double Timing::block_read_cycles(const Piece& piece) const {
  double cycles = 0;
  for (const Operand& operand : job_.inputs) {
    const Box& shape = &operand == job_.inputs.data() ? piece.input : operand.part;
    const Memory& memory = target_.memory(program_[operand].bus);
    const double bytes = bus_bytes(operand, shape, false, ratio(shape.clipped_to(blocking_.input).volume(), 1));
    cycles = std::max(cycles, memory.read_latency + std::floor(bytes / memory.bytes_per_cycle));
  }
  return cycles;
}

double Timing::block_write_cycles(const Piece& piece) const {
  const Memory& memory = target_.memory(program_[job_.output].bus);
  const double elements = ratio(piece.output.clipped_to(blocking_.output).volume(), 1);
  return memory.write_latency +
         std::floor(bus_bytes(job_.output, piece.output, true, elements) / memory.bytes_per_cycle);
}

std::int64_t Timing::weight_reads(const Piece& piece) const {
  return piece.output.counted_in(blocking_.output).area();
}

double Timing::elements_read(const Piece& piece, std::size_t input) const {
  const Operand& first = job_.inputs.front();
  const Operand& operand = job_.inputs[input];
  const Box& shape = input == 0 ? piece.input : operand.part;
  if (is_elementwise(job_.engine)) {
    // A scalar travels in the command, unless it is too wide for that. Only an Ethos-U85 keeps what it broadcasts.
    if (is_u85()) return shape.volume() == 1 ? 0 : stored_elements(shape, first);
    if (piece.input.volume() == 1)
      return (input == 0) == (first.bits > 8) ? stored_elements(input == 0 ? shape : piece.output, first) : 0;
    if (shape.volume() == 1) return operand.bits == 8 ? 0 : stored_elements(shape, first);
    return stored_elements(piece.output, first);
  }
  if (job_.engine == Engine::Gather) return stored_elements(job_.inputs.back().part, first);
  if (input > 0) return 0;
  if (job_.engine == Engine::Resize || (job_.engine == Engine::Transpose && !is_u85()))
    return stored_elements(shape, first);

  const Box blocks = piece.output.counted_in(blocking_.output);
  const bool once_in_depth = keeps_channels_apart(job_.engine) || job_.engine == Engine::Transpose;
  const double passes = sum_over_passes(job_.sweep, kKernelPass, kKernelPass, [](std::int64_t) { return 1.0; });
  return stored_elements(shape.clipped_to(blocking_.input).with_depth(shape.c), first) * passes *
         ratio(once_in_depth ? blocks.area() : blocks.volume(), 1);
}

/// Like Vela, this counts one transfer for each link: its operand from memory, or failing that its result.
void Timing::add_chain_traffic(Traffic& traffic) const {
  bool writes = true;
  for (std::size_t index = 0; index < job_.chain.size(); ++index) {
    const Job& link = job_.chain[index];
    const auto from_memory = std::find_if(link.inputs.begin(), link.inputs.end(),
                                          [&](const Operand& operand) { return !is_chained(job_, index, operand); });
    writes = from_memory == link.inputs.end() || link.activation != Engine::Copy;
    if (from_memory == link.inputs.end() || from_memory->part.volume() == 1) continue;
    const Operand& operand = *from_memory;
    traffic.add(program_[operand].bus, Stream::Operand,
                bus_bytes(operand, operand.part, false, stored_elements(operand.part, operand)));
  }
  if (!writes) return;
  const Operand& output = job_.tail().output;
  traffic.add(program_[output].bus, Stream::Write,
              bus_bytes(output, output.part, true, stored_elements(output.part, output)));
}

Traffic Timing::activation_traffic() const {
  const Piece piece = whole_piece(job_, target_.constants);
  const bool streams = is_elementwise(job_.engine) || job_.engine == Engine::Resize;
  Traffic traffic;
  for (std::size_t index = 0; index < job_.inputs.size(); ++index) {
    const Operand& operand = job_.inputs[index];
    traffic.add(program_[operand].bus, streams ? Stream::Operand : Stream::Input,
                bus_bytes(operand, operand.part, false, elements_read(piece, index)));
  }
  add_chain_traffic(traffic);
  return traffic;
}

}  // namespace passlens::npu
