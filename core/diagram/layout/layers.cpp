#include "diagram/layout/layers.h"

#include <algorithm>

namespace passlens::diagram {
namespace {

// In slots. Graphviz takes about 3 ms for 100 nodes and 100 ms or more for 1,000.
constexpr std::size_t kSmallPiece = 40;
constexpr std::size_t kLargePiece = 180;

bool is_waist(const Layers& layers, int rank) {
  const auto slots = layers.ranks[rank];
  const auto boxes =
      std::ranges::count_if(slots, [&](int slot) { return layers.slots[slot].kind != Slot::Kind::Lane; });
  return boxes == 1 && slots.size() < layers.ranks[rank - 1].size();
}

int end_of_piece(const Layers& layers, int first) {
  std::size_t slots = 0;
  int narrowest = -1;
  for (int rank = first + 1; rank + 1 < layers.rank_count; ++rank) {
    const std::size_t width = layers.ranks[rank].size();
    slots += width;
    if (width <= 1) return rank;
    if (slots < kSmallPiece) continue;
    if (is_waist(layers, rank)) return rank;
    if (narrowest < 0 || width <= layers.ranks[narrowest].size()) narrowest = rank;
    if (slots >= kLargePiece) return narrowest;
  }
  return layers.rank_count - 1;
}

}  // namespace

void Layers::renumber(int rank) {
  int order = 0;
  for (const int slot : ranks[rank]) slots[slot].order = order++;
}

double Layers::separation(int left_slot, int right_slot) const {
  const Slot& left = slots[left_slot];
  const Slot& right = slots[right_slot];
  const int lanes = (left.kind == Slot::Kind::Lane ? 1 : 0) + (right.kind == Slot::Kind::Lane ? 1 : 0);
  constexpr double kBetweenBoxes = 26;
  constexpr double kLessForALane = 6;
  return left.right + right.left + kBetweenBoxes - lanes * kLessForALane;
}

std::vector<Piece> cut_into_pieces(const Layers& layers) {
  std::vector<Piece> pieces;
  for (int first = 0; first + 1 < layers.rank_count; first = pieces.back().last) {
    pieces.push_back({first, end_of_piece(layers, first)});
  }
  return pieces;
}

// Isotonic regression by pooling adjacent violators.
std::vector<double> spread(std::span<const double> wanted, std::span<const double> gaps) {
  struct Pool {
    double sum;
    int count;
    double mean() const { return sum / count; }
  };
  std::vector<Pool> pools;
  std::vector<double> positions(wanted.size());
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    if (index > 0) positions[index] = positions[index - 1] + gaps[index];
    Pool pool{wanted[index] - positions[index], 1};
    for (; !pools.empty() && pools.back().mean() > pool.mean(); pools.pop_back()) {
      pool = {pool.sum + pools.back().sum, pool.count + pools.back().count};
    }
    pools.push_back(pool);
  }
  auto position = positions.begin();
  for (const Pool& pool : pools) {
    for (int member = 0; member < pool.count; ++member) *position++ += pool.mean();
  }
  return positions;
}

}  // namespace passlens::diagram
