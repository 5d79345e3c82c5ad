#pragma once

#include <filesystem>
#include <vector>

#include "base/progress.h"
#include "diagram/geometry.h"

// Boxes and ported links in, geometry out. Boxes stand in ranks; a link runs straight through a lane of its own in
// each rank that it passes and bends only in the gaps between ranks, so it cannot cross a box or a label.
namespace passlens::diagram {

struct Output {
  /// The room that its label needs, if it has one.
  Size label{};
  /// No link leaves it, and it takes no room.
  bool idle = false;
};

struct Box {
  Size size;
  int rank = 0;
  std::vector<Output> outputs{};
  /// A minor box stands aside, so that the main path stays straight.
  bool minor = false;
  /// Room to keep free ahead of the box, beside the links that enter it.
  Size heading{};
  /// Boxes with the same number, from 0, all get the room of the widest, which keeps a frame around them clear.
  int group = -1;
};

struct Link {
  int from = 0;
  int from_port = 0;
  int to = 0;
  /// Links enter a box in the order of this number; equal numbers share a point.
  int to_port = 0;
  /// Links that leave one port with the same bundle share a lane for as long as they can.
  int bundle = 0;
  /// A skip connection, which is drawn in full however far it reaches.
  bool residual = false;
};

struct LayoutOptions {
  Direction direction = Direction::TopDown;
  /// The program that runs Graphviz. Without one, every piece gets the plain layered placement.
  std::filesystem::path worker;

  Progress progress;
};

struct LayoutStatistics {
  /// Pieces with a choice of order; a plain chain is not counted.
  int pieces = 0;
  int by_graphviz = 0;
  /// Of those by Graphviz, the ones that repeat an earlier piece.
  int cached = 0;
};

struct Layout {
  /// A box may come out larger than it asked, to make room for its ports.
  std::vector<Rect> boxes;
  /// The corner of each output's label, box after box.
  std::vector<Point> labels;
  /// The corner of each box's heading.
  std::vector<Point> headings;
  std::vector<Route> routes;
  /// For each route, how many of its first points lie on a longer route of the same bundle.
  std::vector<int> shared_points;
  LayoutStatistics statistics;
};

/// A rank for each box, such that links lead to later ranks. A cycle is broken at its first box.
std::vector<int> rank_boxes(int box_count, const std::vector<Link>& links);

/// The links that would bury the drawing in lanes, or that lead backward; they are better shown as stubs.
std::vector<bool> find_far_links(const std::vector<int>& ranks, const std::vector<Link>& links);

/// Every link must lead to a later rank. Safe to call from any thread.
Layout lay_out(const std::vector<Box>& boxes, const std::vector<Link>& links, const LayoutOptions& options);

}  // namespace passlens::diagram
