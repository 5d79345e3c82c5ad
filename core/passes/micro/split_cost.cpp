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

/// Follows the live bytes through one part of a split.
class SplitPricer::Walk {
 public:
  Walk(const SplitPricer& pricer, const Split& split, int turn, std::int64_t& live, SplitCost& cost)
      : pricer_(pricer),
        split_(split),
        region_(*split.region),
        part_(pricer.parts_[turn]),
        turn_(turn),
        live_(live),
        cost_(cost) {}

  /// Returns the peak.
  std::int64_t run() {
    for (int at = static_cast<int>(region_.stages().size()) - 1; at >= 0; --at) {
      const Region::Stage& stage = region_.stages()[at];
      Operands operands;
      for (int input = 0; input < std::ssize(stage.inputs); ++input) {
        const int index = stage.inputs[input];
        if (index >= 0 && (input == 0 || index != stage.inputs[0])) read(at, input, operands);
      }
      compute(at, operands);
    }
    return peak_;
  }

 private:
  /// Bytes, summed over the inputs of one stage.
  struct Operands {
    std::int64_t copied = 0;
    std::int64_t freed = 0;
    /// Of those freed, the ones that were a part of the region's input.
    std::int64_t freed_input = 0;
    /// The largest buffer that the result could replace.
    std::int64_t reusable = 0;
  };

  /// The rows of an input that the parts from some turn on still need.
  int pending(int index, int from) const {
    if (from == split_.count()) return 0;
    const Range rows = pricer_.parts_[from].needed[index];
    return split_.backward ? rows.end : region_.values()[index].rows - rows.begin;
  }

  /// The rows of a value that lie in memory before it is sliced for a reader.
  Range held_rows(int index) const {
    const Value& value = region_.values()[index];
    if (value.producer >= 0) return part_.reaches[value.producer].output;
    if (value.is_freed_in_parts()) return {aligned_start(value, part_.needed[index]), part_.needed[index].end};
    return {0, value.rows};
  }

  /// The rows that go when the value's last reader in this part is done.
  int spent_rows(int index) const {
    const Value& value = region_.values()[index];
    if (value.producer >= 0) return held_rows(index) == part_.kept[index] ? 0 : held_rows(index).size();
    if (value.is_freed_in_parts()) return pending(index, turn_) - pending(index, turn_ + 1);
    return turn_ + 1 == split_.count() && !value.is_needed_later ? value.rows : 0;
  }

  void read(int at, int input, Operands& operands) {
    const int index = region_.stages()[at].inputs[input];
    const Value& value = region_.values()[index];
    const Range rows = value.axis == SplitRule::kWhole ? Range{0, 1} : part_.rows_read(at, input);
    const Range held = held_rows(index);
    const std::int64_t bytes = rows.size() * value.row_bytes;
    std::int64_t spent = value.last_reader == at ? spent_rows(index) * value.row_bytes : 0;
    if (rows != held) {
      add_slice(cost_);
      const std::int64_t copy = pricer_.is_view(value, rows.begin - held.begin) ? 0 : bytes;
      operands.copied += copy;
      operands.reusable = std::max(operands.reusable, copy);
      peak_ = std::max(peak_, live_ + operands.copied);
      // What the slice leaves behind is freed before the stage runs.
      const std::int64_t early = copy > 0 ? spent : std::max<std::int64_t>(0, spent - bytes);
      live_ -= early;
      spent -= early;
    }
    operands.freed += spent;
    if (value.producer >= 0) operands.reusable = std::max(operands.reusable, spent);
    if (value.is_freed_in_parts() && value.bytes() > 2 * region_.values().front().bytes())
      operands.freed_input += spent;
  }

  void compute(int at, const Operands& operands) {
    const Region::Stage& stage = region_.stages()[at];
    const Value& result = region_.values()[stage.output];
    const Range made = part_.reaches[at].output;
    const Range kept = part_.kept[stage.output];
    const std::int64_t bytes = made.size() * result.row_bytes;
    const bool in_place =
        stage.works_in_place && operands.reusable >= bytes && pricer_.aliasing_ != memory::Aliasing::None;
    // A buffer that is filled from a large input and emptied into a small result must keep clear of both.
    const std::int64_t shadow = kept == made && !in_place ? input_shadow_ : 0;
    if (!in_place) input_shadow_ = operands.freed_input;
    peak_ = std::max(peak_, live_ + operands.copied + shadow + (in_place ? 0 : bytes));
    live_ += bytes - operands.freed;
    if (result.is_result() && kept != made) {
      add_slice(cost_);
      live_ += kept.size() * result.row_bytes;
      peak_ = std::max(peak_, live_);
      if (result.last_reader < 0) live_ -= bytes;
    }
    cost_.macs += made.size() * stage.row_macs;
    cost_.tail += stage.copy_tail;
  }

  const SplitPricer& pricer_;
  const Split& split_;
  const Region& region_;
  const Region::Part& part_;
  int turn_;
  std::int64_t& live_;
  SplitCost& cost_;
  std::int64_t peak_ = 0;
  std::int64_t input_shadow_ = 0;
};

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
    const std::int64_t bytes = value.bytes();
    if (value.producer < 0 && !value.is_needed_later) live += bytes;
    if (value.is_result()) {
      live -= bytes;
      cost.tail += join_tail;
      ++cost.operators;
      const auto is_in_place = [&](const Region::Part& part) { return is_view(value, part.kept[index].begin); };
      if (!std::all_of(parts_.begin(), parts_.begin() + count, is_in_place))
        cost.peak = std::max(cost.peak, live_after + bytes);
    } else if (value.is_freed_in_parts()) {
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
    peaks_[index] = Walk(*this, split, turn, live, cost).run();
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
