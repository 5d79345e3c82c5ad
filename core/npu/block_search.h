#pragma once

#include <cstdint>
#include <functional>

#include "npu/blocks.h"

namespace passlens::npu {

/// All that the choice of a blocking depends on.
struct BlockQuery {
  Engine engine = Engine::Copy;
  Box input;
  Box output;
  Sweep sweep;
  int input_bits = 8;
  int output_bits = 8;
  /// Of an elementwise job: an operand is one value, or is repeated along the depth or the height.
  bool scalar = false;
  bool repeats_in_depth = false;
  bool repeats_in_height = false;
  bool uses_table = false;
  bool sparse = false;
  Series series = Series::U55;
  int macs = 0;

  bool operator==(const BlockQuery&) const = default;
};

/// The blocks that one NPU allows for one job.
struct BlockSpace {
  Box step;
  Box limit;
  std::int64_t depth_step = kBrick;
  /// Larger is better, whatever it fetches.
  bool by_volume = false;
  std::function<Box(const Box& output)> input_for;
  std::function<bool(const Box& output, const Box& input)> fits;
};

/// The input that an output block needs for one pass of the kernel, in whole `unit`s.
Box input_block(const Sweep& sweep, const Box& output, const Box& unit, std::int64_t depth);
/// Sets the output and input blocks of `blocking`. If nothing fits, they are the smallest and the result is false.
bool search_blocks(const BlockQuery& query, const BlockSpace& space, Blocking& blocking);

Blocking banked_blocking(const BlockQuery& query, const Target& target);
Blocking u85_blocking(const BlockQuery& query, const Target& target);

}  // namespace passlens::npu
