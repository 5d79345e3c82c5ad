#pragma once

#include <algorithm>
#include <vector>

namespace passlens::diagram {

/// Scene units are pixels at 100% zoom; y grows downward.
struct Point {
  double x = 0;
  double y = 0;
  bool operator==(const Point&) const = default;
};

struct Size {
  double width = 0;
  double height = 0;
  bool operator==(const Size&) const = default;
};

struct Rect {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  static Rect at(Point corner, Size size) {
    return {corner.x, corner.y, corner.x + size.width, corner.y + size.height};
  }
  static Rect between(Point a, Point b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.x, b.x), std::max(a.y, b.y)};
  }

  double width() const { return right - left; }
  double height() const { return bottom - top; }
  Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  Rect grown(double by) const { return {left - by, top - by, right + by, bottom + by}; }
  Rect united(const Rect& other) const {
    return {std::min(left, other.left), std::min(top, other.top), std::max(right, other.right),
            std::max(bottom, other.bottom)};
  }
  bool intersects(const Rect& other) const {
    return left <= other.right && other.left <= right && top <= other.bottom && other.top <= bottom;
  }
  bool contains(Point point) const { return intersects({point.x, point.y, point.x, point.y}); }
  bool operator==(const Rect&) const = default;
};

enum class Direction { TopDown, LeftToRight };

/// The course of an edge. Each point is joined to the next by `curve_between`.
using Route = std::vector<Point>;

/// A cubic Bézier curve.
struct Curve {
  Point start;
  Point first_control;
  Point second_control;
  Point end;

  bool straight() const { return start.x == end.x || start.y == end.y; }
  Point at(double t) const;
  /// Distance to a point, to within a fraction of a pixel for curves of ordinary size.
  double distance_to(Point point) const;
};

/// The S-shaped curve that leaves `start` and reaches `end` along the direction of flow.
Curve curve_between(Point start, Point end, Direction direction);

}  // namespace passlens::diagram
