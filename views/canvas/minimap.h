#pragma once

#include <QImage>
#include <QPainter>

#include "views/canvas/scene_painter.h"

namespace passlens::views {

/// The whole scene in a corner of the canvas. A long thin graph is stretched across, so that its shape still shows.
class Minimap {
 public:
  /// Call when the picture has changed.
  void invalidate() { image_ = {}; }

  /// Where it stands in a canvas of that size; empty if the canvas is too small or shows the whole scene anyway.
  static QRect place(const diagram::Rect& bounds, const diagram::Rect& sight, QSize canvas);
  static diagram::Point to_scene(const diagram::Rect& bounds, const QRect& place, QPointF position);

  void paint(QPainter& painter, const Picture& picture, const QRect& place, const diagram::Rect& sight);

 private:
  QImage image_;
};

}  // namespace passlens::views
