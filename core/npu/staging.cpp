#include "npu/staging.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "npu/timing.h"

namespace passlens::npu {
namespace {

/// A wait this short is accepted where nothing runs that could hide it.
constexpr double kTolerableWait = 1000;

/// What a job would spend on each thing, if nothing else held it up.
struct Forecast {
  double compute = 0;
  /// For weights that are not in SRAM yet.
  double waiting = 0;
  double weight_reads = 0;
  double input_bytes = 0;
  double last_slice = 0;
  int slices = 0;
};

/// One job with weights, and the choice of how to bring them in.
class Stager {
 public:
  Stager(const Program& program, const Job& job, const Plan& plan, const Target& target)
      : program_(program),
        job_(job),
        plan_(plan),
        target_(target),
        timing_(program, job, plan.blocking, target),
        depth_(job.output.part.c),
        strips_(divide_up(job.output.part.h, plan.rows)),
        reads_(ratio(timing_.weight_reads(whole_piece(job, target.constants)) * strips_, 1)),
        copy_(copy_cycles(target, plan.weights.bytes())),
        in_place_(forecast({depth_, depth_}, 0)),
        compute_bound_(in_place_.compute > all_reads(target.constants)) {}

  /// `before` is the plan of the NPU job that runs just before, if there is one.
  std::optional<Staging> choose(const Plan* before, bool may_prefetch, std::int64_t room, double& last_slice) const {
    if (all_reads(Bus::Sram) >= all_reads(target_.constants)) return std::nullopt;
    const double spare = before != nullptr ? before->spare_cycles : 0;
    const double smallest = copy_ * ratio(std::min(depth_, kBrick), depth_);
    const bool starts_cold =
        before == nullptr && reads_ > 1 && (smallest < all_reads(target_.constants) / 10 || smallest <= kTolerableWait);
    // Weights that a run of jobs shares are copied once.
    const bool shared = job_.repeats > 1 && job_.weights->is_reused && plan_.weights.bytes() <= room;

    std::optional<Staging> staging;
    const double unhidden = std::max(copy_ - spare, 0.0);
    const bool pays = all_reads(Bus::Sram) + unhidden < all_reads(target_.constants);
    if (shared || plan_.cascade || job_.transposed) {
      const bool hidden = unhidden < copy_ / 20 || unhidden / ratio(strips_, 1) < kTolerableWait;
      if ((shared || hidden || starts_cold) && (pays || !compute_bound_)) staging = {depth_, depth_};
    } else if (starts_cold || pays || depth_ / plan_.blocking.output.c > 2 ||
               (may_prefetch && smallest < spare && reads_ > 1)) {
      staging = cut(spare, room);
    }
    if (!staging || !give_buffers(*staging, room)) return std::nullopt;

    staging->prefetches = may_prefetch && before != nullptr && staging->buffers[0] < before->spare_bytes;
    const Forecast staged = forecast(*staging, staging->prefetches ? spare : starts_cold ? kTolerableWait : 0);
    last_slice = staged.last_slice;
    return shared || is_faster(*staging, staged, before, room, starts_cold) ? staging : std::nullopt;
  }

  bool gains_from_input_copy() const {
    const Operand& input = job_.inputs.front();
    const double from_dram = input_reads(in_place_, Bus::External);
    if (in_place_.input_bytes <= ratio(input.part.volume() * input.bits, 8) ||
        in_place_.compute >= std::max(from_dram, in_place_.weight_reads) || all_reads(Bus::Sram) > from_dram)
      return false;
    Job copy{Engine::Copy, job_.source, {input}, input};
    const Blocking blocking = choose_blocking(copy, input.part.h, false, target_);
    const double copying = Timing(program_, copy, blocking, target_).busy(whole_piece(copy, Bus::Sram)).cycles;
    return copying + input_reads(in_place_, Bus::Sram) < from_dram;
  }

 private:
  Stream stream() const { return plan_.weights.fast ? Stream::FastWeights : Stream::Weights; }
  double all_reads(Bus bus) const {
    return reads_ * read_cycles(target_, bus, stream(), ratio(plan_.weights.bytes(), 1));
  }
  double input_reads(const Forecast& forecast, Bus bus) const {
    return read_cycles(target_, bus, Stream::Input, forecast.input_bytes) * ratio(job_.output.part.h, plan_.rows);
  }

  /// The weights are read in place if `staging` has no buffers. The first copy overlaps `spare` cycles of other work.
  Forecast forecast(const Staging& staging, double spare) const {
    const Bus bus = staging.bytes() > 0 ? Bus::Sram : target_.constants;
    Piece piece = whole_piece(job_, bus);
    piece.output = job_.output.part.with_height(plan_.rows);
    piece.input.h = std::min(piece.input.h, job_.sweep.rows_for(plan_.rows));
    const double reads = ratio(timing_.weight_reads(piece), 1);
    Forecast result;
    for (std::int64_t done = 0; done < depth_; done += piece.output.c, ++result.slices) {
      piece.output.c = std::min(done == 0 ? staging.first : staging.later, depth_ - done);
      piece.is_first = done == 0;
      piece.is_last = done + piece.output.c == depth_;
      const std::int64_t bytes = slice_bytes(job_, plan_, piece.output.c);
      if (staging.bytes() > 0) result.waiting += std::max(copy_cycles(target_, bytes) - spare, 0.0);
      result.last_slice = timing_.busy(piece).cycles;
      result.compute += result.last_slice;
      result.weight_reads += reads * read_cycles(target_, bus, stream(), ratio(bytes, 1));
      result.input_bytes += timing_.elements_read(piece, 0) * job_.inputs.front().bits / 8;
      spare = staging.buffers[1] > 0 ? result.last_slice : 0;
    }
    const double strips = ratio(job_.output.part.h, plan_.rows);
    result.compute *= strips;
    result.weight_reads *= strips;
    return result;
  }

  /// The first slice is what can be copied during the job before; each later one, what can be during the first.
  std::optional<Staging> cut(double spare, std::int64_t room) const {
    const double brick = std::min(ratio(kBrick, depth_), 1.0);
    const double half_room = ratio(room / 2, plan_.weights.bytes());
    double share = std::min(spare / copy_, 1.0);
    if (1 - std::floor(share / brick) * brick < brick / 2)
      share = 1;
    else if (compute_bound_ && share > 0.5 && share < 1)
      share = std::clamp(ratio(round_up(depth_ / 2, kBrick), depth_), 0.5, 1.0);
    share = std::min(std::max(share, brick), half_room);

    const std::int64_t unit = std::max(kBrick, plan_.blocking.micro.c);
    const auto channels = [&](double part) {
      return static_cast<std::int64_t>(std::min(part, 1.0) * ratio(depth_, 1));
    };
    Staging staging{std::max(round_down(channels(share), unit), kBrick), depth_};
    if (share >= 1 || staging.first >= depth_) return Staging{depth_, depth_};

    Piece piece = whole_piece(job_, Bus::Sram);
    piece.output.c = staging.first;
    piece.is_last = false;
    const std::int64_t block = plan_.blocking.output.c;
    staging.later = round_up(std::max(channels(timing_.busy(piece).cycles / copy_), kBrick), block);
    if (ratio(staging.later, depth_) > half_room) staging.later = channels(half_room);
    while (true) {
      staging.later = std::max(round_down(staging.later, staging.later > block ? block : unit), unit);
      const std::int64_t largest = std::max(staging.first, std::min(staging.later, depth_ - staging.first));
      if (slice_bytes(job_, plan_, largest) <= room / 2 || (staging.first == kBrick && staging.later == unit)) break;
      if (staging.later > std::max(staging.first, unit))
        staging.later = round_up(staging.later / 2, unit);
      else if (staging.first > kBrick)
        staging.first = round_up(staging.first / 2, kBrick);
    }
    // Slices much thinner than a block leave the multipliers idle.
    const bool starves =
        staging.first + staging.later < depth_ && ratio(staging.later, round_up(staging.later, block)) < 0.3;
    return starves && compute_bound_ ? std::nullopt : std::optional(staging);
  }

  bool give_buffers(Staging& staging, std::int64_t room) const {
    const std::int64_t rest = depth_ - staging.first;
    const std::int64_t second = std::min(staging.later, rest);
    const std::int64_t third = std::min(staging.later, rest - second);
    staging.buffers = {slice_bytes(job_, plan_, std::max(staging.first, third)), slice_bytes(job_, plan_, second)};
    staging.last_buffer = static_cast<std::size_t>(divide_up(rest, staging.later) % 2);
    if (staging.bytes() > room) {
      staging.buffers = {std::max(staging.buffers[0], staging.buffers[1]), 0};
      staging.last_buffer = 0;
    }
    return staging.bytes() <= room;
  }

  bool is_faster(const Staging& staging, const Forecast& staged, const Plan* before, std::int64_t room,
                 bool starts_cold) const {
    const Operand& input = job_.inputs.front();
    const bool from_rows = plan_.cascade && before != nullptr && before->rolling_bytes > 0;
    double inputs = input_reads(staged, from_rows ? Bus::Sram : program_[input].bus);
    double after = std::max({staged.compute + staged.waiting, staged.weight_reads, inputs});
    if (program_[input].bus != Bus::Sram && !from_rows && !program_[input].writers.empty()) {
      // The input competes with the weights for a dedicated SRAM.
      const std::int64_t input_bytes = input.part.volume() * input.bits / 8;
      const double input_cached =
          std::max({in_place_.compute, in_place_.weight_reads, input_reads(in_place_, Bus::Sram)});
      if (input_bytes + staging.bytes() <= room)
        inputs = input_reads(staged, Bus::Sram);
      else if (before != nullptr && input_bytes < before->spare_bytes && input_cached < inputs)
        return false;
      after = std::max({staged.compute + staged.waiting, staged.weight_reads, inputs});
    }

    if (compute_bound_ && staged.waiting / staged.slices < kTolerableWait) after -= staged.waiting;
    if (compute_bound_ && starts_cold && staged.slices > 1 && after == staged.compute + staged.waiting)
      after -= staged.slices * kTolerableWait / 2;
    const double unstaged = std::max({in_place_.compute, in_place_.weight_reads, inputs});
    return after <= unstaged && (reads_ > 1 || copy_ + staged.weight_reads <= unstaged);
  }

  const Program& program_;
  const Job& job_;
  const Plan& plan_;
  const Target& target_;
  Timing timing_;
  std::int64_t depth_;
  std::int64_t strips_;
  double reads_;
  /// Cycles to copy all the weights.
  double copy_;
  Forecast in_place_;
  bool compute_bound_;
};

}  // namespace

std::int64_t slice_bytes(const Job& job, const Plan& plan, std::int64_t channels) {
  return round_up(std::llround(ratio(plan.weights.bytes(), 1) * ratio(channels, job.output.part.c)), kAlignment);
}

bool gains_from_input_copy(const Program& program, const Job& job, const Target& target) {
  const Plan plan = plan_job(program, job, job.output.part.h, target);
  return Stager(program, job, plan, target).gains_from_input_copy();
}

void stage_weights(const Program& program, const Target& target, const Occupancy& occupancy, std::int64_t limit,
                   Schedule& schedule) {
  // The jobs of a cascade run interleaved, so all their weights are in SRAM at once. Like Vela, this
  // leaves room both for what earlier members have just staged and for what they were expected to.
  std::int64_t in_cascade = 0;
  for (JobId id = 0; id < schedule.size(); ++id) {
    const Job& job = program.jobs[id];
    if (!job.on_npu()) continue;
    Plan& plan = schedule[id];
    const bool leads = !plan.cascade || *plan.cascade == id;
    if (leads) in_cascade = 0;
    const std::int64_t room =
        std::max<std::int64_t>(limit - (occupancy.during(id) - plan.staged_bytes()) - in_cascade, 0);

    plan.staging.reset();
    plan.spare_bytes = room;
    plan.spare_cycles = Timing(program, job, plan.blocking, target).busy(whole_piece(job, target.constants)).cycles;
    if (!job.weights || target.constants == Bus::Sram || job.output.part.c > kLongestAxis) continue;

    const Plan* before = id > 0 && program.jobs[id - 1].on_npu() ? &schedule[id - 1] : nullptr;
    double last_slice = 0;
    plan.staging = Stager(program, job, plan, target).choose(before, id > 0 && leads, room, last_slice);
    if (!plan.staging) continue;
    in_cascade += plan.staging->bytes();
    plan.spare_cycles = last_slice;
    plan.spare_bytes -= plan.staging->buffers.at(plan.staging->last_buffer);
  }
}

}  // namespace passlens::npu
