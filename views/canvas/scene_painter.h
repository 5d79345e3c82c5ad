#pragma once

#include <QImage>
#include <QPainter>

#include "views/canvas/marks.h"
#include "views/canvas/painter_surface.h"

namespace passlens::views {

/// A scene as it is to be painted.
struct Picture {
  const diagram::Scene& scene;
  const diagram::Appearance& appearance;
  const Marks& marks;
};

/// Below this zoom a card is a few pixels high, and sketch_scene() shows as much as paint_scene() would.
constexpr double kLeastZoomForShapes = 0.14;
constexpr double kLeastZoomForText = 0.33;

/// Paints the part of the scene that falls in an area of the device, over its background.
void paint_scene(QPainter& painter, const Picture& picture, const Projection& projection, const QRect& area,
                 bool with_text, PaintCache* cache);

/// Plain boxes and lines, written straight into an area of a 32-bit image: quick enough for 100,000 operators in one
/// frame. `stretch` multiplies the scale across and down.
void sketch_scene(QImage& image, const Picture& picture, const Projection& projection, const QRect& area,
                  QSizeF stretch = {1, 1});

}  // namespace passlens::views
