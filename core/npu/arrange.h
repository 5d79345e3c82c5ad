// What the compiler does with the jobs before it schedules them. Each step expects and leaves a linked program.
#pragma once

#include "npu/program.h"

namespace passlens::npu {

/// Lets jobs read slices, write parts of concatenations and rescale by themselves, leaving the copies unused.
void bypass_copies(Program& program, const Target& target);
/// Orders jobs depth first from the outputs, and drops those that nothing needs.
void order_jobs(Program& program);
/// Merges activations, and on an Ethos-U85 transposes and elementwise chains, into the job before them.
void fuse_jobs(Program& program, const Target& target);
/// Moves CPU jobs together, so that the NPU is started less often.
void group_cpu_jobs(Program& program);
/// Decides which buffers cannot be in bricks.
void choose_layouts(Program& program, const Target& target);

}  // namespace passlens::npu
