#include "passes/micro/split_cost.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "memory/micro_estimate.h"

namespace passlens::passes {
namespace {

using Value = Region::Value;

/// Optimised kernels take channels four at a time, and a single one would lose its per-channel scale.
constexpr int kChannelUnit = 4;
constexpr int kBalancingSteps = 3;

/// Cuts fall on multiples of this many rows.
int unit_of(const Region& region) {
  const Value& lead = region.values().front();
  const int unit = lead.is_contiguous ? aligned_rows(lead) : 1;
  return region.cuts_channels() ? std::max(unit, kChannelUnit) : unit;
}

/// Edges in proportion to the shares, at least one unit apart.
Ints edges_for(const std::vector<double>& shares, int rows, int unit) {
  const int units = rows / unit;
  const int count = static_cast<int>(shares.size());
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  Ints edges{0};
  double sum = 0;
  for (int index = 1; index < count; ++index) {
    sum += shares[index - 1];
    const auto edge = static_cast<int>(std::lround(sum / total * rows / unit));
    edges.push_back(unit * std::clamp(edge, edges.back() / unit + 1, units - (count - index)));
  }
  edges.push_back(rows);
  return edges;
}

void add_slice(SplitCost& cost) {
  // Its two constants are often shared.
  static const std::int64_t tail = memory::operator_tail_bytes(Kind::Slice) + memory::kTensorTailBytes;
  cost.tail += tail;
  ++cost.operators;
}

}  // namespace

bool SplitPricer::is_view(const Value& value, int rows_skipped) const {
  return aliasing_ == memory::Aliasing::Rows && value.is_contiguous &&
         rows_skipped * value.row_bytes % memory::kAlignment == 0;
}

bool SplitPricer::is_freed_in_parts(const Value& value) const {
  return value.producer < 0 && value.is_contiguous && !value.is_needed_later;
}

/// Follows the live bytes through one part, and returns their peak.
std::int64_t SplitPricer::run_part(const Split& split, int turn, std::int64_t& live, SplitCost& cost) {
  const Region& region = *split.region;
  const Region::Part& part = parts_[turn];
  const bool is_last = turn + 1 == split.count();
  // The rows of an input that the parts from some turn on still need.
  const auto pending = [&](int index, int from) {
    if (from == split.count()) return 0;
    const Range rows = parts_[from].needed[index];
    return split.backward ? rows.end : region.values()[index].rows - rows.begin;
  };

  std::int64_t peak = 0;
  for (int at = static_cast<int>(region.stages().size()) - 1; at >= 0; --at) {
    const Region::Stage& stage = region.stages()[at];
    const Value& result = region.values()[stage.output];
    const Range made = part.reaches[at].output;
    std::int64_t copies = 0;
    std::int64_t freed = 0;
    bool overwrites = false;
    for (int input = 0; input < std::ssize(stage.inputs); ++input) {
      const int index = stage.inputs[input];
      if (index < 0 || (input > 0 && index == stage.inputs[0])) continue;
      const Value& value = region.values()[index];
      const Range rows = value.axis == SplitRule::kWhole ? Range{0, 1} : part.rows_read(at, input);
      Range held = value.producer >= 0 ? part.reaches[value.producer].output : Range{0, value.rows};
      if (is_freed_in_parts(value)) held = {aligned_start(value, part.needed[index]), part.needed[index].end};
      const bool ends = value.last_reader == at;
      std::int64_t spent = 0;
      if (ends && value.producer >= 0) {
        spent = value.is_result() && held == part.kept[index] ? 0 : held.size() * value.row_bytes;
      } else if (ends && is_freed_in_parts(value)) {
        spent = (pending(index, turn) - pending(index, turn + 1)) * value.row_bytes;
      } else if (ends && is_last && !value.is_needed_later) {
        spent = value.rows * value.row_bytes;
      }
      const std::int64_t bytes = rows.size() * value.row_bytes;
      if (rows != held) {
        add_slice(cost);
        const bool copied = !is_view(value, rows.begin - held.begin);
        peak = std::max(peak, live + copies + (copied ? bytes : 0));
        // What the slice leaves behind is freed before the stage runs.
        const std::int64_t early = copied ? spent : std::max<std::int64_t>(0, spent - bytes);
        live -= early;
        spent -= early;
        copies += copied ? bytes : 0;
        overwrites = overwrites || copied;
      }
      freed += spent;
      overwrites = overwrites || (value.producer >= 0 && spent >= made.size() * result.row_bytes);
    }

    const std::int64_t bytes = made.size() * result.row_bytes;
    const Range kept = part.kept[stage.output];
    const bool in_place = stage.works_in_place && overwrites && aliasing_ != memory::Aliasing::None;
    peak = std::max(peak, live + copies + (in_place ? 0 : bytes));
    live += bytes - freed;
    if (result.is_result() && kept != made) {
      add_slice(cost);
      live += kept.size() * result.row_bytes;
      peak = std::max(peak, live);
      if (result.last_reader < 0) live -= bytes;
    }
    cost.macs += made.size() * stage.row_macs;
    cost.tail += stage.copy_tail;
  }
  return peak;
}

std::optional<SplitCost> SplitPricer::price(const Split& split, std::int64_t live_after) {
  static const std::int64_t join_tail = memory::operator_tail_bytes(Kind::Concatenation);
  const Region& region = *split.region;
  const int count = split.count();
  work_ += count * std::ssize(region.stages());
  if (std::ssize(parts_) < count) parts_.resize(count);
  for (int turn = 0; turn < count; ++turn) {
    if (!region.trace(split.rows(turn), parts_[turn])) return {};
  }

  SplitCost cost{.operators = (count - 1) * std::ssize(region.stages())};
  for (const Region::Stage& stage : region.stages()) {
    cost.macs -= region.values()[stage.output].rows * stage.row_macs;
    cost.tail -= stage.copy_tail;
  }
  std::int64_t live = live_after;
  std::int64_t copied_whole = 0;
  for (int index = 0; index < std::ssize(region.values()); ++index) {
    const Value& value = region.values()[index];
    const std::int64_t bytes = value.rows * value.row_bytes;
    if (value.producer < 0 && !value.is_needed_later) live += bytes;
    if (value.is_result()) {
      live -= bytes;
      cost.tail += join_tail;
      ++cost.operators;
      const auto is_in_place = [&](const Region::Part& part) { return is_view(value, part.kept[index].begin); };
      if (!std::all_of(parts_.begin(), parts_.begin() + count, is_in_place)) cost.peak = std::max(cost.peak, live_after + bytes);
    } else if (is_freed_in_parts(value)) {
      for (int turn = 0; turn < count; ++turn) add_slice(cost);
      if (!is_view(value, 0)) copied_whole = std::max(copied_whole, bytes);
    }
  }
  cost.peak = std::max(cost.peak, live + copied_whole);

  peaks_.resize(count);
  floors_.resize(count);
  for (int turn = 0; turn < count; ++turn) {
    const int index = split.backward ? count - 1 - turn : turn;
    floors_[index] = live;
    peaks_[index] = run_part(split, turn, live, cost);
    cost.peak = std::max(cost.peak, peaks_[index]);
  }
  return cost;
}

std::optional<SplitCost> SplitPricer::balance(Split& split, int count, std::int64_t live_after) {
  const int rows = split.region->rows();
  const int unit = unit_of(*split.region);
  if (rows / unit < count) return {};
  std::vector<double> shares(count, 1);
  std::optional<SplitCost> best;
  Split trial = split;
  trial.edges.clear();
  for (int step = 0; step < kBalancingSteps; ++step) {
    Ints edges = edges_for(shares, rows, unit);
    if (edges == trial.edges) break;
    trial.edges = std::move(edges);
    const std::optional<SplitCost> cost = price(trial, live_after);
    if (!cost) break;
    if (!best || cost->peak < best->peak) {
      best = cost;
      split.edges = trial.edges;
    }
    // Each part's peak is taken to grow evenly with its rows; level them.
    const double mean = std::accumulate(peaks_.begin(), peaks_.end(), 0.0) / count;
    for (int index = 0; index < count; ++index) {
      const double height = trial.edges[index + 1] - trial.edges[index];
      const auto working = static_cast<double>(std::max<std::int64_t>(1, peaks_[index] - floors_[index]));
      shares[index] = height * std::clamp(1 + (mean - static_cast<double>(peaks_[index])) / working, 0.3, 3.0);
    }
  }
  return best;
}

void SplitPricer::polish(Split& split, std::int64_t live_after) {
  const int unit = unit_of(*split.region);
  const auto ranked_peaks = [&](const Split& trial) {
    std::vector<std::int64_t> peaks;
    if (const auto cost = price(trial, live_after)) {
      peaks = peaks_;
      peaks.push_back(cost->peak);
      std::sort(peaks.rbegin(), peaks.rend());
    }
    return peaks;
  };
  std::vector<std::int64_t> best = ranked_peaks(split);
  constexpr int kMostSweeps = 12;
  for (int sweep = 0, moves = 1; sweep < kMostSweeps && moves > 0; ++sweep) {
    moves = 0;
    // Each move takes one unit of rows from one part and gives it to another.
    for (int from = 0; from < split.count(); ++from) {
      for (int to = 0; to < split.count(); ++to) {
        if (from == to || split.edges[from + 1] - split.edges[from] < 2 * unit) continue;
        Split trial = split;
        for (int edge = std::min(from, to) + 1; edge <= std::max(from, to); ++edge) {
          trial.edges[edge] += from < to ? -unit : unit;
        }
        if (auto peaks = ranked_peaks(trial); !peaks.empty() && peaks < best) {
          best = std::move(peaks);
          split = std::move(trial);
          ++moves;
        }
      }
    }
  }
}

}  // namespace passlens::passes
