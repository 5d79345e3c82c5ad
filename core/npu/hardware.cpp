#include "npu/hardware.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace passlens::npu {
namespace {

constexpr std::array<Accelerator, 11> kAccelerators{{
    {"ethos-u55-32", Series::U55, 32},
    {"ethos-u55-64", Series::U55, 64},
    {"ethos-u55-128", Series::U55, 128},
    {"ethos-u55-256", Series::U55, 256},
    {"ethos-u65-256", Series::U65, 256},
    {"ethos-u65-512", Series::U65, 512},
    {"ethos-u85-128", Series::U85, 128},
    {"ethos-u85-256", Series::U85, 256},
    {"ethos-u85-512", Series::U85, 512},
    {"ethos-u85-1024", Series::U85, 1024},
    {"ethos-u85-2048", Series::U85, 2048},
}};

/// The place of the target's size in a table that starts at `smallest` MACs and doubles.
std::size_t size_index(const Target& target, int smallest) {
  return static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(target.accelerator.macs / smallest)));
}

}  // namespace

std::span<const Accelerator> accelerators() {
  return kAccelerators;
}

const BankedCore& banked_core(const Target& target) {
  // An Ethos-U65-256 computes like an Ethos-U55-256, and the 512 is two of them.
  static constexpr std::array<BankedCore, 5> kCores{{
      {1, {1, 1, 4}, 16, 2, 4, 4, 4, {2, 3, 3, 3, 6, 1, 2, 1, 1}},
      {1, {1, 1, 8}, 16, 2, 4, 4, 8, {1, 1.5, 1.5, 1.5, 3, 0.5, 1, 1, 1}},
      {1, {1, 2, 8}, 24, 4, 8, 8, 12, {0.75, 1.25, 0.75, 0.75, 1.5, 0.25, 0.5, 1, 0.5}},
      {1, {2, 2, 8}, 48, 8, 16, 16, 20, {0.625, 1.125, 0.5, 0.375, 0.75, 0.125, 0.25, 1, 0.25}},
      {2, {2, 2, 8}, 48, 8, 16, 16, 20, {0.3125, 0.5625, 0.25, 0.1875, 0.375, 0.0625, 0.125, 0.5, 0.125}},
  }};
  return kCores.at(size_index(target, 32));
}

const U85Core& u85_core(const Target& target) {
  using enum MicroBlock::Use;
  static const std::array<U85Core, 5> kCores{{
      {1,
       {{{1, 2, 8}, Dense, {{1, 2, 16}, {1, 1, 32}, {1, 1, 32}}},
        {{1, 1, 16}, PerChannel, {{1, 2, 16}, {1, 1, 32}, {1, 1, 32}}}},
       8192,
       8192,
       2048,
       768,
       {64, 64, 128, 128, 104, 16},
       {0.5, 0.5, 0.5, 1, 1, 1}},
      {1,
       {{{1, 2, 16}, PerChannel, {{2, 2, 16}, {1, 2, 32}, {1, 1, 64}}},
        {{1, 4, 8}, Dense, {{1, 4, 16}, {1, 2, 32}, {1, 1, 64}}},
        {{2, 2, 8}, Dense, {{2, 2, 16}, {1, 2, 32}, {1, 1, 64}}}},
       16384,
       16384,
       2048,
       1536,
       {104, 104, 128, 128, 128, 16},
       {0.25, 0.25, 0.25, 0.5, 0.5, 0.5}},
      {2,
       {{{2, 2, 16}, Any, {{2, 2, 16}, {1, 2, 32}, {1, 1, 64}}},
        {{1, 4, 16}, Any, {{1, 4, 16}, {1, 2, 32}, {1, 1, 64}}}},
       16384,
       32768,
       4096,
       3072,
       {128, 128, 256, 256, 128, 16},
       {0.125, 0.125, 0.25, 0.5, 0.25, 0.25}},
      {4,
       {{{2, 2, 32}, Matrix, {{2, 4, 16}, {2, 2, 32}, {1, 2, 64}}},
        {{1, 4, 32}, Matrix, {{2, 4, 16}, {1, 4, 32}, {1, 2, 64}}},
        {{2, 4, 16}, NoMatrix, {{2, 4, 16}, {2, 2, 32}, {1, 2, 64}}}},
       16384,
       65536,
       4096,
       6144,
       {256, 256, 416, 208, 256, 16},
       {0.0625, 0.125, 0.25, 0.5, 0.125, 0.25}},
      {4,
       {{{2, 2, 64}, Matrix, {{4, 4, 16}, {2, 4, 32}, {2, 2, 64}}},
        {{1, 4, 64}, Matrix, {{4, 4, 16}, {2, 4, 32}, {1, 4, 64}}},
        {{4, 4, 16}, NoMatrix, {{4, 4, 16}, {2, 4, 32}, {2, 2, 64}}}},
       32768,
       131072,
       8192,
       12288,
       {256, 256, 512, 256, 256, 16},
       {0.03125, 0.0625, 0.125, 0.25, 0.0625, 0.125}},
  }};
  return kCores.at(size_index(target, 128));
}

double bandwidth(const Target& target, Bus bus, Stream stream) {
  const Memory& memory = target.memory(bus);
  if (target.series() != Series::U85) return memory.bytes_per_cycle;

  // A stream moves at most the bursts that it has in flight per round trip. Neither the bus nor the queue of
  // transactions is ever wholly used.
  constexpr double kUse = 0.8;
  const bool writes = stream == Stream::Write;
  double bursts = kUse * memory.ports * (writes ? memory.max_writes : memory.max_reads);
  if (!writes) {
    const int words = u85_core(target).read_buffer[static_cast<std::size_t>(stream)];
    bursts = std::min(bursts, ratio(words, std::max(memory.burst_bytes / 16, 1)));
  }
  const int latency = writes ? memory.write_latency : memory.read_latency;
  if (latency == 0) return memory.bytes_per_cycle;
  return std::min(memory.bytes_per_cycle, kUse * bursts * memory.burst_bytes / latency);
}

double read_cycles(const Target& target, Bus bus, Stream stream, double bytes) {
  return bytes / bandwidth(target, bus, stream) + target.memory(bus).read_latency;
}

double copy_cycles(const Target& target, std::int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  return std::max(read_cycles(target, target.constants, Stream::Copy, size),
                  size / bandwidth(target, Bus::Sram, Stream::Write) + target.sram.write_latency);
}

}  // namespace passlens::npu
