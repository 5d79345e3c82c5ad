#include "npu/cache.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "npu/occupancy.h"
#include "npu/staging.h"
#include "npu/timing.h"

namespace passlens::npu {
namespace {

/// A tensor that waits for more steps than this would block the cache for little gain.
constexpr std::size_t kLongestStay = 512;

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

/// One way of choosing among the candidates seen so far.
struct Choice {
  double saved = 0;
  /// The chosen leases that have not ended, by when they do.
  std::vector<const Lease*> live;
  /// The latest entry of the history that it made.
  std::optional<std::size_t> latest;
};

bool has_room(const Choice& choice, const Lease& lease, const std::vector<std::int64_t>& usage, std::int64_t limit) {
  std::int64_t held = lease.bytes;
  auto other = choice.live.rbegin();
  for (std::size_t moment = lease.last + 1; moment-- > lease.first;) {
    for (; other != choice.live.rend() && (*other)->last >= moment; ++other) held += (*other)->bytes;
    if (usage[moment] + held > limit) return false;
  }
  return true;
}

/// Of choices that leave the same leases live, only the best can win.
void keep_the_best(std::vector<Choice>& choices, std::size_t moment) {
  constexpr std::size_t kBeam = 24;
  std::stable_sort(choices.begin(), choices.end(), [](const Choice& a, const Choice& b) { return a.saved > b.saved; });
  std::vector<Choice> kept;
  for (Choice& choice : choices) {
    std::erase_if(choice.live, [&](const Lease* lease) { return lease->last < moment; });
    const auto same = [&](const Choice& other) { return other.live == choice.live; };
    if (kept.size() < kBeam && std::none_of(kept.begin(), kept.end(), same)) kept.push_back(std::move(choice));
  }
  choices = std::move(kept);
}

/// The leases that fit beside `usage` and save the most accesses, by a beam search in order of time.
std::vector<const Lease*> best_selection(const std::vector<Candidate>& candidates,
                                         const std::vector<std::int64_t>& usage, std::int64_t limit) {
  std::vector<std::pair<const Lease*, std::optional<std::size_t>>> history;
  std::vector<Choice> choices(1);
  for (const auto& [lease, accesses] : candidates) {
    keep_the_best(choices, lease->first);
    for (std::size_t index = 0, end = choices.size(); index < end; ++index) {
      if (!has_room(choices[index], *lease, usage, limit)) continue;
      Choice taking = choices[index];
      taking.saved += accesses;
      const auto ends_sooner = [](const Lease* a, const Lease* b) { return a->last < b->last; };
      taking.live.insert(std::upper_bound(taking.live.begin(), taking.live.end(), lease, ends_sooner), lease);
      history.emplace_back(lease, std::exchange(taking.latest, history.size()));
      choices.push_back(std::move(taking));
    }
  }
  keep_the_best(choices, usage.size());
  std::vector<const Lease*> chosen;
  for (auto entry = choices.front().latest; entry; entry = history[*entry].second)
    chosen.push_back(history[*entry].first);
  return chosen;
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
    const bool may_stay =
        (next_return == returns.end() || *next_return > lease.last) && lease.last - lease.first < 2 * kLongestStay;
    // Where everything fits there is nothing to choose.
    const auto wished = [&](std::size_t moment) {
      return wishes.usage().begin() + static_cast<std::ptrdiff_t>(moment);
    };
    if (may_stay && *std::max_element(wished(lease.first), wished(lease.last + 1)) <= limit) continue;
    if (may_stay) candidates.push_back({&lease, accesses(program, schedule, target, lease)});
    for (const BufferId id : lease.buffers) program.buffers[id].bus = Bus::External;
  }
  for (const Lease* lease : best_selection(candidates, usage, limit))
    for (const BufferId id : lease->buffers) program.buffers[id].bus = Bus::Sram;
  drop_half_cached_pairs(program, std::move(movable));
}

}  // namespace passlens::npu
