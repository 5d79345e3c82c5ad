#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "npu/schedule.h"

namespace passlens::npu {

/// A stretch of time for which some memory is taken. Each step has two moments: the first slices of its own weights
/// are live in the earlier one, and those of the next step's in the later.
struct Lease {
  std::int64_t bytes = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  /// Several if jobs overwrite their inputs; none for weights.
  std::vector<BufferId> buffers{};
  /// For weights, whose they are.
  JobId job = 0;
  bool is_rolling = false;
};

/// What one bus's memory holds over time under a schedule.
class Occupancy {
 public:
  Occupancy(const Program& program, const Schedule& schedule, Bus bus);

  const std::vector<Lease>& leases() const { return leases_; }
  /// Null if the buffer is elsewhere.
  const Lease* lease_of(BufferId buffer) const;
  /// The earlier moment of the job's step. The jobs of a cascade share a step.
  std::size_t moment_of(JobId job) const { return moments_[job]; }
  /// Bytes at each moment.
  const std::vector<std::int64_t>& usage() const { return usage_; }
  std::int64_t during(JobId job) const { return usage_[moments_[job]]; }
  std::int64_t peak() const;

 private:
  void place_job(const Program& program, const Schedule& schedule, JobId id, Bus bus);
  void place_weights(const Staging& staging, JobId id);
  Lease& touch(const Program& program, BufferId buffer, std::size_t moment);
  void total(const Program& program, std::size_t end);

  std::vector<Lease> leases_;
  std::vector<std::optional<std::size_t>> lease_index_;
  std::vector<std::size_t> moments_;
  std::vector<std::int64_t> usage_;
};

/// Whether the job may write its result over `input`, if the two have one size and layout.
bool may_overwrite(const Program& program, const Job& job, const Operand& input);

}  // namespace passlens::npu
