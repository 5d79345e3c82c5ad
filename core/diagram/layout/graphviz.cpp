#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "diagram/layout/layers.h"
#include "diagram/layout/worker.h"

namespace passlens::diagram {
namespace {

// Limits on the work that goes to Graphviz, counted rather than timed so that a model always looks the same.
constexpr int kMostEdgesInAPiece = 500;
constexpr int kMostEdgesInAll = 6000;
constexpr std::size_t kMostCachedPieces = 4096;
// Widths are rounded up, so that blocks that differ by a digit are the same piece.
constexpr double kWidthStep = 16;
constexpr int kLaneWidth = 2;

/// Answers by request: repeated blocks, and the parts of the next step that did not change, cost nothing.
class AnswerCache {
 public:
  std::optional<WorkerMessage> find(const WorkerMessage& request) {
    const std::scoped_lock lock(mutex_);
    const auto found = answers_.find(request);
    return found == answers_.end() ? std::nullopt : std::optional(found->second);
  }

  void add(const WorkerMessage& request, const WorkerMessage& answer) {
    const std::scoped_lock lock(mutex_);
    if (answers_.size() >= kMostCachedPieces) answers_.clear();
    answers_.emplace(request, answer);
  }

 private:
  std::mutex mutex_;
  std::map<WorkerMessage, WorkerMessage> answers_;
};

/// A piece as Graphviz sees it. Node 0 is the upper seam and node 1 the lower, each with a port for every slot, which
/// holds their order. The slots between them follow, rank by rank.
class PieceGraph {
 public:
  PieceGraph(Layers& layers, Piece piece)
      : layers_(layers),
        piece_(piece),
        inner_(layers.ranks[piece.first + 1].begin(), layers.ranks[piece.last].begin()) {}

  int edge_count() const {
    std::size_t count = 0;
    for (const int slot : lower_slots()) count += layers_.above[slot].size();
    return static_cast<int>(count);
  }

  WorkerMessage request() const {
    std::vector<WorkerNode> nodes{{width_of(layers_.ranks[piece_.first]), 1, 1},
                                  {width_of(layers_.ranks[piece_.last]), 1, 1}};
    for (const int& slot : inner_) nodes.push_back({width_of({&slot, 1}), 1, 1});
    std::vector<WorkerEdge> edges;
    for (const int slot : lower_slots()) {
      for (const int index : layers_.above[slot]) edges.push_back(edge_for(layers_.segments[index]));
    }
    number_ports(edges, &WorkerEdge::from, &WorkerEdge::from_port, nodes, &WorkerNode::outputs);
    number_ports(edges, &WorkerEdge::to, &WorkerEdge::to_port, nodes, &WorkerNode::inputs);

    WorkerMessage message{static_cast<std::int32_t>(nodes.size())};
    for (const WorkerNode& node : nodes) message.insert(message.end(), {node.width, node.inputs, node.outputs});
    for (const WorkerEdge& edge : edges) {
      message.insert(message.end(), {edge.from, edge.from_port, edge.to, edge.to_port, edge.weight});
    }
    return message;
  }

  /// Takes Graphviz's order and positions, unless they bring more crossings than the order that is there.
  void adopt(const WorkerMessage& centres) {
    const long long crossings = count_crossings(layers_, piece_);
    const std::vector<int> former(inner_.begin(), inner_.end());
    const double middle = (centres[0] + centres[1]) / 2.0;
    for (std::size_t index = 0; index < inner_.size(); ++index) {
      Slot& slot = layers_.slots[inner_[index]];
      slot.x = centres[index + 2] - middle + (slot.left - slot.right) / 2;
    }
    for (int rank = piece_.first + 1; rank < piece_.last; ++rank) {
      std::ranges::stable_sort(layers_.ranks[rank], {}, [&](int slot) { return layers_.slots[slot].x; });
      layers_.renumber(rank);
    }
    if (count_crossings(layers_, piece_) <= crossings) {
      for (const int slot : inner_) layers_.slots[slot].seeded = true;
      return;
    }
    std::ranges::copy(former, inner_.begin());
    for (int rank = piece_.first + 1; rank < piece_.last; ++rank) layers_.renumber(rank);
  }

 private:
  static constexpr int kPortsOfASeamSlot = 1 << 12;

  std::span<const int> lower_slots() const { return {inner_.begin(), layers_.ranks[piece_.last].end()}; }

  std::int32_t width_of(std::span<const int> slots) const {
    if (slots.empty()) return kLaneWidth;
    double width = layers_.slots[slots.front()].left + layers_.slots[slots.back()].right;
    for (std::size_t index = 1; index < slots.size(); ++index) {
      width += layers_.separation(slots[index - 1], slots[index]);
    }
    return std::max(kLaneWidth, static_cast<int>(std::ceil(width / kWidthStep) * kWidthStep));
  }

  /// The node and a key that sorts as its ports do.
  std::pair<int, int> end_at(const Slot& slot, int port) const {
    if (slot.rank != piece_.first && slot.rank != piece_.last) {
      return {2 + static_cast<int>(layers_.ranks[slot.rank].data() - inner_.data()) + slot.order, port};
    }
    return {slot.rank == piece_.first ? 0 : 1,
            std::min(slot.order, kPortsOfASeamSlot) * kPortsOfASeamSlot + std::min(port, kPortsOfASeamSlot - 1)};
  }

  WorkerEdge edge_for(const Segment& segment) const {
    const Slot& upper = layers_.slots[segment.upper];
    const Slot& lower = layers_.slots[segment.lower];
    const auto [from, from_port] = end_at(upper, segment.upper_port);
    const auto [to, to_port] = end_at(lower, segment.lower_port);
    // Lanes and the path from box to box are to be straight; a link bends where it takes to a lane.
    const int weight = upper.kind != lower.kind ? 1 : (upper.kind == Slot::Kind::Lane ? 8 : 4);
    return {from, from_port, to, to_port, weight};
  }

  /// Replaces the keys at one end of the edges by port numbers from 0.
  static void number_ports(std::vector<WorkerEdge>& edges, int WorkerEdge::* node, int WorkerEdge::* port,
                           std::vector<WorkerNode>& nodes, int WorkerNode::* count) {
    std::vector<std::pair<int, int>> keys;
    keys.reserve(edges.size());
    for (const WorkerEdge& edge : edges) keys.emplace_back(edge.*node, edge.*port);
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    for (WorkerEdge& edge : edges) {
      edge.*port = static_cast<int>(std::ranges::lower_bound(keys, std::pair(edge.*node, edge.*port)) -
                                    std::ranges::lower_bound(keys, std::pair(edge.*node, 0)));
      nodes[edge.*node].*count = std::max(nodes[edge.*node].*count, edge.*port + 1);
    }
  }

  Layers& layers_;
  Piece piece_;
  std::span<int> inner_;
};

}  // namespace

LayoutStatistics arrange_with_graphviz(Layers& layers, std::span<const Piece> pieces, const LayoutOptions& options) {
  static AnswerCache cache;
  Worker worker(options.worker);
  LayoutStatistics statistics;
  std::set<WorkerMessage> admitted;
  int budget = kMostEdgesInAll;
  for (const Piece piece : pieces) {
    if (piece.last - piece.first < 2) continue;
    options.progress.poll();
    ++statistics.pieces;
    PieceGraph graph(layers, piece);
    const int edges = graph.edge_count();
    if (options.worker.empty() || edges > kMostEdgesInAPiece) continue;
    const WorkerMessage request = graph.request();
    if (!admitted.contains(request)) {
      if (budget <= 0) continue;
      budget -= edges;
      admitted.insert(request);
    }
    std::optional<WorkerMessage> centres = cache.find(request);
    if (centres) {
      ++statistics.cached;
    } else {
      centres = worker.ask(request);
      if (!centres) continue;
      cache.add(request, *centres);
    }
    ++statistics.by_graphviz;
    graph.adopt(*centres);
  }
  return statistics;
}

}  // namespace passlens::diagram
