#pragma once

#include <QImage>
#include <QPainter>
#include <QRawFont>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "diagram/drawing.h"

namespace passlens::views {

/// From the scene to the pixels of a device. Scenes grow to millions of units, so Qt only ever sees the result.
struct Projection {
  double scale = 1;
  /// The scaled scene point at the device's corner. Whole numbers, so that panning moves whole pixels.
  diagram::Point offset;

  QPointF to_device(diagram::Point point) const { return {point.x * scale - offset.x, point.y * scale - offset.y}; }
  QPointF snapped(diagram::Point point) const {
    return {std::floor(point.x * scale + 0.5) - offset.x, std::floor(point.y * scale + 0.5) - offset.y};
  }
  diagram::Point to_scene(QPointF point) const {
    return {(point.x() + offset.x) / scale, (point.y() + offset.y) / scale};
  }
  diagram::Rect to_scene(const QRectF& area) const {
    return diagram::Rect::between(to_scene(area.topLeft()), to_scene(area.bottomRight()));
  }
  bool operator==(const Projection&) const = default;
};

inline QColor to_qt(diagram::Colour colour) {
  return QColor::fromRgb(colour);
}

/// What is worth keeping from one frame to the next. It belongs to one thread.
struct PaintCache {
  std::map<std::tuple<int, int, diagram::Plate>, QImage> plates;
  double plate_scale = 0;
  /// By face and size in quarter pixels.
  std::map<std::pair<bool, int>, QRawFont> fonts;
};

/// Paints for the screen, PNG and PDF.
class PainterSurface : public diagram::Surface {
 public:
  /// With a cache it paints pixels, and fast. Without, it paints curves and real text, as a PDF wants.
  PainterSurface(QPainter& painter, const Projection& projection, const QRect& area, PaintCache* cache);

  void plate(const diagram::Rect& box, const diagram::Plate& plate) override;
  void text(diagram::Point anchor, std::string_view text, const diagram::TextStyle& style) override;
  void arrow(std::span<const diagram::Point> route, diagram::Direction direction,
             const diagram::Stroke& stroke) override;

 private:
  double thickness(double width) const;
  QPen pen_for(const diagram::Stroke& stroke) const;
  void paint_plate(QPainter& painter, const QRectF& box, const diagram::Plate& plate) const;
  void paint_straight(QPointF from, QPointF to, const QPen& pen);
  const QRawFont& sized_font(diagram::Font font);

  QPainter& painter_;
  Projection projection_;
  QRectF area_;
  PaintCache* cache_;
  QList<quint32> glyphs_;
  QList<QPointF> places_;
};

}  // namespace passlens::views
