#include "npu/arrange.h"

#include <algorithm>
#include <utility>

namespace passlens::npu {
namespace {

/// A CPU job moves past at most this many others, which keeps the work linear.
constexpr std::size_t kFurthestMove = 512;

void keep_in_order(Program& program, const std::vector<JobId>& order) {
  std::vector<Job> jobs;
  jobs.reserve(order.size());
  for (const JobId id : order) jobs.push_back(std::move(program.jobs[id]));
  program.jobs = std::move(jobs);
  program.link();
}

template <typename Predicate>
bool all_results(const Job& job, Predicate predicate) {
  return predicate(job.tail().output.buffer) &&
         std::all_of(job.more_outputs.begin(), job.more_outputs.end(), predicate);
}

bool reads_from(const Program& program, JobId reader, JobId writer) {
  return !all_results(program.jobs[writer], [&](BufferId buffer) {
    const std::vector<JobId>& readers = program.buffers[buffer].readers;
    return !std::binary_search(readers.begin(), readers.end(), reader);
  });
}

bool needs_linear(const Program& program, const Job& job, const Operand& operand, bool writes, const Target& target) {
  const bool u85 = target.series() == Series::U85;
  if (operand.breaks_bricks || !job.on_npu() || job.engine == Engine::Gather) return true;
  if (!writes && job.engine == Engine::ReduceSum && operand.bits == 32) return true;
  if (!u85 &&
      (job.engine == Engine::Transpose || (job.engine == Engine::Copy && !job.rescales && job.output.bits > 16)))
    return true;
  if (writes) return false;

  // Bricks work only if every job sees the same width and depth.
  const Buffer& buffer = program[operand];
  const Box& written =
      buffer.writers.empty() ? operand.whole : program.jobs[buffer.writers.front()].tail().output.whole;
  return operand.part.w != written.w || operand.part.c != written.c;
}

}  // namespace

void order_jobs(Program& program) {
  struct Visit {
    JobId job;
    bool is_ready;
  };
  std::vector<Visit> stack;
  std::vector<bool> seen(program.jobs.size());
  const auto request = [&](BufferId buffer) {
    const std::vector<JobId>& writers = program.buffers[buffer].writers;
    // The first writer is visited last, so once it is seen they all are.
    if (writers.empty() || seen[writers.front()]) return;
    for (const JobId writer : writers)
      if (!seen[writer]) stack.push_back({writer, false});
  };
  for (const BufferId buffer : program.outputs) request(buffer);
  for (JobId id = program.jobs.size(); id-- > 0;)
    if (program.jobs[id].has_effects) stack.push_back({id, false});

  std::vector<JobId> order;
  while (!stack.empty()) {
    const Visit visit = stack.back();
    stack.pop_back();
    if (visit.is_ready) order.push_back(visit.job);
    if (seen[visit.job]) continue;
    seen[visit.job] = true;
    stack.push_back({visit.job, true});
    for (const Operand& operand : program.jobs[visit.job].inputs) request(operand.buffer);
  }
  keep_in_order(program, order);
}

void group_cpu_jobs(Program& program) {
  std::vector<bool> is_early(program.jobs.size());
  std::vector<JobId> early;
  std::vector<JobId> middle;
  std::vector<JobId> late;
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    const Job& job = program.jobs[id];
    is_early[id] = !job.on_npu() && std::all_of(job.inputs.begin(), job.inputs.end(), [&](const Operand& operand) {
      const std::vector<JobId>& writers = program[operand].writers;
      return writers.empty() || (writers.size() == 1 && is_early[writers.front()]);
    });
    const bool is_late = !job.on_npu() && all_results(job, [&](BufferId buffer) {
      return (program.buffers[buffer].is_output || job.has_effects) && program.buffers[buffer].readers.empty();
    });
    (is_early[id] ? early : is_late ? late : middle).push_back(id);
  }
  if (std::all_of(program.jobs.begin(), program.jobs.end(), [](const Job& job) { return job.on_npu(); })) return;

  // Each of the others waits for as long as the NPU has work that does not need it.
  for (std::size_t start = middle.size(); start-- > 0;) {
    if (program.jobs[middle[start]].on_npu()) continue;
    for (std::size_t at = start; at + 1 < std::min(middle.size(), start + kFurthestMove); ++at) {
      if (!program.jobs[middle[at + 1]].on_npu() || reads_from(program, middle[at + 1], middle[at])) break;
      std::swap(middle[at], middle[at + 1]);
    }
  }
  early.insert(early.end(), middle.begin(), middle.end());
  early.insert(early.end(), late.begin(), late.end());
  keep_in_order(program, early);
}

void choose_layouts(Program& program, const Target& target) {
  for (Buffer& buffer : program.buffers) buffer.is_linear = buffer.is_visible();
  for (const Job& job : program.jobs) {
    for (const Operand* operand : program.reads(job))
      program[*operand].is_linear |= needs_linear(program, job, *operand, false, target);
    program[job.tail().output].is_linear |= needs_linear(program, job, job.tail().output, true, target);
    for (const BufferId buffer : job.more_outputs) program.buffers[buffer].is_linear = true;
  }
}

}  // namespace passlens::npu
