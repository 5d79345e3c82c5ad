#include "npu/cache.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "npu/occupancy.h"
#include "npu/staging.h"
#include "npu/timing.h"

namespace passlens::npu {
namespace {

/// A tensor that waits for more steps than this would block the cache for little gain.
constexpr std::size_t kLongestStay = 2048;

bool only_npu(const Program& program, const std::vector<JobId>& jobs) {
  return std::all_of(jobs.begin(), jobs.end(), [&](JobId id) { return program.jobs[id].on_npu(); });
}

/// Elements that go to and from the buffers of a lease.
double accesses(const Program& program, const Schedule& schedule, const Target& target, const Lease& lease) {
  double elements = 0;
  for (const BufferId id : lease.buffers) {
    const Buffer& buffer = program.buffers[id];
    elements += ratio(buffer.bytes() * 8, buffer.bits);
    for (const JobId reader : buffer.readers) {
      const Job& job = program.jobs[reader];
      const Timing timing(program, job, schedule[reader].blocking, target);
      for (std::size_t index = 0; index < job.inputs.size(); ++index)
        if (job.inputs[index].buffer == id) elements += timing.elements_read(whole_piece(job, Bus::Sram), index);
    }
  }
  return elements;
}

struct Candidate {
  const Lease* lease;
  double accesses;
};

/// The leases that fit beside `usage` and save the most accesses, as the best of taking them greedily by three
/// measures: accesses alone, for each byte, and for each byte and moment.
std::vector<const Lease*> best_selection(std::vector<Candidate> candidates, const std::vector<std::int64_t>& usage,
                                         std::int64_t limit) {
  std::vector<const Lease*> best;
  double most = -1;
  for (const int measure : {0, 1, 2}) {
    const auto worth = [&](const Candidate& candidate) {
      const Lease& lease = *candidate.lease;
      const auto moments = static_cast<double>(measure > 1 ? lease.last + 1 - lease.first : 1);
      return candidate.accesses / (measure > 0 ? ratio(lease.bytes, 1) * moments : 1);
    };
    std::stable_sort(candidates.begin(), candidates.end(),
                     [&](const Candidate& a, const Candidate& b) { return worth(a) > worth(b); });
    std::vector<std::int64_t> filled = usage;
    std::vector<const Lease*> taken;
    double saved = 0;
    for (const auto& [lease, accesses] : candidates) {
      const auto stay = std::span(filled).subspan(lease->first, lease->last + 1 - lease->first);
      if (*std::max_element(stay.begin(), stay.end()) + lease->bytes > limit) continue;
      for (std::int64_t& bytes : stay) bytes += lease->bytes;
      taken.push_back(lease);
      saved += accesses;
    }
    if (saved > most) {
      most = saved;
      best = std::move(taken);
    }
  }
  return best;
}

/// An elementwise job goes at the pace of its slower operand, so caching just one of them gains nothing.
void drop_half_cached_pairs(Program& program, std::vector<bool> movable) {
  for (const Job& job : program.jobs) {
    const std::vector<const Operand*> operands = program.reads(job);
    const auto in_dram = [&](const Operand* operand) {
      return program[*operand].bus != Bus::Sram && !program[*operand].is_constant;
    };
    if (!job.on_npu() || std::none_of(operands.begin(), operands.end(), in_dram)) continue;
    for (const Operand* operand : operands) {
      Buffer& buffer = program[*operand];
      const auto streams = [&](JobId id) {
        const Job& reader = program.jobs[id];
        return is_elementwise(reader.engine) || reader.inputs.front().buffer != operand->buffer;
      };
      if (movable[operand->buffer] && std::all_of(buffer.readers.begin(), buffer.readers.end(), streams))
        buffer.bus = Bus::External;
      movable[operand->buffer] = false;
    }
  }
}

}  // namespace

void copy_inputs_to_cache(Program& program, const Target& target, std::int64_t limit) {
  std::vector<Job> jobs;
  for (Job job : program.jobs) {
    if (job.weights && !job.weights->is_dense) {
      const Operand input = job.inputs.front();
      const Buffer& from = program[input];
      const bool from_outside = from.is_input || !only_npu(program, from.writers);
      if (from_outside && from.readers.size() == 1 && from.bytes() <= limit &&
          gains_from_input_copy(program, job, target)) {
        limit -= from.bytes();
        job.inputs.front() = {program.buffers.size(), input.part, input.part, input.bits};
        program.buffers.push_back({.shape = input.part, .bits = input.bits, .bus = Bus::Sram, .is_linear = true});
        jobs.push_back({.engine = Engine::Copy,
                        .source = job.source,
                        .inputs = {input},
                        .output = job.inputs.front(),
                        .repeats = job.repeats});
      }
    }
    jobs.push_back(std::move(job));
  }
  program.jobs = std::move(jobs);
  program.link();
}

void fill_cache(Program& program, const Schedule& schedule, const Target& target, std::int64_t limit) {
  const std::vector<std::int64_t> usage = Occupancy(program, schedule, Bus::Sram).usage();
  std::vector<bool> movable(program.buffers.size());
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    const BufferId result = program.jobs[id].tail().output.buffer;
    Buffer& buffer = program.buffers[result];
    if (buffer.writers.front() != id) continue;
    if (schedule[id].cascade || program.jobs[id].writes_scratch || buffer.bus == Bus::Sram || buffer.is_visible() ||
        !only_npu(program, buffer.writers) || !only_npu(program, buffer.readers))
      continue;
    movable[result] = true;
    buffer.bus = Bus::Sram;
  }

  // The cache does not outlast a return to the CPU.
  const Occupancy wishes(program, schedule, Bus::Sram);
  std::vector<std::size_t> returns;
  for (JobId id = 0; id < program.jobs.size(); ++id)
    if (!program.jobs[id].on_npu()) returns.push_back(wishes.moment_of(id));

  std::vector<Candidate> candidates;
  for (const Lease& lease : wishes.leases()) {
    if (lease.buffers.empty() || !movable[lease.buffers.front()]) continue;
    const auto next_return = std::lower_bound(returns.begin(), returns.end(), lease.first);
    if ((next_return == returns.end() || *next_return > lease.last) && lease.last - lease.first < 2 * kLongestStay)
      candidates.push_back({&lease, accesses(program, schedule, target, lease)});
    for (const BufferId id : lease.buffers) program.buffers[id].bus = Bus::External;
  }
  for (const Lease* lease : best_selection(std::move(candidates), usage, limit))
    for (const BufferId id : lease->buffers) program.buffers[id].bus = Bus::Sram;
  drop_half_cached_pairs(program, std::move(movable));
}

}  // namespace passlens::npu
