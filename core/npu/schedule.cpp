#include "npu/schedule.h"

#include <algorithm>

#include "npu/cache.h"
#include "npu/cascades.h"
#include "npu/occupancy.h"
#include "npu/staging.h"
#include "npu/timing.h"

namespace passlens::npu {
namespace {

constexpr std::int64_t kUnlimited = std::int64_t{1} << 60;

Plan plan_with(const Job& job, std::int64_t rows, bool sparse, const Target& target) {
  Plan plan;
  plan.rows = rows;
  plan.blocking = choose_blocking(job, rows, sparse, target);
  plan.weights = encode(job, plan.blocking, target);
  return plan;
}

}  // namespace

Plan plan_job(const Program& program, const Job& job, std::int64_t rows, const Target& target) {
  if (!job.on_npu()) return {};
  const Plan dense = plan_with(job, rows, false, target);
  if (target.series() != Series::U85 || job.engine != Engine::Convolution || !job.weights) return dense;
  // With one input channel, the padding alone makes two zeros in four.
  if (job.inputs.front().part.c > 1 && !job.weights->statistics->two_of_four) return dense;

  const Plan sparse = plan_with(job, rows, true, target);
  const auto cycles = [&](const Plan& plan) {
    return Timing(program, job, plan.blocking, target).busy(whole_piece(job, target.constants)).cycles;
  };
  const bool better = target.optimise == Optimise::Size ? sparse.weights.bytes() <= dense.weights.bytes()
                                                        : cycles(sparse) + sparse.weights.decode_cycles <=
                                                              cycles(dense) + dense.weights.decode_cycles;
  return better && cycles(sparse) <= cycles(dense) ? sparse : dense;
}

Schedule schedule(Program& program, const Target& target) {
  const std::int64_t limit = target.sram_limit.value_or(kUnlimited);
  if (target.dedicated_sram()) copy_inputs_to_cache(program, target, limit);

  Schedule plans;
  plans.reserve(program.jobs.size());
  for (const Job& job : program.jobs) plans.push_back(plan_job(program, job, job.output.part.h, target));
  const Occupancy whole(program, plans, Bus::Sram);
  const bool for_size = target.optimise == Optimise::Size;
  if (!for_size && !target.dedicated_sram()) {
    Schedule fastest = plans;
    stage_weights(program, target, whole, kUnlimited, fastest);
    if (!target.sram_limit || Occupancy(program, fastest, Bus::Sram).peak() < limit) return fastest;
  }

  form_cascades(program, target, for_size ? *std::min_element(whole.usage().begin(), whole.usage().end()) : limit,
                plans);
  std::int64_t budget = limit;
  if (const std::int64_t least = for_size ? Occupancy(program, plans, Bus::Sram).peak() : 0; least > 0) budget = least;
  widen_cascades(program, target, budget, plans);
  stage_weights(program, target, Occupancy(program, plans, Bus::Sram), budget, plans);

  for (JobId id = 0; id < plans.size(); ++id)
    if (plans[id].rolling_bytes > 0) program[program.jobs[id].output].bus = Bus::Sram;
  if (target.dedicated_sram()) fill_cache(program, plans, target, limit);
  return plans;
}

}  // namespace passlens::npu
