#include "diagram/geometry.h"

#include <cmath>
#include <limits>

namespace passlens::diagram {
namespace {

double distance_to_line(Point point, Point a, Point b) {
  const double dx = b.x - a.x;
  const double dy = b.y - a.y;
  const double length = dx * dx + dy * dy;
  const double t = length == 0 ? 0 : std::clamp(((point.x - a.x) * dx + (point.y - a.y) * dy) / length, 0.0, 1.0);
  return std::hypot(a.x + t * dx - point.x, a.y + t * dy - point.y);
}

}  // namespace

Point Curve::at(double t) const {
  const double s = 1 - t;
  const auto blend = [&](double Point::* axis) {
    return s * s * s * start.*axis + 3 * s * t * (s * first_control.*axis + t * second_control.*axis) +
           t * t * t * end.*axis;
  };
  return {blend(&Point::x), blend(&Point::y)};
}

double Curve::distance_to(Point point) const {
  const int steps = straight() ? 1 : 24;
  double nearest = std::numeric_limits<double>::infinity();
  Point previous = start;
  for (int step = 1; step <= steps; ++step) {
    const Point next = at(static_cast<double>(step) / steps);
    nearest = std::min(nearest, distance_to_line(point, previous, next));
    previous = next;
  }
  return nearest;
}

Curve curve_between(Point start, Point end, Direction direction) {
  constexpr double kPull = 0.62;
  if (direction == Direction::TopDown) {
    const double reach = (end.y - start.y) * kPull;
    return {start, {start.x, start.y + reach}, {end.x, end.y - reach}, end};
  }
  const double reach = (end.x - start.x) * kPull;
  return {start, {start.x + reach, start.y}, {end.x - reach, end.y}, end};
}

}  // namespace passlens::diagram
