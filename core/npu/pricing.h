#pragma once

#include "npu/estimate.h"
#include "npu/schedule.h"

namespace passlens::npu {

/// What all the repeats of a job cost.
struct Price {
  double cycles = 0;
  Limit limit = Limit::None;
  double sram_traffic = 0;
  double external_traffic = 0;
};

/// The job takes as long as the slowest of computing and the two buses.
Price price(const Program& program, const Schedule& schedule, JobId id, const Target& target);

}  // namespace passlens::npu
