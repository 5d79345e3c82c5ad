#pragma once

#include <vector>

#include "diagram/geometry.h"

namespace passlens::diagram {

/// A fixed tree of bounding boxes.
class SpatialIndex {
 public:
  SpatialIndex() = default;
  explicit SpatialIndex(const std::vector<Rect>& boxes);

  /// Indices of the boxes that meet the area, in no useful order. Those whose longer side is below `least_size` are
  /// left out.
  std::vector<int> find(const Rect& area, double least_size = 0) const;

 private:
  struct Item {
    Rect box;
    int index;
  };

  void build(std::size_t node, std::size_t first, std::size_t last);
  void collect(const Rect& area, double least_size, std::size_t node, std::size_t first, std::size_t last,
               std::vector<int>& found) const;

  std::vector<Item> items_;
  /// The children of node n are 2n and 2n + 1, each with half of its items.
  std::vector<Rect> nodes_;
};

}  // namespace passlens::diagram
