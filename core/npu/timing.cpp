#include "npu/timing.h"

#include <algorithm>
#include <cmath>

namespace passlens::npu {
namespace {

/// The NPU works on this many blocks at a time, so a block takes at least that share of its whole passage.
constexpr double kBlocksInFlight = 4;

double u85_stage_rate(const Job& job, bool feeds_next, const Target& target) {
  constexpr double kDivisionCycles = 33;
  if (job.engine == Engine::Divide) return kDivisionCycles;
  const U85Rates& rates = u85_core(target).rates;
  const int input_bits = job.inputs.front().bits;
  const double narrow = rates.bits_8;
  const double activation = job.turns_rows ? 2 * narrow : narrow;
  if (job.engine == Engine::Resize) return input_bits == 8 ? narrow : 2 * narrow;
  if (is_activation(job.engine) || job.engine == Engine::Transpose) return activation;

  const int bits = job.result_bits;
  double rate = bits == 32 ? rates.bits_32 : bits == 16 ? rates.bits_16 : narrow;
  if ((feeds_next || job.activation != Engine::Copy) && (bits == 32 || input_bits == 32))
    rate = rates.chained_32_bit;
  else if (bits == 64)
    rate = rates.bits_64;
  else if (input_bits == 32 && job.inputs.size() > 1)
    rate = bits == 32 ? rates.binary_32_bit : rates.chained_32_bit;
  return std::max(rate, activation);
}

}  // namespace

Piece whole_piece(const Job& job, Bus scales) {
  // Vela counts the blocks of a transposed result in its new shape.
  return {job.inputs.front().part, job.transposed.value_or(job.output.part), scales};
}

double Timing::u85_output_rate() const {
  double rate = u85_stage_rate(job_, !job_.chain.empty(), target_);
  for (const Job& link : job_.chain) rate += u85_stage_rate(link, &link != &job_.chain.back(), target_);
  return rate;
}

double Timing::banked_output_rate() const {
  const OutputRates& rates = banked_core(target_).rates;
  const Engine engine = job_.engine;
  double rate = engine == Engine::MaxPool ? rates.max_pool : rates.plain;
  if (is_elementwise(engine) && job_.inputs.front().bits == 32)
    rate = job_.inputs.size() > 1 ? rates.binary_32_bit : rates.unary_32_bit;
  else if (engine == Engine::Multiply)
    rate = job_.result_bits == 32 ? rates.widening_multiply : rates.multiply;
  else if (engine == Engine::Add)
    rate = rates.add;
  else if (!is_elementwise(engine) && blocking_.wide_accumulator)
    rate = rates.multiply;

  if (job_.activation == Engine::Table) return std::max(rate, rates.table);
  return job_.activation == Engine::Clamp ? std::max(rate, rates.clamp) : rate;
}

/// Cycles of the multipliers for one pass of the kernel over one block, and over `depth` input channels.
double Timing::pass_cycles(std::int64_t positions, const Box& micro_blocks, std::int64_t depth) const {
  const std::int64_t bytes = std::max(job_.inputs.front().bits / 8, 1);
  const bool smallest = target_.accelerator.macs == 32;
  const bool pools = is_pooling(job_.engine) || job_.engine == Engine::Transpose;
  // Loading one step's weights takes this long, however few outputs then use them.
  const std::int64_t load = 4 * blocking_.micro.c / (is_u85() ? u85_core(target_).weight_decoders : 1);

  std::int64_t steps = positions;
  std::int64_t repeats = 1;
  std::int64_t step = std::max(load, 4 * micro_blocks.area());
  if (pools) {
    steps = 1;
    step = std::max<std::int64_t>(positions, 4) * micro_blocks.area() * (smallest ? 1 : 4 * bytes);
  } else if (job_.engine == Engine::Depthwise) {
    steps = divide_up(positions, 4);
    step = std::max(load, 4 * micro_blocks.area() * bytes);
  } else if (blocking_.kernel_first) {
    steps = divide_up(positions, bytes == 2 ? 2 : 4);
    repeats = divide_up(depth, 8);
  } else if (is_u85()) {
    step = std::max(load, depth / 8 * micro_blocks.area()) * bytes;
  }

  // With a single micro-block, each step waits for the sum that the one before is still writing.
  const bool wide = blocking_.wide_accumulator;
  const std::int64_t wait = smallest ? (wide ? 7 : 3) : (wide && target_.accelerator.macs <= 128 ? 3 : 2);
  std::int64_t waits = micro_blocks.c == 1 ? steps : (steps - 1) * micro_blocks.c;
  if (micro_blocks.area() > 1) waits = 0;
  if (smallest && wide && micro_blocks.c > 1 && std::min(micro_blocks.h, micro_blocks.w) == 1) waits += micro_blocks.c;
  return ratio(step * steps * micro_blocks.c * repeats, blocking_.sparse ? 2 : 1) + ratio(wait * waits * repeats, 1);
}

/// Blocks pass through the multipliers and then the output unit; the slower of the two sets the pace.
Busy Timing::windowed(const Piece& piece, double rate) const {
  const Box block = piece.output.clipped_to(blocking_.output);
  const Box micro_blocks = block.counted_in(blocking_.micro);
  const double blocks = ratio(piece.output.counted_in(blocking_.micro).volume(), micro_blocks.volume());
  const std::int64_t depth = std::min(piece.input.c, blocking_.input.c);

  double macs = sum_over_passes(job_.sweep, kKernelPass, kKernelPass,
                                [&](std::int64_t positions) { return pass_cycles(positions, micro_blocks, depth); });
  if (!keeps_channels_apart(job_.engine) && job_.engine != Engine::Transpose)
    macs *= ratio(divide_up(piece.input.c, depth), 1);
  if (!is_u85()) macs = std::floor(macs / banked_core(target_).cores);

  double output = std::ceil(rate * ratio(block.volume(), 1));
  // Each channel has 10 bytes of bias and scale, which arrive 256 bytes to a round trip.
  if (job_.weights) output = std::max(output, ratio(10 * block.c * target_.memory(piece.scales).read_latency, 256));

  const double read = block_read_cycles(piece);
  const double write = block_write_cycles(piece);
  const double least = ((blocks > 1 ? std::abs(write - read) : 0) + macs + output) / kBlocksInFlight;
  macs = std::max(macs, least);
  output = std::max(output, least);
  const double steady = macs > output ? macs * blocks + (piece.is_last ? output : 0) : output * blocks + macs;
  return {std::floor(steady) + (piece.is_first ? read : 0) + (piece.is_last ? write : 0), macs > output};
}

Busy Timing::streamed(const Piece& piece, double rate) const {
  const double passage =
      std::max(block_read_cycles(piece), block_write_cycles(piece)) / ratio(blocking_.output.volume(), 1);
  return {std::ceil(std::max(rate, (passage + rate) / kBlocksInFlight) * stored_elements(piece.output, job_.output))};
}

Busy Timing::busy(const Piece& piece) const {
  if (job_.engine == Engine::Gather) return {};
  if (job_.engine == Engine::Transpose && !is_u85()) {
    // These NPUs transpose by copying with strides, at the speed of memory.
    const Operand& input = job_.inputs.front();
    const Memory& from = target_.memory(program_[input].bus);
    const Memory& to = target_.memory(program_[job_.output].bus);
    const double elements = ratio(piece.output.volume(), 1);
    return {std::max(bus_bytes(input, piece.input, false, elements) / from.bytes_per_cycle + from.read_latency,
                     bus_bytes(job_.output, piece.output, true, elements) / to.bytes_per_cycle + to.write_latency)};
  }
  const double rate = is_u85() ? u85_output_rate() : banked_output_rate();
  return is_elementwise(job_.engine) || job_.engine == Engine::Resize ? streamed(piece, rate) : windowed(piece, rate);
}

}  // namespace passlens::npu
