// With a dedicated SRAM, activations live in DRAM unless the compiler finds room for them in the SRAM.
#pragma once

#include <cstdint>

#include "npu/schedule.h"

namespace passlens::npu {

/// Adds a copy into SRAM before each convolution that would otherwise read an input from DRAM many times.
void copy_inputs_to_cache(Program& program, const Target& target, std::int64_t limit);
/// Moves the busiest tensors into the SRAM that the schedule leaves free.
void fill_cache(Program& program, const Schedule& schedule, const Target& target, std::int64_t limit);

}  // namespace passlens::npu
