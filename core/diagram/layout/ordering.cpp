#include <algorithm>
#include <utility>

#include "diagram/layout/layers.h"

namespace passlens::diagram {
namespace {

constexpr int kSweeps = 3;

/// A slot's place in its rank, refined by the port.
double place(const Slot& slot, int port) {
  return slot.order + 0.5 * port / (port + 8.0);
}

double upper_place(const Layers& layers, const Segment& segment) {
  return place(layers.slots[segment.upper], segment.upper_port);
}

double lower_place(const Layers& layers, const Segment& segment) {
  return place(layers.slots[segment.lower], segment.lower_port);
}

/// Where a segment reaches the lower rank, and how much it minds being crossed.
struct Arrival {
  double place;
  long long weight;
  auto operator<=>(const Arrival&) const = default;
};

/// A short branch off a lane that goes on may cross its neighbours; that reads better than lanes changing sides.
long long weight_of(const Layers& layers, const Segment& segment) {
  constexpr long long kMainWeight = 8;
  const bool branch = layers.slots[segment.upper].kind == Slot::Kind::Lane &&
                      layers.slots[segment.lower].kind != Slot::Kind::Lane && layers.below[segment.upper].size() > 1;
  return branch ? 1 : kMainWeight;
}

/// Sorts the arrivals, and sums the products of weights over the pairs that were out of order.
long long sort_weighing_inversions(std::vector<Arrival>& arrivals) {
  long long total = 0;
  const auto count = std::ssize(arrivals);
  std::vector<Arrival> merged(arrivals.size());
  for (std::ptrdiff_t run = 1; run < count; run *= 2, arrivals.swap(merged)) {
    for (std::ptrdiff_t start = 0; start < count; start += 2 * run) {
      const auto middle = std::min(start + run, count);
      const auto end = std::min(middle + run, count);
      long long overtaken = 0;
      for (auto left = start, right = middle, out = start; out < end; ++out) {
        const bool take_left = right == end || (left < middle && arrivals[left].place <= arrivals[right].place);
        merged[out] = arrivals[take_left ? left++ : right++];
        if (take_left) {
          total += overtaken * merged[out].weight;
        } else {
          overtaken += merged[out].weight;
        }
      }
    }
  }
  return total;
}

/// Walks up from each result through its operands in order, which is free of crossings on nested blocks.
void order_depth_first(Layers& layers) {
  std::vector<int> filled(layers.rank_count);
  std::vector<bool> seen(layers.slots.size());
  std::vector<int> pending;
  for (int start = 0; std::cmp_less(start, layers.slots.size()); ++start) {
    if (layers.below[start].empty()) pending.push_back(start);
    while (!pending.empty()) {
      const int slot = pending.back();
      pending.pop_back();
      if (seen[slot]) continue;
      seen[slot] = true;
      Slot& placed = layers.slots[slot];
      placed.order = filled[placed.rank]++;
      layers.ranks[placed.rank][placed.order] = slot;
      const auto above = layers.above[slot];
      for (auto index = above.rbegin(); index != above.rend(); ++index) {
        pending.push_back(layers.segments[*index].upper);
      }
    }
  }
}

enum class Toward { Above, Below };

/// Sorts a rank by the mean place of each slot's neighbours. A slot without any keeps its place.
void sort_rank(Layers& layers, int rank, Toward side) {
  const auto slots = layers.ranks[rank];
  if (slots.size() < 2) return;
  const Adjacency& neighbours = side == Toward::Above ? layers.above : layers.below;
  const auto far_place = side == Toward::Above ? upper_place : lower_place;
  std::vector<std::pair<double, int>> movable;
  for (const int slot : slots) {
    double sum = 0;
    for (const int index : neighbours[slot]) sum += far_place(layers, layers.segments[index]);
    if (!neighbours[slot].empty()) movable.emplace_back(sum / static_cast<double>(neighbours[slot].size()), slot);
  }
  std::ranges::stable_sort(movable, {}, &std::pair<double, int>::first);
  auto next = movable.begin();
  for (int& slot : slots) {
    if (!neighbours[slot].empty()) slot = next++->second;
  }
  layers.renumber(rank);
}

/// The first rank stays as the piece before left it. The last one also answers for the gap beneath it.
void sweep_piece(Layers& layers, Piece piece) {
  const Piece judged{piece.first, std::min(piece.last + 1, layers.rank_count - 1)};
  const int top = piece.first == 0 ? 0 : piece.first + 1;
  long long fewest = count_crossings(layers, judged);
  if (fewest == 0) return;
  const std::span slots(layers.ranks[top].begin(), layers.ranks[piece.last].end());
  std::vector<int> best(slots.begin(), slots.end());
  for (int sweep = 0; sweep < 2 * kSweeps && fewest > 0; ++sweep) {
    if (sweep % 2 == 0) {
      for (int rank = top; rank <= piece.last; ++rank) sort_rank(layers, rank, Toward::Above);
    } else {
      for (int rank = piece.last; rank >= top; --rank) sort_rank(layers, rank, Toward::Below);
    }
    if (const long long crossings = count_crossings(layers, judged); crossings < fewest) {
      fewest = crossings;
      best.assign(slots.begin(), slots.end());
    }
  }
  std::ranges::copy(best, slots.begin());
  for (int rank = top; rank <= piece.last; ++rank) layers.renumber(rank);
}

}  // namespace

long long count_crossings(const Layers& layers, Piece piece) {
  long long crossings = 0;
  std::vector<std::pair<double, Arrival>> segments;
  std::vector<Arrival> arrivals;
  for (int rank = piece.first; rank < piece.last; ++rank) {
    segments.clear();
    for (const int slot : layers.ranks[rank]) {
      for (const int index : layers.below[slot]) {
        const Segment& segment = layers.segments[index];
        segments.push_back({upper_place(layers, segment), {lower_place(layers, segment), weight_of(layers, segment)}});
      }
    }
    std::ranges::sort(segments);
    arrivals.clear();
    for (const auto& segment : segments) arrivals.push_back(segment.second);
    if (!std::ranges::is_sorted(arrivals, {}, &Arrival::place)) crossings += sort_weighing_inversions(arrivals);
  }
  return crossings;
}

void order_plainly(Layers& layers, std::span<const Piece> pieces) {
  order_depth_first(layers);
  for (const Piece piece : pieces) sweep_piece(layers, piece);
}

}  // namespace passlens::diagram
