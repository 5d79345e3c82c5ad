#include "diagram/layout/layout.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "diagram/layout/layers.h"

namespace passlens::diagram {
namespace {

constexpr double kPortSpacing = 14;
constexpr double kPortInset = 12;
/// Ports crowd together rather than make a box wider than this.
constexpr double kWidestRowOfPorts = 440;
constexpr double kLabelIndent = 6;
constexpr double kLabelDrop = 4;
/// The straight run into a box, which holds the arrowhead.
constexpr double kApproach = 7;
constexpr double kLeastGap = 6;
constexpr double kLargestGap = 300;

double port_spacing(std::size_t ports) {
  return std::min(kPortSpacing, kWidestRowOfPorts / static_cast<double>(ports));
}

/// A box with the strip beneath it, in which each output runs straight down past its label.
struct Cell {
  Size size;
  double strip = 0;
  int first_port = 0;
  double heading_offset = 0;
};

class LayoutBuilder {
 public:
  LayoutBuilder(const std::vector<Box>& boxes, const std::vector<Link>& links, const LayoutOptions& options)
      : boxes_(boxes), links_(links), options_(options) {}

  Layout run() {
    make_cells();
    even_out_groups();
    make_segments();
    const std::vector<Piece> pieces = cut_into_pieces(layers_);
    order_plainly(layers_, pieces);
    Layout layout;
    layout.statistics = arrange_with_graphviz(layers_, pieces, options_);
    position_slots(layers_, options_);
    choose_entries();
    stack_ranks();
    options_.progress.poll();
    for (int box = 0; box < box_count(); ++box) place_box(box, layout);
    layout.routes.reserve(links_.size());
    for (std::size_t link = 0; link < links_.size(); ++link) {
      layout.routes.push_back(route(link));
      layout.shared_points.push_back(shared_points(link, layout.routes.back()));
    }
    return layout;
  }

 private:
  int box_count() const { return static_cast<int>(boxes_.size()); }
  bool sideways() const { return options_.direction == Direction::LeftToRight; }
  Size turned(Size size) const { return sideways() ? Size{size.height, size.width} : size; }
  Point turned(Point point) const { return sideways() ? Point{point.y, point.x} : point; }

  void make_cells() {
    std::vector<std::size_t> inputs(boxes_.size());
    for (const Link& link : links_) ++inputs[link.to];
    for (int index = 0; index < box_count(); ++index) {
      const Box& box = boxes_[index];
      Cell cell{.size = turned(box.size), .first_port = static_cast<int>(port_offsets_.size())};
      double span = 0;
      double step = 0;
      double overhang = 0;
      const auto open = static_cast<std::size_t>(std::ranges::count(box.outputs, false, &Output::idle));
      for (const Output& output : box.outputs) {
        const Size room = turned(output.label);
        if (!output.idle) span += step;
        port_offsets_.push_back(span);
        if (output.idle) continue;
        overhang = room.width > 0 ? kLabelIndent + room.width : 0;
        step = room.width > 0 ? 2 * std::ceil(overhang / 2) + kLabelIndent : port_spacing(open);
        if (room.width > 0) cell.strip = std::max(cell.strip, room.height + kLabelDrop + 2);
      }
      for (double& offset : std::span(port_offsets_).subspan(cell.first_port)) offset -= span / 2;
      const double entries =
          inputs[index] < 2 ? 0 : port_spacing(inputs[index]) * static_cast<double>(inputs[index] - 1);
      const double ports = std::max(span, entries);
      cell.size.width = 2 * std::ceil(std::max(cell.size.width, ports > 0 ? ports + 2 * kPortInset : 0) / 2);
      cell.heading_offset = inputs[index] < 2 ? kLabelIndent : cell.size.width / 2 - kPortInset + kLabelIndent;
      cells_.push_back(cell);
      layers_.slots.push_back(
          {.kind = box.minor ? Slot::Kind::MinorBox : Slot::Kind::Box,
           .rank = box.rank,
           .left = static_cast<float>(cell.size.width / 2),
           .right = static_cast<float>(
               std::max({cell.size.width / 2, span / 2 + overhang, cell.heading_offset + turned(box.heading).width}))});
      layers_.rank_count = std::max(layers_.rank_count, box.rank + 1);
    }
  }

  void even_out_groups() {
    std::vector<Slot> widest(std::ranges::max(boxes_, {}, &Box::group).group + 1);
    for (const bool measuring : {true, false}) {
      for (int box = 0; box < box_count(); ++box) {
        if (boxes_[box].group < 0) continue;
        Slot& slot = layers_.slots[box];
        Slot& group = widest[boxes_[box].group];
        (measuring ? group : slot).left = std::max(group.left, slot.left);
        (measuring ? group : slot).right = std::max(group.right, slot.right);
      }
    }
  }

  /// Each bundle gets one trunk of lanes, from which its links branch off.
  void make_segments() {
    const auto bundle_of = [&](int index) {
      return std::tuple(links_[index].from, links_[index].from_port, links_[index].bundle);
    };
    std::vector<int> by_bundle(links_.size());
    std::iota(by_bundle.begin(), by_bundle.end(), 0);
    std::ranges::stable_sort(by_bundle, {}, bundle_of);
    last_segments_.resize(links_.size());
    carries_trunk_.resize(links_.size());
    int carrier = 0;
    std::vector<int> trunk;
    for (std::size_t next = 0; next < by_bundle.size(); ++next) {
      const Link& link = links_[by_bundle[next]];
      if (next == 0 || bundle_of(by_bundle[next]) != bundle_of(by_bundle[next - 1])) {
        trunk = {link.from};
        carrier = by_bundle[next];
      }
      const int span = boxes_[link.to].rank - boxes_[link.from].rank;
      if (std::ssize(trunk) <= span) {
        carries_trunk_[carrier] = false;
        carrier = by_bundle[next];
        carries_trunk_[carrier] = true;
      }
      while (std::ssize(trunk) < span) {
        const int lane = static_cast<int>(layers_.slots.size());
        layers_.slots.push_back({.rank = layers_.slots[trunk.back()].rank + 1});
        add_segment(link, trunk.back(), lane);
        trunk.push_back(lane);
      }
      last_segments_[by_bundle[next]] = static_cast<int>(layers_.segments.size());
      add_segment(link, trunk[span - 1], link.to);
    }
    layers_.ranks = {static_cast<std::size_t>(layers_.rank_count), layers_.slots, &Slot::rank};
    layers_.above = {layers_.slots.size(), layers_.segments, &Segment::lower};
    layers_.below = {layers_.slots.size(), layers_.segments, &Segment::upper};
    for (int box = 0; box < box_count(); ++box) {
      std::ranges::sort(layers_.above[box], {},
                        [&](int index) { return std::pair(layers_.segments[index].lower_port, index); });
    }
  }

  void add_segment(const Link& link, int upper, int lower) {
    Segment segment{.upper = upper, .lower = lower, .lower_port = lower == link.to ? link.to_port : 0};
    if (upper == link.from) {
      segment.upper_port = link.from_port;
      segment.upper_offset = static_cast<float>(port_offsets_[cells_[upper].first_port + link.from_port]);
    }
    layers_.segments.push_back(segment);
  }

  double exit_of(const Segment& segment) const {
    return std::round(layers_.slots[segment.upper].x + segment.upper_offset);
  }

  void choose_entries() {
    entries_.reserve(layers_.segments.size());
    for (const Segment& segment : layers_.segments) entries_.push_back(layers_.slots[segment.lower].x);
    for (int box = 0; box < box_count(); ++box) {
      if (layers_.above[box].size() > 1) spread_entries(box);
    }
  }

  /// Operands enter in order, each as near as that allows to where it comes from.
  void spread_entries(int box) {
    const auto above = layers_.above[box];
    const auto starts_port = [&](std::size_t index) {
      return index == 0 || layers_.segments[above[index]].lower_port != layers_.segments[above[index - 1]].lower_port;
    };
    const double centre = layers_.slots[box].x;
    const double reach = cells_[box].size.width / 2 - kPortInset;
    std::vector<double> wanted;
    for (std::size_t index = 0; index < above.size(); ++index) {
      const double source = std::clamp(exit_of(layers_.segments[above[index]]) - centre, -reach, reach);
      if (starts_port(index)) wanted.push_back(source);
    }
    if (wanted.size() == 1) return;
    const bool crossed = !std::ranges::is_sorted(wanted);
    // Operands that have to cross get more room, or their arrowheads would make a knot.
    const double spacing = std::max(
        port_spacing(above.size()),
        crossed ? std::min(2 * kPortSpacing, std::floor(2 * reach / static_cast<double>(wanted.size() - 1))) : 0);
    const std::vector<double> offsets = spread(wanted, std::vector(wanted.size(), spacing));
    int port = -1;
    for (std::size_t index = 0; index < above.size(); ++index) {
      if (starts_port(index)) ++port;
      const double least = port * spacing - reach;
      const double most = reach - static_cast<double>(std::ssize(offsets) - 1 - port) * spacing;
      const double entry = centre + std::min(std::max(offsets[port], least), most);
      entries_[above[index]] = spacing < kPortSpacing ? entry : std::round(entry);
    }
  }

  /// The further that links swing sideways between two ranks, the more room they get.
  void stack_ranks() {
    double y = 0;
    for (int rank = 0; rank < layers_.rank_count; ++rank) {
      double height = 0;
      double swing = 0;
      double headroom = 0;
      for (const int slot : layers_.ranks[rank]) {
        if (slot < box_count()) {
          height = std::max(height, cells_[slot].size.height + cells_[slot].strip);
          if (const double heading = turned(boxes_[slot].heading).height; heading > 0)
            headroom = std::max(headroom, heading + 2 * kLabelDrop);
        }
        for (const int index : layers_.below[slot]) {
          swing = std::max(swing, std::abs(entries_[index] - exit_of(layers_.segments[index])));
        }
      }
      approaches_.push_back(y - kApproach);
      y += headroom;
      tops_.push_back(y);
      bottoms_.push_back(y + height);
      y += height + kApproach + std::round(std::min(kLeastGap + 1.9 * std::sqrt(swing) + 0.03 * swing, kLargestGap));
    }
  }

  void place_box(int box, Layout& layout) const {
    const Cell& cell = cells_[box];
    const double x = layers_.slots[box].x;
    const double top = tops_[boxes_[box].rank];
    layout.boxes.push_back(Rect::at(turned(Point{x - cell.size.width / 2, top}), turned(cell.size)));
    layout.headings.push_back(
        turned(Point{x + cell.heading_offset, top - turned(boxes_[box].heading).height - kLabelDrop}));
    for (const double offset : std::span(port_offsets_).subspan(cell.first_port, boxes_[box].outputs.size())) {
      layout.labels.push_back(
          turned(Point{std::round(x + offset) + kLabelIndent, top + cell.size.height + kLabelDrop}));
    }
  }

  /// Traced from the consumer up to the producer, keeping only the ends of straight runs.
  Route route(std::size_t link) const {
    Route points;
    const auto add = [&](double x, double y) {
      if (points.size() >= 2 && points.back().x == x && points[points.size() - 2].x == x) points.pop_back();
      if (points.empty() || points.back() != Point{x, y}) points.push_back({x, y});
    };
    for (int index = last_segments_[link];; index = layers_.above[layers_.segments[index].upper].front()) {
      const Segment& segment = layers_.segments[index];
      const int rank = layers_.slots[segment.upper].rank;
      add(entries_[index], tops_[rank + 1]);
      add(entries_[index], approaches_[rank + 1]);
      add(exit_of(segment), bottoms_[rank]);
      if (segment.upper >= box_count()) continue;
      add(exit_of(segment), tops_[rank] + cells_[segment.upper].size.height);
      break;
    }
    std::ranges::reverse(points);
    for (Point& point : points) point = turned(point);
    return points;
  }

  int shared_points(std::size_t link, const Route& route) const {
    if (carries_trunk_[link]) return 0;
    const double branching = bottoms_[boxes_[links_[link].to].rank - 1];
    return static_cast<int>(std::ranges::count_if(route, [&](Point point) { return turned(point).y <= branching; })) -
           1;
  }

  const std::vector<Box>& boxes_;
  const std::vector<Link>& links_;
  const LayoutOptions& options_;
  Layers layers_;
  std::vector<Cell> cells_;
  std::vector<double> port_offsets_;
  /// For each link, the segment by which it enters its consumer.
  std::vector<int> last_segments_;
  /// For each link, whether it is the longest of its bundle.
  std::vector<bool> carries_trunk_;
  /// For each segment, the x at which it reaches its lower slot.
  std::vector<double> entries_;
  /// For each rank: where links stop bending, where its boxes begin, and where links bend again.
  std::vector<double> approaches_;
  std::vector<double> tops_;
  std::vector<double> bottoms_;
};

}  // namespace

Layout lay_out(const std::vector<Box>& boxes, const std::vector<Link>& links, const LayoutOptions& options) {
  return boxes.empty() ? Layout() : LayoutBuilder(boxes, links, options).run();
}

}  // namespace passlens::diagram
