#include "npu/pricing.h"

#include <algorithm>

#include "npu/staging.h"
#include "npu/timing.h"

namespace passlens::npu {
namespace {

void add_weight_traffic(Traffic& traffic, const Job& job, const Plan& plan, double reads, const Target& target) {
  const double weights = ratio(plan.weights.weight_bytes, 1);
  traffic.add(target.constants, Stream::Scales, reads * ratio(plan.weights.scale_bytes, 1));
  if (!plan.staging) {
    traffic.add(target.constants, Stream::Weights, reads * weights);
    return;
  }
  traffic.add(Bus::Sram, plan.weights.fast ? Stream::FastWeights : Stream::Weights, reads * weights);
  const double early = plan.staging->prefetches ? ratio(slice_bytes(job, plan, plan.staging->first), 1) : 0;
  traffic.add(target.constants, Stream::Copy, std::max(weights - early, 0.0));
  traffic.add(Bus::Sram, Stream::Write, std::max(weights - early, 0.0));
}

/// One run of a job, after work that leaves `spare` cycles to fetch things in.
Price price_run(const Program& program, const Job& job, const Plan& plan, double spare, const Target& target) {
  const Timing timing(program, job, plan.blocking, target);
  const Piece piece = whole_piece(job, plan.staging ? Bus::Sram : target.constants);
  const Busy busy = timing.busy(piece);
  Traffic traffic = timing.activation_traffic();
  if (job.weights) add_weight_traffic(traffic, job, plan, ratio(timing.weight_reads(piece), 1), target);

  Price price{busy.cycles, busy.on_macs ? Limit::Macs : Limit::Output, traffic.bytes(Bus::Sram),
              traffic.bytes(Bus::External)};
  if (job.engine == Engine::Transpose && target.series() != Series::U85)
    price.limit = program[job.output].bus == Bus::Sram ? Limit::Sram : Limit::External;
  const auto at_least = [&](double cycles, Limit limit) {
    if (cycles <= price.cycles) return;
    price.cycles = cycles;
    price.limit = limit;
  };
  if (plan.staging) {
    // The first slice must be in before the work starts, and the last before the last slice's work.
    const std::int64_t first = slice_bytes(job, plan, plan.staging->first);
    price.cycles += std::max(copy_cycles(target, first) - spare, 0.0);
    at_least(copy_cycles(target, plan.weights.bytes()) - spare + plan.spare_cycles, Limit::External);
    if (plan.staging->prefetches) price.external_traffic += ratio(first, 1);
  } else if (job.table_bytes > 0) {
    // A table goes into the NPU at a byte a cycle.
    const double bytes = ratio(job.table_bytes, 1);
    price.cycles += std::max(std::max(read_cycles(target, target.constants, Stream::Copy, bytes), bytes) - spare, 0.0);
  }
  at_least(traffic.cycles(Bus::Sram, target), Limit::Sram);
  at_least(traffic.cycles(Bus::External, target), Limit::External);
  return price;
}

}  // namespace

Price price(const Program& program, const Schedule& schedule, JobId id, const Target& target) {
  const Job& job = program.jobs[id];
  const Plan& plan = schedule[id];
  Price total = price_run(program, job, plan, id > 0 ? schedule[id - 1].spare_cycles : 0, target);
  if (job.repeats == 1) return total;

  const Price again = price_run(program, job, plan, plan.spare_cycles, target);
  const double times = ratio(job.repeats - 1, 1);
  return {total.cycles + times * again.cycles, again.limit, total.sram_traffic + times * again.sram_traffic,
          total.external_traffic + times * again.external_traffic};
}

}  // namespace passlens::npu
