#pragma once

#include <cstdint>

#include "npu/box.h"
#include "npu/program.h"
#include "npu/target.h"

namespace passlens::npu {

/// How a job is cut into pieces that fit the NPU's internal buffers.
struct Blocking {
  Box output;
  Box input;
  /// The outputs that the multipliers work on at once.
  Box micro;
  /// A thin convolution runs several kernel positions at once instead of many channels.
  bool kernel_first = false;
  bool wide_accumulator = false;
  /// An Ethos-U85 skips the zeros of weights that have two in every four.
  bool sparse = false;
};

/// The blocking that fetches least, for a job that produces `rows` of its output at a time.
Blocking choose_blocking(const Job& job, std::int64_t rows, bool sparse, const Target& target);

}  // namespace passlens::npu
