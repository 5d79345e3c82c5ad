#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/model.h"

namespace passlens::npu {

/// What a file that Vela has compiled says of itself. None of it is estimated.
struct Compiled {
  /// Such as "ethos-u55-128"; empty if the command stream names no NPU that we know.
  std::string target;
  /// The arena that Vela planned. With dedicated SRAM it is in DRAM.
  std::int64_t arena_bytes = 0;
  /// The cache of a system with dedicated SRAM; 0 if the arena is the only scratch memory.
  std::int64_t cache_bytes = 0;
  /// Weights, tables and command streams, and the constants of CPU operators.
  std::int64_t flash_bytes = 0;
  std::int64_t command_bytes = 0;
  /// The `ethos-u` operators.
  int hand_overs = 0;

  std::int64_t sram_bytes() const { return cache_bytes > 0 ? cache_bytes : arena_bytes; }
};

/// Whether it is the custom operator `ethos-u`, which holds a command stream.
bool is_command_stream(const Operator& op);
/// Nothing unless the model has such an operator.
std::optional<Compiled> read_compiled(const Model& model);
/// One line: "compiled by Vela for ethos-u55-128: 72.0 KiB of SRAM, 263 KiB of flash".
std::string describe(const Compiled& compiled);

}  // namespace passlens::npu
