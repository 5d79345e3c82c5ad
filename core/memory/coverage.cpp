#include "memory/coverage.h"

#include <algorithm>
#include <utility>

namespace passlens::memory {
namespace {

/// The length of a union of address ranges that come and go.
class Coverage {
 public:
  explicit Coverage(std::vector<std::int64_t> edges) : edges_(std::move(edges)) {
    std::sort(edges_.begin(), edges_.end());
    edges_.erase(std::unique(edges_.begin(), edges_.end()), edges_.end());
    nodes_.resize(4 * edges_.size());
  }

  void change(std::int64_t begin, std::int64_t end, int count) { change(1, 0, edges_.size() - 1, {begin, end, count}); }
  std::int64_t length() const { return nodes_[1].length; }

 private:
  struct Node {
    int count = 0;
    std::int64_t length = 0;
  };
  struct Change {
    std::int64_t begin;
    std::int64_t end;
    int count;
  };

  void change(std::size_t at, std::size_t low, std::size_t high, const Change& what) {
    if (what.end <= edges_[low] || edges_[high] <= what.begin) return;
    Node& node = nodes_[at];
    if (what.begin <= edges_[low] && edges_[high] <= what.end) {
      node.count += what.count;
    } else {
      change(2 * at, low, (low + high) / 2, what);
      change(2 * at + 1, (low + high) / 2, high, what);
    }
    if (node.count > 0) {
      node.length = edges_[high] - edges_[low];
    } else {
      node.length = high - low == 1 ? 0 : nodes_[2 * at].length + nodes_[2 * at + 1].length;
    }
  }

  std::vector<std::int64_t> edges_;
  std::vector<Node> nodes_;
};

struct Event {
  int moment;
  int count;
  const Block* block;
};

}  // namespace

std::vector<std::int64_t> covered_bytes(const std::vector<Block>& blocks, int moments) {
  std::vector<std::int64_t> bytes(moments);
  if (blocks.empty()) return bytes;
  std::vector<std::int64_t> edges;
  std::vector<Event> events;
  for (const Block& block : blocks) {
    edges.insert(edges.end(), {block.offset, block.end()});
    events.insert(events.end(), {{block.first, 1, &block}, {block.last + 1, -1, &block}});
  }
  Coverage coverage(std::move(edges));
  std::sort(events.begin(), events.end(), [](const Event& a, const Event& b) { return a.moment < b.moment; });
  auto next = events.begin();
  for (int moment = 0; moment < moments; ++moment) {
    for (; next != events.end() && next->moment <= moment; ++next) {
      coverage.change(next->block->offset, next->block->end(), next->count);
    }
    bytes[moment] = coverage.length();
  }
  return bytes;
}

}  // namespace passlens::memory
