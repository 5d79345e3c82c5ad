#include "diagram/spatial_index.h"

#include <algorithm>
#include <bit>
#include <span>

namespace passlens::diagram {
namespace {

constexpr std::size_t kLeafItems = 16;

}  // namespace

SpatialIndex::SpatialIndex(const std::vector<Rect>& boxes) : nodes_(2 * std::bit_ceil(boxes.size() / kLeafItems + 1)) {
  items_.reserve(boxes.size());
  for (const Rect& box : boxes) items_.push_back({box, static_cast<int>(items_.size())});
  if (!items_.empty()) build(1, 0, items_.size());
}

void SpatialIndex::build(std::size_t node, std::size_t first, std::size_t last) {
  const std::span items = std::span(items_).subspan(first, last - first);
  Rect bounds = items.front().box;
  for (const Item& item : items) bounds = bounds.united(item.box);
  nodes_[node] = bounds;
  if (items.size() <= kLeafItems) return;
  const bool across = bounds.width() > bounds.height();
  const std::size_t middle = (first + last) / 2;
  std::nth_element(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(middle - first), items.end(),
                   [across](const Item& a, const Item& b) {
                     return across ? a.box.centre().x < b.box.centre().x : a.box.centre().y < b.box.centre().y;
                   });
  build(2 * node, first, middle);
  build(2 * node + 1, middle, last);
}

std::vector<int> SpatialIndex::find(const Rect& area, double least_size) const {
  std::vector<int> found;
  if (!items_.empty()) collect(area, least_size, 1, 0, items_.size(), found);
  return found;
}

void SpatialIndex::collect(const Rect& area, double least_size, std::size_t node, std::size_t first, std::size_t last,
                           std::vector<int>& found) const {
  const auto counts = [&](const Rect& box) {
    return box.intersects(area) && std::max(box.width(), box.height()) >= least_size;
  };
  if (!counts(nodes_[node])) return;
  if (last - first <= kLeafItems) {
    for (std::size_t index = first; index < last; ++index) {
      if (counts(items_[index].box)) found.push_back(items_[index].index);
    }
    return;
  }
  const std::size_t middle = (first + last) / 2;
  collect(area, least_size, 2 * node, first, middle, found);
  collect(area, least_size, 2 * node + 1, middle, last, found);
}

}  // namespace passlens::diagram
