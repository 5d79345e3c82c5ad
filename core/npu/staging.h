#pragma once

#include <cstdint>

#include "npu/occupancy.h"
#include "npu/schedule.h"

namespace passlens::npu {

/// Decides whose weights are worth copying into the SRAM that `occupancy`
/// leaves free below `limit`. Sets their staging and their spare time and memory.
void stage_weights(const Program& program, const Target& target, const Occupancy& occupancy, std::int64_t limit,
                   Schedule& schedule);

/// Whether a convolution gains from first copying its input out of DRAM into SRAM.
bool gains_from_input_copy(const Program& program, const Job& job, const Target& target);

/// The encoded size of so many of a job's output channels.
std::int64_t slice_bytes(const Job& job, const Plan& plan, std::int64_t channels);

}  // namespace passlens::npu
