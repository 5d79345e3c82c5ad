#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "diagram/layout/adjacency.h"
#include "diagram/layout/layout.h"

namespace passlens::diagram {
namespace {

// Distances are in ranks.
constexpr int kNearSpan = 4;
constexpr int kLongSpan = 40;
constexpr int kVeryLongSpan = 400;
constexpr int kManyLinks = 8;
constexpr int kMostLongLanes = 14;
constexpr int kCrowdedRank = 8;

class Ranker {
 public:
  Ranker(int box_count, const std::vector<Link>& links)
      : links_(links),
        entering_(box_count, links, &Link::to),
        leaving_(box_count, links, &Link::from),
        ranks_(box_count) {}

  std::vector<int> run() && {
    rank_early();
    sink_toward_consumers();
    return std::move(ranks_);
  }

 private:
  int box_count() const { return static_cast<int>(ranks_.size()); }
  bool forward(const Link& link) const { return ranks_[link.from] < ranks_[link.to]; }

  void rank_early() {
    std::vector<int> waiting(ranks_.size());
    for (const Link& link : links_) ++waiting[link.to];
    for (int box = 0; box < box_count(); ++box) {
      if (waiting[box] == 0) order_.push_back(box);
    }
    int unreached = 0;
    for (std::size_t next = 0; next < ranks_.size(); ++next) {
      if (next == order_.size()) {
        while (waiting[unreached] == 0) ++unreached;
        waiting[unreached] = 0;
        order_.push_back(unreached);
      }
      for (const int index : leaving_[order_[next]]) {
        const Link& link = links_[index];
        if (waiting[link.to] == 0) continue;
        ranks_[link.to] = std::max(ranks_[link.to], ranks_[link.from] + 1);
        if (--waiting[link.to] == 0) order_.push_back(link.to);
      }
    }
  }

  /// Boxes that can move down together with everything that feeds them.
  std::vector<bool> find_floating() const {
    std::vector<bool> floating(ranks_.size());
    for (const int box : order_) {
      floating[box] = std::ranges::all_of(entering_[box], [&](int index) {
        const int source = links_[index].from;
        return floating[source] && links_[leaving_[source].front()].to == links_[leaving_[source].back()].to &&
               leaving_[source].size() <= 2;
      });
    }
    return floating;
  }

  /// Moves a box next to its first consumer where that shortens the lanes or thins a crowded rank.
  void sink_toward_consumers() {
    const std::vector<bool> floating = find_floating();
    std::vector<int> population(ranks_.size());
    for (const int rank : ranks_) ++population[rank];
    for (auto box = order_.rbegin(); box != order_.rend(); ++box) {
      int latest = std::numeric_limits<int>::max();
      for (const int index : leaving_[*box]) {
        if (forward(links_[index])) latest = std::min(latest, ranks_[links_[index].to] - 1);
      }
      if (latest == std::numeric_limits<int>::max()) continue;
      int& rank = ranks_[*box];
      const bool crowded = population[rank] > std::max(kCrowdedRank, population[latest]);
      if (floating[*box] || (crowded && latest - rank > kNearSpan)) rank = latest;
    }
  }

  const std::vector<Link>& links_;
  Adjacency entering_;
  Adjacency leaving_;
  std::vector<int> ranks_;
  std::vector<int> order_;
};

int span_of(const Link& link, const std::vector<int>& ranks) {
  return ranks[link.to] - ranks[link.from];
}

/// Gives lanes to the long links, shortest first, until a stretch of the drawing has too many.
void ration_long_lanes(const std::vector<int>& ranks, const std::vector<Link>& links, std::vector<bool>& far) {
  std::vector<int> candidates;
  for (int index = 0; std::cmp_less(index, links.size()); ++index) {
    if (!far[index] && span_of(links[index], ranks) > kLongSpan) candidates.push_back(index);
  }
  std::ranges::stable_sort(candidates, {},
                           [&](int index) { return std::pair(!links[index].residual, span_of(links[index], ranks)); });
  std::vector<int> lanes(ranks.size());
  std::map<std::pair<int, int>, int> trunk_ends;
  for (const int index : candidates) {
    const Link& link = links[index];
    int& trunk_end = trunk_ends.try_emplace({link.from, link.from_port}, ranks[link.from] + 1).first->second;
    if (trunk_end >= ranks[link.to]) continue;
    const std::span stretch(lanes.begin() + trunk_end, lanes.begin() + ranks[link.to]);
    far[index] = std::ranges::any_of(stretch, [](int count) { return count >= kMostLongLanes; });
    if (far[index]) continue;
    for (int& count : stretch) ++count;
    trunk_end = ranks[link.to];
  }
}

}  // namespace

std::vector<int> rank_boxes(int box_count, const std::vector<Link>& links) {
  return Ranker(box_count, links).run();
}

std::vector<bool> find_far_links(const std::vector<int>& ranks, const std::vector<Link>& links) {
  std::vector<int> long_leaving(ranks.size());
  std::vector<int> long_entering(ranks.size());
  for (const Link& link : links) {
    if (span_of(link, ranks) <= kLongSpan) continue;
    ++long_leaving[link.from];
    ++long_entering[link.to];
  }
  std::vector<bool> far;
  far.reserve(links.size());
  for (const Link& link : links) {
    const int span = span_of(link, ranks);
    const bool at_hub = long_leaving[link.from] > kManyLinks || long_entering[link.to] > kManyLinks;
    far.push_back(span < 1 || (at_hub && span > kNearSpan) || (span > kVeryLongSpan && !link.residual));
  }
  ration_long_lanes(ranks, links, far);
  return far;
}

}  // namespace passlens::diagram
