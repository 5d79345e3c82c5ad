#include "memory/first_fit.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace passlens::memory {
namespace {

/// Gaps that may be tried for each block, on average. Past that a block goes above all its contemporaries, which
/// keeps the time near-linear and can only overstate the size.
constexpr std::int64_t kTriesPerBlock = 400;
constexpr std::int64_t kSpareTries = 20'000'000;

struct Range {
  std::int64_t begin;
  std::int64_t end;
};

/// Sorted ranges of addresses, merged where they touch.
class RangeSet {
 public:
  bool empty() const { return ranges_.empty(); }
  std::int64_t top() const { return ranges_.back().end; }

  /// Returns whether the set grew.
  bool insert(Range range) {
    const auto from =
        std::partition_point(ranges_.begin(), ranges_.end(), [&](Range r) { return r.end < range.begin; });
    auto to = from;
    while (to != ranges_.end() && to->begin <= range.end) ++to;
    if (from == to) {
      ranges_.insert(from, range);
      return true;
    }
    if (from->begin <= range.begin && range.end <= from->end) return false;
    *from = {std::min(from->begin, range.begin), std::max(std::prev(to)->end, range.end)};
    ranges_.erase(std::next(from), to);
    return true;
  }

  /// The lowest offset, not below `offset`, with room for `bytes`.
  std::int64_t next_gap(std::int64_t offset, std::int64_t bytes, std::int64_t& tries) const {
    auto at = std::partition_point(ranges_.begin(), ranges_.end(), [&](Range r) { return r.end <= offset; });
    for (--tries; at != ranges_.end() && at->begin < offset + bytes; ++at, --tries) offset = at->end;
    return offset;
  }

 private:
  std::vector<Range> ranges_;
};

/// Which addresses are taken when: a segment tree over time, whose leaves are single moments.
class Occupancy {
 public:
  Occupancy(int moments, std::int64_t tries)
      : leaves_(std::bit_ceil(static_cast<std::size_t>(moments))), nodes_(2 * leaves_), tries_(tries) {}

  void take(const Block& block) {
    const Range range{block.offset, block.end()};
    for_each_part(block, [&](std::size_t node) {
      nodes_[node].throughout.insert(range);
      while (node > 0 && nodes_[node].at_some_time.insert(range)) node /= 2;
    });
  }

  std::int64_t lowest_gap(const Block& block) {
    sets_.clear();
    const auto consult = [&](const RangeSet& set) {
      if (!set.empty()) sets_.push_back(&set);
    };
    for_each_part(block, [&](std::size_t node) { consult(nodes_[node].at_some_time); });
    for (std::size_t a = (leaves_ + block.first) / 2, b = (leaves_ + block.last) / 2; a > 0; a /= 2, b /= 2) {
      consult(nodes_[a].throughout);
      if (b != a) consult(nodes_[b].throughout);
    }

    std::int64_t offset = 0;
    for (std::size_t at = 0, agreeing = 0; agreeing < sets_.size(); at = (at + 1) % sets_.size()) {
      const std::int64_t gap =
          tries_ > 0 ? sets_[at]->next_gap(offset, block.bytes, tries_) : std::max(offset, sets_[at]->top());
      agreeing = gap == offset ? agreeing + 1 : 1;
      offset = gap;
    }
    return offset;
  }

 private:
  struct Node {
    RangeSet throughout;
    RangeSet at_some_time;
  };

  /// Visits the fewest nodes that together span the block's life.
  template <typename Visit>
  void for_each_part(const Block& block, Visit visit) const {
    for (std::size_t low = leaves_ + block.first, high = leaves_ + block.last + 1; low < high; low /= 2, high /= 2) {
      if (low % 2 == 1) visit(low++);
      if (high % 2 == 1) visit(--high);
    }
  }

  std::size_t leaves_;
  std::vector<Node> nodes_;
  std::vector<const RangeSet*> sets_;
  std::int64_t tries_;
};

}  // namespace

std::int64_t place_first_fit(std::vector<Block>& blocks) {
  int moments = 1;
  std::vector<Block*> waiting;
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    moments = std::max(moments, block->last + 1);
    if (block->offset < 0) waiting.push_back(&*block);
  }
  std::stable_sort(waiting.begin(), waiting.end(), [](const Block* a, const Block* b) { return a->bytes > b->bytes; });

  Occupancy occupancy(moments, kSpareTries + kTriesPerBlock * std::ssize(blocks));
  for (const Block& block : blocks) {
    if (block.offset >= 0 && !waiting.empty()) occupancy.take(block);
  }
  for (Block* block : waiting) {
    block->offset = occupancy.lowest_gap(*block);
    occupancy.take(*block);
  }

  std::int64_t top = 0;
  for (const Block& block : blocks) top = std::max(top, block.end());
  return top;
}

}  // namespace passlens::memory
