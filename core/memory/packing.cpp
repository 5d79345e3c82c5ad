#include "memory/packing.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <random>
#include <tuple>
#include <utility>

namespace passlens::memory {
namespace {

constexpr std::size_t kMostPairs = 3'000'000;
/// Obstacles looked at in one round, which takes about 10 ms.
constexpr std::int64_t kRoundWork = 700'000;
/// A few clusters have few arrangements, so their rounds are shorter.
constexpr std::int64_t kWorkPerPair = 1000;
constexpr std::int64_t kUnplaced = -1;

/// A cluster may not start strictly between `low` and `high`, counted from the start of `other`.
struct Obstacle {
  int other;
  std::int64_t low;
  std::int64_t high;
};

struct Item {
  std::int64_t span = 0;
  int first = std::numeric_limits<int>::max();
  int last = -1;
  std::vector<Obstacle> obstacles;
};

void merge_obstacles(std::vector<Obstacle>& obstacles) {
  std::sort(obstacles.begin(), obstacles.end(),
            [](const Obstacle& a, const Obstacle& b) { return std::tie(a.other, a.low) < std::tie(b.other, b.low); });
  std::vector<Obstacle> merged;
  for (const Obstacle& next : obstacles) {
    if (merged.empty() || merged.back().other != next.other || merged.back().high <= next.low) merged.push_back(next);
    merged.back().high = std::max(merged.back().high, next.high);
  }
  obstacles = std::move(merged);
}

std::vector<Item> items_of(const std::vector<Cluster>& clusters) {
  std::vector<Item> items(clusters.size());
  std::vector<std::pair<const Block*, int>> blocks;
  for (int index = 0; index < std::ssize(clusters); ++index) {
    Item& item = items[index];
    for (const Block& block : clusters[index].blocks) {
      item = {std::max(item.span, block.end()), std::min(item.first, block.first), std::max(item.last, block.last), {}};
      blocks.emplace_back(&block, index);
    }
  }
  std::sort(blocks.begin(), blocks.end(), [](const auto& a, const auto& b) { return a.first->first < b.first->first; });
  std::size_t pairs = 0;
  for (auto one = blocks.begin(); one != blocks.end(); ++one) {
    const auto [a, own] = *one;
    for (auto two = std::next(one); two != blocks.end() && two->first->first <= a->last; ++two) {
      const auto [b, other] = *two;
      if (++pairs > kMostPairs) return {};
      if (own == other) continue;
      items[own].obstacles.push_back({other, b->offset - a->end(), b->end() - a->offset});
      items[other].obstacles.push_back({own, a->offset - b->end(), a->end() - b->offset});
    }
  }
  for (Item& item : items) merge_obstacles(item.obstacles);
  return items;
}

/// Takes out the clusters around one that sticks out above a ceiling, puts them back in another order and against
/// other walls, and keeps the result unless more sticks out.
class Packer {
 public:
  Packer(std::vector<Item> items, std::int64_t enough)
      : items_(std::move(items)), offsets_(items_.size(), kUnplaced), enough_(enough), ceiling_(enough) {
    for (const Order order : {Order::Size, Order::Birth, Order::Area}) {
      for (const Side side : {Side::Low, Side::Nearer}) {
        if (is_done()) return;
        chosen_.resize(items_.size());
        std::iota(chosen_.begin(), chosen_.end(), 0);
        replace_chosen(order, side, 0);
        keep_if_best();
      }
    }
  }

  bool is_done() const { return best_top_ <= enough_; }
  Packing best() const { return {best_, best_top_}; }

  /// Rounds aim in turn at the bound and at points between it and the best so far.
  void run_round(int round) {
    offsets_ = best_;
    const std::int64_t work = std::min(kRoundWork, kWorkPerPair * std::ssize(items_) * std::ssize(items_));
    for (const std::int64_t stop = work_ + work; work_ < stop && !is_done();) {
      ceiling_ = enough_ + (best_top_ - enough_) * (round % 4) / 4 / kAlignment * kAlignment;
      repair();
      keep_if_best();
    }
  }

 private:
  enum class Order : std::uint8_t { Size, Area, Birth, Death, Length };
  enum class Side : std::uint8_t { Low, High, Nearer, Either };

  int pick(std::size_t count) { return static_cast<int>(random_() % count); }
  std::int64_t end_of(int index) const { return offsets_[index] + items_[index].span; }

  void keep_if_best() {
    std::int64_t top = 0;
    for (int index = 0; index < std::ssize(items_); ++index) top = std::max(top, end_of(index));
    if (top >= best_top_) return;
    best_top_ = top;
    best_ = offsets_;
  }

  void place(int index, Side side) {
    const Item& item = items_[index];
    barred_.clear();
    for (const Obstacle& obstacle : item.obstacles) {
      const std::int64_t base = offsets_[obstacle.other];
      if (base != kUnplaced) barred_.emplace_back(base + obstacle.low, base + obstacle.high);
    }
    work_ += 4 + std::ssize(item.obstacles);
    std::sort(barred_.begin(), barred_.end());
    barred_.emplace_back(std::numeric_limits<std::int64_t>::max(), 0);

    const std::int64_t limit = ceiling_ - item.span;
    std::int64_t free_from = 0;
    std::int64_t lowest = kUnplaced;
    std::int64_t highest = kUnplaced;
    for (const auto& [low, high] : barred_) {
      if (free_from <= low) {
        if (lowest == kUnplaced) lowest = highest = free_from;
        if (free_from <= limit) highest = std::min(low, limit);
      }
      free_from = std::max(free_from, high);
    }
    const bool goes_high = side == Side::High || (side == Side::Nearer && limit - highest < lowest) ||
                           (side == Side::Either && pick(2) == 0);
    offsets_[index] = goes_high ? highest : lowest;
  }

  static double priority(const Item& item, Order order) {
    const auto span = static_cast<double>(item.span);
    const double length = item.last - item.first + 1;
    switch (order) {
      case Order::Size: return span;
      case Order::Area: return span * length;
      case Order::Birth: return -item.first;
      case Order::Death: return item.last;
      case Order::Length: break;
    }
    return length;
  }

  /// The first few, which shape all the rest, take either side when there is noise.
  void replace_chosen(Order order, Side side, double noise) {
    constexpr int kSteps = 1024;
    const bool by_time = order == Order::Birth || order == Order::Death;
    ranked_.clear();
    for (const int index : chosen_) {
      const double jitter = noise * pick(kSteps) / kSteps;
      const double rank = priority(items_[index], order);
      ranked_.emplace_back(by_time ? -rank - 2 * jitter : -rank * (1 + jitter), index);
      offsets_[index] = kUnplaced;
    }
    std::sort(ranked_.begin(), ranked_.end());
    int free_choices = noise > 0 ? pick(4) : 0;
    for (const auto& entry : ranked_) place(entry.second, free_choices-- > 0 ? Side::Either : side);
  }

  double chosen_excess() const {
    double sum = 0;
    for (const int index : chosen_) {
      const auto excess = static_cast<double>(std::max<std::int64_t>(0, end_of(index) - ceiling_));
      sum += excess * excess;
    }
    return sum;
  }

  void choose_around_an_offender() {
    constexpr int kWidestReach = 9;
    chosen_.clear();
    for (int index = 0; index < std::ssize(items_); ++index) {
      if (end_of(index) > ceiling_) chosen_.push_back(index);
    }
    const int offender = chosen_[pick(chosen_.size())];
    const Item& centre = items_[offender];
    const int reach = 1 << pick(kWidestReach);
    const int from = centre.first - pick(reach + 1);
    const int to = centre.last + pick(reach + 1);
    const bool spares_long_lives = pick(3) == 0;
    chosen_.clear();
    for (int index = 0; index < std::ssize(items_); ++index) {
      const Item& item = items_[index];
      if (spares_long_lives ? from <= item.first && item.last <= to : item.first <= to && from <= item.last) {
        chosen_.push_back(index);
      }
    }
    work_ += std::ssize(items_) / 4;
  }

  void repair() {
    choose_around_an_offender();
    const double before = chosen_excess();
    saved_.clear();
    for (const int index : chosen_) saved_.push_back(offsets_[index]);
    const auto order = static_cast<Order>(pick(5));
    const auto side = static_cast<Side>(std::min(pick(5), pick(2) == 0 ? 2 : 3));
    replace_chosen(order, side, 0.25 * (1 << pick(4)));
    if (chosen_excess() <= before) return;
    for (std::size_t at = 0; at < chosen_.size(); ++at) offsets_[chosen_[at]] = saved_[at];
  }

  std::vector<Item> items_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::int64_t> best_;
  std::int64_t best_top_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t enough_;
  std::int64_t ceiling_;
  std::int64_t work_ = 0;
  std::minstd_rand random_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same model must give the same plan.

  Ints chosen_;
  std::vector<std::int64_t> saved_;
  std::vector<std::pair<double, int>> ranked_;
  std::vector<std::pair<std::int64_t, std::int64_t>> barred_;
};

}  // namespace

Packing pack(const std::vector<Cluster>& clusters, std::int64_t enough, int rounds, const Progress& progress) {
  std::vector<Item> items = items_of(clusters);
  if (items.empty()) return {};
  Packer packer(std::move(items), enough);
  for (int round = 0; round < rounds && !packer.is_done(); ++round) {
    progress.poll();
    packer.run_round(round);
  }
  return packer.best();
}

}  // namespace passlens::memory
