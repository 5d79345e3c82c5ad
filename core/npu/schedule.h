// The compiler's decisions: which jobs run together in strips, which weights move to SRAM ahead of use, and what
// a dedicated SRAM caches.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "npu/blocks.h"
#include "npu/program.h"
#include "npu/weights.h"

namespace passlens::npu {

/// Weights that are copied into SRAM, a slice of the output channels at a time.
struct Staging {
  /// Channels in the first slice, and in each later one but the last.
  std::int64_t first = 0;
  std::int64_t later = 0;
  /// Slices take turns in two buffers, or share the first if the second is 0.
  std::array<std::int64_t, 2> buffers{};
  /// The first slice is copied while the job before runs.
  bool prefetches = false;
  /// The buffer that the last slice is in.
  std::size_t last_buffer = 0;

  std::int64_t bytes() const { return buffers[0] + buffers[1]; }
};

/// How one job runs.
struct Plan {
  /// Rows of output in a strip.
  std::int64_t rows = 0;
  Blocking blocking{};
  EncodedWeights weights{};
  std::optional<Staging> staging{};
  /// The first job of its cascade.
  std::optional<JobId> cascade{};
  /// In a cascade: the size of the rolling buffer that it writes, and whether that is the one that it reads.
  std::int64_t rolling_bytes = 0;
  bool rolls_in_place = false;
  /// Time at its end and SRAM that the next job may use to fetch weights.
  double spare_cycles = 0;
  std::int64_t spare_bytes = 0;

  std::int64_t staged_bytes() const { return staging ? staging->bytes() : 0; }
};

using Schedule = std::vector<Plan>;

/// A job that produces `rows` at a time, with its weights read in place.
Plan plan_job(const Program& program, const Job& job, std::int64_t rows, const Target& target);
/// Also moves buffers between the buses, and may add copies to the program.
Schedule schedule(Program& program, const Target& target);

}  // namespace passlens::npu
