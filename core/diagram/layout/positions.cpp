#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "diagram/layout/layers.h"

namespace passlens::diagram {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kSeedRounds = 2;
constexpr int kRelaxRounds = 6;

/// Moves a rank as near as it can get to the mean of its neighbours above, below or both.
void seed_rank(Layers& layers, int rank, bool from_above, bool from_below) {
  const auto slots = layers.ranks[rank];
  if (slots.empty() || layers.slots[slots.front()].seeded) return;
  // Staying near the axis keeps a long model from drifting sideways.
  const double pull = slots.size() == 1 ? 0 : 0.95;
  std::vector<double> wanted;
  std::vector<double> gaps;
  for (std::size_t order = 0; order < slots.size(); ++order) {
    const auto above = from_above ? layers.above[slots[order]] : std::span<int>();
    const auto below = from_below ? layers.below[slots[order]] : std::span<int>();
    double sum = 0;
    for (const int index : above) sum += layers.slots[layers.segments[index].upper].x;
    for (const int index : below) sum += layers.slots[layers.segments[index].lower].x;
    const auto count = static_cast<double>(above.size() + below.size());
    wanted.push_back(count == 0 ? layers.slots[slots[order]].x : pull * sum / count);
    gaps.push_back(order == 0 ? 0 : layers.separation(slots[order - 1], slots[order]));
  }
  const std::vector<double> positions = spread(wanted, gaps);
  for (std::size_t order = 0; order < slots.size(); ++order) layers.slots[slots[order]].x = positions[order];
}

/// First positions for the seams, and for the pieces that Graphviz did not place.
void seed_plainly(Layers& layers) {
  for (int round = 0; round < kSeedRounds; ++round) {
    for (int rank = 0; rank < layers.rank_count; ++rank) seed_rank(layers, rank, true, round > 0);
    for (int rank = layers.rank_count - 1; rank >= 0; --rank) seed_rank(layers, rank, round > 0, true);
  }
}

/// Slots that stand exactly beneath one another form a column, which moves as one.
class Columns {
 public:
  /// A slot does not join a column whose first position is more than `tolerance` from its own.
  Columns(const Layers& layers, double tolerance) : layers_(layers), column_of_(layers.slots.size(), -1) {
    for (int rank = 0; rank < layers.rank_count; ++rank) extend_into(rank, tolerance);
    find_constraints();
    find_pulls();
    separate();
    for (int round = 0; round < kRelaxRounds; ++round) {
      std::ranges::reverse(from_left_);
      for (const int column : from_left_) relax(column);
    }
  }

  double x_of(int slot) const { return x_[column_of_[slot]]; }
  double width() const {
    const auto [least, most] = std::ranges::minmax(x_);
    return most - least;
  }

 private:
  struct Constraint {
    int left;
    int right;
    double distance;
  };
  /// A segment that would be straight with `column` at `offset` from `other`.
  struct Pull {
    int column;
    int other;
    double offset;
  };

  /// Whether none of the segments leads to a slot other than `lone` that matters as much as it does.
  bool has_no_rival(std::span<const int> segments, int Segment::* end, int lone) const {
    constexpr std::size_t kMostConsidered = 32;
    return segments.size() <= kMostConsidered && std::ranges::none_of(segments, [&](int index) {
             const int slot = layers_.segments[index].*end;
             return slot != lone && layers_.slots[slot].kind <= layers_.slots[lone].kind;
           });
  }

  /// Lanes come first, then the path from box to box, then whatever else has nowhere better to go. 0 is never.
  int urge_to_be_straight(const Segment& segment) const {
    const Slot::Kind upper = layers_.slots[segment.upper].kind;
    const Slot::Kind lower = layers_.slots[segment.lower].kind;
    if (upper == Slot::Kind::Lane && lower == Slot::Kind::Lane) return 3;
    if (segment.upper_offset != 0) return 0;
    const auto siblings = layers_.below[segment.upper];
    const auto operands = layers_.above[segment.lower];
    if (upper != Slot::Kind::Lane && lower != Slot::Kind::Lane) {
      const bool main = has_no_rival(siblings, &Segment::lower, segment.lower) &&
                        has_no_rival(operands, &Segment::upper, segment.upper);
      return main ? 2 : 0;
    }
    return siblings.size() == 1 && operands.size() == 1 ? 1 : 0;
  }

  /// Straight segments must not cross, or the columns could not all be kept apart.
  void extend_into(int rank, double tolerance) {
    candidates_.clear();
    for (const int slot : layers_.ranks[rank]) {
      for (const int index : layers_.above[slot]) {
        if (const int urge = urge_to_be_straight(layers_.segments[index])) candidates_.emplace_back(-urge, index);
      }
    }
    std::ranges::sort(candidates_);
    std::map<int, int> straight;
    for (const auto& candidate : candidates_) {
      const Segment& segment = layers_.segments[candidate.second];
      const Slot& upper = layers_.slots[segment.upper];
      const Slot& lower = layers_.slots[segment.lower];
      const int column = column_of_[segment.upper];
      if (std::abs(x_[column] - lower.x) > tolerance) continue;
      const auto next = straight.lower_bound(upper.order);
      if (next != straight.end() && (next->first == upper.order || next->second <= lower.order)) continue;
      if (next != straight.begin() && std::prev(next)->second >= lower.order) continue;
      straight.emplace_hint(next, upper.order, lower.order);
      column_of_[segment.lower] = column;
      x_[column] += (lower.x - x_[column]) / ++lengths_[column];
    }
    for (const int slot : layers_.ranks[rank]) {
      if (column_of_[slot] >= 0) continue;
      column_of_[slot] = static_cast<int>(x_.size());
      x_.push_back(layers_.slots[slot].x);
      lengths_.push_back(1);
    }
  }

  void find_constraints() {
    for (int rank = 0; rank < layers_.rank_count; ++rank) {
      const auto slots = layers_.ranks[rank];
      for (std::size_t order = 1; order < slots.size(); ++order) {
        constraints_.push_back({column_of_[slots[order - 1]], column_of_[slots[order]],
                                layers_.separation(slots[order - 1], slots[order])});
      }
    }
    on_left_ = {x_.size(), constraints_, &Constraint::right};
    on_right_ = {x_.size(), constraints_, &Constraint::left};
    std::vector<std::size_t> waiting(x_.size());
    for (int column = 0; std::cmp_less(column, x_.size()); ++column) {
      waiting[column] = on_left_[column].size();
      if (waiting[column] == 0) from_left_.push_back(column);
    }
    for (std::size_t next = 0; next < from_left_.size(); ++next) {
      for (const int index : on_right_[from_left_[next]]) {
        if (--waiting[constraints_[index].right] == 0) from_left_.push_back(constraints_[index].right);
      }
    }
  }

  /// A full box is not pulled by lanes and minor boxes while it has another box to follow.
  void find_pulls() {
    std::vector<bool> follows_a_box(x_.size());
    for (const bool between_boxes : {true, false}) {
      for (const Segment& segment : layers_.segments) {
        const int upper = column_of_[segment.upper];
        const int lower = column_of_[segment.lower];
        const bool upper_is_box = layers_.slots[segment.upper].kind == Slot::Kind::Box;
        const bool lower_is_box = layers_.slots[segment.lower].kind == Slot::Kind::Box;
        if (upper == lower || (upper_is_box && lower_is_box) != between_boxes) continue;
        if (between_boxes) follows_a_box[upper] = follows_a_box[lower] = true;
        if (between_boxes || !upper_is_box || !follows_a_box[upper]) {
          pulls_.push_back({upper, lower, -segment.upper_offset});
        }
        if (between_boxes || !lower_is_box || !follows_a_box[lower]) {
          pulls_.push_back({lower, upper, segment.upper_offset});
        }
      }
    }
    pulls_on_ = {x_.size(), pulls_, &Pull::column};
  }

  double least_x(int column, const std::vector<double>& x) const {
    double least = -kInfinity;
    for (const int index : on_left_[column]) {
      least = std::max(least, x[constraints_[index].left] + constraints_[index].distance);
    }
    return least;
  }

  double most_x(int column, const std::vector<double>& x) const {
    double most = kInfinity;
    for (const int index : on_right_[column]) {
      most = std::min(most, x[constraints_[index].right] - constraints_[index].distance);
    }
    return most;
  }

  /// Pushing everything right removes the overlaps, and so does pushing left; so, then, does the mean of the two.
  void separate() {
    std::vector<double> leftward = x_;
    for (const int column : from_left_) x_[column] = std::max(x_[column], least_x(column, x_));
    for (auto column = from_left_.rbegin(); column != from_left_.rend(); ++column) {
      leftward[*column] = std::min(leftward[*column], most_x(*column, leftward));
    }
    for (std::size_t column = 0; column < x_.size(); ++column) x_[column] = (x_[column] + leftward[column]) / 2;
  }

  /// Moves a column toward the median of those that it is joined to, as far as its neighbours allow.
  void relax(int column) {
    wishes_.clear();
    for (const int index : pulls_on_[column]) wishes_.push_back(x_[pulls_[index].other] + pulls_[index].offset);
    if (wishes_.empty()) return;
    std::ranges::sort(wishes_);
    const double median = (wishes_[(wishes_.size() - 1) / 2] + wishes_[wishes_.size() / 2]) / 2;
    x_[column] = std::min(std::max(median, least_x(column, x_)), most_x(column, x_));
  }

  const Layers& layers_;
  std::vector<int> column_of_;
  std::vector<double> x_;
  std::vector<int> lengths_;
  std::vector<Constraint> constraints_;
  Adjacency on_left_;
  Adjacency on_right_;
  std::vector<int> from_left_;
  std::vector<Pull> pulls_;
  Adjacency pulls_on_;
  std::vector<std::pair<int, int>> candidates_;
  std::vector<double> wishes_;
};

}  // namespace

void position_slots(Layers& layers, const LayoutOptions& options) {
  seed_plainly(layers);
  const auto [leftmost, rightmost] = std::ranges::minmax(layers.slots, {}, &Slot::x);
  // Long columns that overlap like stairs push the drawing ever further sideways. If so, let them bend sooner.
  const double widest_allowed = 1.5 * (rightmost.x - leftmost.x) + 400;
  for (const double tolerance : {kInfinity, 240.0, 100.0, 30.0}) {
    options.progress.poll();
    const Columns columns(layers, tolerance);
    if (columns.width() > widest_allowed && tolerance > 30) continue;
    for (int slot = 0; std::cmp_less(slot, layers.slots.size()); ++slot) {
      layers.slots[slot].x = std::round(columns.x_of(slot));
    }
    return;
  }
}

}  // namespace passlens::diagram
