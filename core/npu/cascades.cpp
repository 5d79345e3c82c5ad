#include "npu/cascades.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "npu/occupancy.h"
#include "npu/staging.h"

namespace passlens::npu {
namespace {

/// A chain longer than this is cut, which keeps the search linear.
constexpr JobId kLongestCascade = 256;

/// A job as the search for cascades sees it.
struct Member {
  std::int64_t rows = 0;
  std::int64_t weight_bytes = 0;
  /// SRAM for its own input and output when it runs alone, and for everything else at that time.
  std::int64_t own_bytes = 0;
  std::int64_t other_bytes = 0;
};

struct Cascade {
  JobId first = 0;
  JobId last = 0;
  std::int64_t bytes = 0;
};

bool can_run_in_strips(const Program& program, const Job& job, std::int64_t rows) {
  const bool convolves = job.weights && !job.weights->is_dense && job.sweep.upscale == Sweep::Upscale::None;
  const bool pools = job.engine == Engine::MaxPool || job.engine == Engine::AveragePool;
  return (convolves || pools || is_elementwise(job.engine)) && job.chain.empty() && job.repeats == 1 &&
         !job.transposed && rows < job.output.part.h && !program[program.main_input(job)].is_constant;
}

/// Whether the job is the only reader of all that the one before it writes, and in the same shape.
bool follows(const Program& program, JobId id) {
  const Operand& written = program.jobs[id - 1].output;
  const Buffer& buffer = program[written];
  if (!program.jobs[id].on_npu() || buffer.readers.size() != 1 || buffer.writers.size() != 1) return false;
  const Operand& read = program.main_input(program.jobs[id]);
  return read.buffer == written.buffer && read.whole == written.whole && !written.is_slice && !buffer.is_linear;
}

/// The jobs from `first` on, each with the height of its strips.
class Search {
 public:
  Search(const Program& program, const Target& target, const Occupancy& occupancy, JobId first,
         std::vector<Member> members)
      : program_(program), target_(target), occupancy_(occupancy), first_(first), members_(std::move(members)) {}

  Member& operator[](JobId id) { return members_[id - first_]; }
  const Member& operator[](JobId id) const { return members_[id - first_]; }
  JobId end() const { return first_ + members_.size(); }

  /// Every job is in one of the results; those of one job are no cascade.
  std::vector<Cascade> partition(std::int64_t goal) const {
    std::vector<Cascade> cascades;
    for (JobId id = first_; id < end(); id = cascades.back().last + 1) {
      cascades.push_back(best_from(id, goal));
      // There is no use in going below what some other part of the model needs anyway.
      if (!target_.dedicated_sram() && program_.jobs[id].on_npu()) goal = std::max(goal, cascades.back().bytes);
    }
    return cascades;
  }

  void apply(const std::vector<Cascade>& cascades, Schedule& schedule) const {
    for (const Cascade& cascade : cascades) {
      for (JobId id = cascade.first; id <= cascade.last; ++id) {
        const Job& job = program_.jobs[id];
        const bool alone = cascade.first == cascade.last;
        if (alone && !schedule[id].cascade) continue;
        Plan& plan = schedule[id] = plan_job(program_, job, alone ? job.output.part.h : (*this)[id].rows, target_);
        if (alone) continue;
        plan.cascade = cascade.first;
        if ((*this)[id].weight_bytes > 0)
          plan.staging = {job.output.part.c, job.output.part.c, {(*this)[id].weight_bytes, 0}};
        if (id == cascade.last) continue;
        plan.rolling_bytes = rolling_bytes(id);
        plan.rolls_in_place = id > cascade.first && rolls_in_place(id);
      }
    }
  }

 private:
  std::int64_t alone_bytes(JobId id) const { return (*this)[id].own_bytes + (*this)[id].other_bytes; }

  /// The buffer between a job and the next holds a strip of each, in whole strips of the reader.
  std::int64_t rolling_bytes(JobId id) const {
    const Operand& written = program_.jobs[id].output;
    const std::int64_t read = std::min(program_.jobs[id + 1].sweep.rows_for((*this)[id + 1].rows), written.part.h);
    const Box rows{round_up((*this)[id].rows + read, read), written.part.w, round_up(written.part.c, kBrick)};
    return rows.volume() * written.bits / 8;
  }

  bool rolls_in_place(JobId id) const {
    const Job& job = program_.jobs[id];
    return may_overwrite(program_, job, program_.main_input(job)) && rolling_bytes(id - 1) == rolling_bytes(id);
  }

  /// What else is in SRAM at the job, apart from the cascade's own input.
  std::int64_t bystanders(JobId id, const Lease* input) const {
    const Job& job = program_.jobs[id];
    const bool counted = input != nullptr && occupancy_.moment_of(id) <= input->last &&
                         occupancy_.lease_of(program_.main_input(job).buffer) != input &&
                         occupancy_.lease_of(job.output.buffer) != input;
    return std::max<std::int64_t>((*this)[id].other_bytes - (counted ? input->bytes : 0), 0);
  }

  Cascade best_from(JobId first, std::int64_t goal) const {
    Cascade best{first, first, alone_bytes(first)};
    if (!can_run_in_strips(program_, program_.jobs[first], (*this)[first].rows)) return best;
    const Operand& input = program_.main_input(program_.jobs[first]);
    std::int64_t held = (program_[input].bus == Bus::Sram ? program_[input].bytes() : 0) + (*this)[first].weight_bytes;
    std::int64_t others = std::max<std::int64_t>((*this)[first].other_bytes, 0);

    for (JobId id = first + 1; id < std::min(end(), first + kLongestCascade); ++id) {
      const Job& job = program_.jobs[id];
      if (!follows(program_, id) || !can_run_in_strips(program_, job, (*this)[id].rows)) break;
      held += (*this)[id].weight_bytes + (id - 1 > first && rolls_in_place(id - 1) ? 0 : rolling_bytes(id - 1));
      others = std::max(others, bystanders(id, occupancy_.lease_of(input.buffer)));
      const std::int64_t result = program_[job.output].bytes();
      if (target_.dedicated_sram()) {
        // The cascade goes on for as long as the tensors would not fit in the cache whole.
        const Operand& read = program_.main_input(job);
        const std::int64_t whole = program_[read].bytes() + (may_overwrite(program_, job, read) ? 0 : result);
        if (whole + (*this)[id].other_bytes < goal || held + others > goal) break;
        best = {first, id, held + others};
        continue;
      }
      if (held + others + result < std::max(best.bytes, alone_bytes(id))) best = {first, id, held + others + result};
      if (std::max(alone_bytes(id), best.bytes) < goal || held + others > best.bytes) break;
    }
    return best;
  }

  const Program& program_;
  const Target& target_;
  const Occupancy& occupancy_;
  JobId first_;
  std::vector<Member> members_;
};

/// The SRAM that a job's main input and its result take.
std::int64_t own_bytes(const Program& program, const Job& job, const Occupancy& occupancy, bool may_share) {
  if (job.inputs.empty()) return 0;
  const auto in_sram = [&](const Operand& operand) {
    return program[operand].bus == Bus::Sram && !program[operand].is_constant ? program[operand].bytes() : 0;
  };
  const Operand& input = program.main_input(job);
  const Operand& output = job.tail().output;
  const bool shared = may_share && occupancy.lease_of(input.buffer) == occupancy.lease_of(output.buffer);
  return in_sram(input) + (shared ? 0 : in_sram(output));
}

/// The members of an existing cascade, with the weights that it would stage.
std::vector<Member> members_of(const Program& program, const Schedule& schedule, const Occupancy& occupancy,
                               JobId first, JobId end) {
  const Buffer& input = program[program.main_input(program.jobs[first])];
  const Buffer& output = program[program.jobs[end - 1].output];
  const std::int64_t input_bytes = input.bus == Bus::Sram ? input.bytes() : 0;
  std::int64_t others = occupancy.during(first) - input_bytes - (output.bus == Bus::Sram ? output.bytes() : 0);
  for (JobId id = first; id < end; ++id) others -= schedule[id].rolls_in_place ? 0 : schedule[id].rolling_bytes;
  others = std::max<std::int64_t>(others, 0);

  std::vector<Member> members;
  for (JobId id = first; id < end; ++id) {
    const std::int64_t lingering = id > first && input.readers.size() > 1 ? input_bytes : 0;
    members.push_back({schedule[id].rows, schedule[id].staged_bytes(),
                       own_bytes(program, program.jobs[id], occupancy, false), others + lingering});
  }
  return members;
}

/// The most SRAM that any part needs, or more than any limit if a lone job does not fit with both its tensors.
std::int64_t peak_of(const Program& program, const Search& search, const std::vector<Cascade>& cascades) {
  std::int64_t peak = 0;
  for (const Cascade& cascade : cascades) {
    const Job& job = program.jobs[cascade.first];
    std::int64_t alone = search[cascade.first].other_bytes + program[job.output].bytes();
    for (const Operand& operand : job.inputs) alone += program[operand].bytes();
    peak = std::max(peak, cascade.first == cascade.last ? alone : cascade.bytes);
  }
  return peak;
}

void widen(const Program& program, Search search, JobId first, std::int64_t limit, Schedule& schedule) {
  const JobId last = search.end() - 1;
  const std::int64_t tallest = divide_up(program.jobs[last].output.part.h, 2);
  const std::int64_t unit = program.jobs[last].sweep.scale();
  std::ptrdiff_t most_cascades = 0;
  const auto set_rows = [&](std::int64_t rows) {
    for (JobId id = last + 1; id-- > first;) {
      const Job& job = program.jobs[id];
      search[id].rows = rows = std::min(round_up(rows, job.sweep.scale()), job.output.part.h);
      rows = std::max<std::int64_t>(rows / job.sweep.scale(), 1) * job.sweep.stride_h;
    }
  };

  std::int64_t best = 0;
  // Steps grow with the height, so that a very tall tensor takes no longer.
  for (std::int64_t rows = round_up(search[last].rows + 1, unit); rows <= tallest; rows += unit * (1 + rows / 128)) {
    set_rows(rows);
    const std::vector<Cascade> cascades = search.partition(limit);
    const auto count =
        std::count_if(cascades.begin(), cascades.end(), [](const Cascade& c) { return c.first < c.last; });
    if (most_cascades == 0) most_cascades = count;
    if (count > most_cascades || peak_of(program, search, cascades) > limit) break;
    best = rows;
    if (count == 0) break;
  }
  if (best == 0) return;
  set_rows(best);
  search.apply(search.partition(limit), schedule);
}

}  // namespace

void form_cascades(const Program& program, const Target& target, std::int64_t goal, Schedule& schedule) {
  const Occupancy occupancy(program, schedule, Bus::Sram);
  std::vector<Member> members;
  for (JobId id = 0; id < program.jobs.size(); ++id) {
    const Job& job = program.jobs[id];
    // A strip must be enough for the next job to advance by one row.
    const std::int64_t rows = id + 1 < program.jobs.size() ? program.jobs[id + 1].sweep.stride_h : 1;
    const std::int64_t own = own_bytes(program, job, occupancy, true);
    members.push_back({round_up(rows, job.sweep.scale()), 0, own, occupancy.during(id) - own});
  }
  const Search search(program, target, occupancy, 0, std::move(members));
  search.apply(search.partition(goal), schedule);
}

void widen_cascades(const Program& program, const Target& target, std::int64_t limit, Schedule& schedule) {
  const Occupancy occupancy(program, schedule, Bus::Sram);
  // Which weights a cascade would stage is tried out on a copy; the real decision follows for all jobs together.
  Schedule trial = schedule;
  stage_weights(program, target, occupancy, limit, trial);
  for (JobId first = 0, end = 1; first < trial.size(); first = end++) {
    if (!trial[first].cascade) continue;
    while (end < trial.size() && trial[end].cascade == first) ++end;
    widen(program, Search(program, target, occupancy, first, members_of(program, trial, occupancy, first, end)), first,
          limit, schedule);
  }
}

}  // namespace passlens::npu
