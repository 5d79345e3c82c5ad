#pragma once

#include <cstdint>
#include <vector>

#include "npu/box.h"
#include "npu/target.h"

namespace passlens::npu {

/// Cycles that the output unit of an Ethos-U55 or U65 spends on one element.
struct OutputRates {
  double unary_32_bit;
  double binary_32_bit;
  double widening_multiply;
  double multiply;
  double add;
  double max_pool;
  double plain;
  double table;
  double clamp;
};

/// An Ethos-U55 or U65: inputs and accumulators share 1 KiB banks, which are handed out in groups.
struct BankedCore {
  int cores;
  Box micro_block;
  int banks;
  int input_group;
  int input_group_32_bit;
  int accumulator_group;
  int wide_accumulator_group;
  OutputRates rates;
};

/// One way in which an Ethos-U85 arranges its multipliers.
struct MicroBlock {
  enum class Use : std::uint8_t {
    /// Everything.
    Any,
    /// Everything but 8-bit depthwise convolution and pooling.
    Dense,
    /// 8-bit depthwise convolution and pooling, 16-bit pointwise convolution, elementwise work.
    PerChannel,
    /// Convolution, matrix multiplication and elementwise work.
    Matrix,
    /// Everything but matrix multiplication.
    NoMatrix,
  };
  Box shape;
  Use use;
  /// The unit in which the input buffer is filled, for inputs up to 16, up to 32 and over 32 bytes deep. Its depth
  /// is in bytes.
  Box input_unit[3];
};

/// The streams over which an Ethos-U85 reaches memory. Each has its own read buffer.
enum class Stream : std::uint8_t { Copy, Operand, Weights, FastWeights, Input, Scales, Write };
inline constexpr int kStreams = 7;

/// Cycles that the output unit of an Ethos-U85 spends on one element.
struct U85Rates {
  double bits_8;
  double bits_16;
  double bits_32;
  double bits_64;
  double chained_32_bit;
  double binary_32_bit;
};

struct U85Core {
  int weight_decoders;
  std::vector<MicroBlock> micro_blocks;
  std::int64_t input_bytes;
  std::int64_t accumulator_bytes;
  std::int64_t output_bytes;
  std::int64_t chaining_bytes;
  /// In 16-byte words, for each reading Stream.
  int read_buffer[kStreams - 1];
  U85Rates rates;
};

const BankedCore& banked_core(const Target& target);
const U85Core& u85_core(const Target& target);

/// Bytes per cycle that one stream can move to or from a memory.
double bandwidth(const Target& target, Bus bus, Stream stream);
/// Cycles to read `bytes` in one go.
double read_cycles(const Target& target, Bus bus, Stream stream, double bytes);
/// Cycles for the DMA engine to copy constants into SRAM.
double copy_cycles(const Target& target, std::int64_t bytes);

}  // namespace passlens::npu
