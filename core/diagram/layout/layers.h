#pragma once

#include <span>
#include <vector>

#include "diagram/layout/adjacency.h"
#include "diagram/layout/layout.h"

// The working form of a layout, which always flows downward.
namespace passlens::diagram {

/// A box, or the lane that a link takes through a rank. The first slots are the boxes, in their order.
struct Slot {
  /// From the most to the least important.
  enum class Kind : unsigned char { Box, MinorBox, Lane };

  Kind kind = Kind::Lane;
  /// Whether Graphviz chose `x`.
  bool seeded = false;
  int rank = 0;
  /// Its place in the rank, from the left.
  int order = 0;
  /// How far it reaches on each side of `x`, labels included.
  float left = 0;
  float right = 0;
  double x = 0;
};

/// Joins slots of neighbouring ranks.
struct Segment {
  int upper = 0;
  int lower = 0;
  int upper_port = 0;
  int lower_port = 0;
  /// From the upper slot's `x` to the port.
  float upper_offset = 0;
};

struct Layers {
  std::vector<Slot> slots;
  std::vector<Segment> segments;
  int rank_count = 0;
  /// The slots of each rank, from left to right.
  Adjacency ranks;
  /// The segments that enter each slot, in port order, and those that leave it.
  Adjacency above;
  Adjacency below;

  /// Updates `Slot::order` after the slots of a rank have been rearranged.
  void renumber(int rank);
  /// The least distance between the `x` of two neighbours.
  double separation(int left_slot, int right_slot) const;
};

/// A run of ranks that is arranged on its own. Its first and last ranks are seams, shared with its neighbours.
struct Piece {
  int first = 0;
  int last = 0;
};

/// Cuts where the fewest slots are live, judging only by nearby ranks, so that equal blocks give equal pieces.
std::vector<Piece> cut_into_pieces(const Layers& layers);

/// Orders every rank for few crossings, without Graphviz.
void order_plainly(Layers& layers, std::span<const Piece> pieces);

/// Weighted by how much each crossing hinders reading.
long long count_crossings(const Layers& layers, Piece piece);

/// Has Graphviz arrange the inside of each piece between its seams. A piece that fails keeps its plain order.
LayoutStatistics arrange_with_graphviz(Layers& layers, std::span<const Piece> pieces, const LayoutOptions& options);

/// Settles `Slot::x` over the whole drawing, straightening the main path and the lanes across all seams.
void position_slots(Layers& layers, const LayoutOptions& options);

/// The positions nearest to `wanted` in which each is at least `gaps[i]` beyond the one before it.
std::vector<double> spread(std::span<const double> wanted, std::span<const double> gaps);

}  // namespace passlens::diagram
