#include "views/canvas/minimap.h"

#include <algorithm>
#include <cmath>

namespace passlens::views {
namespace {

constexpr int kMargin = 14;
constexpr double kLongestSide = 260;
constexpr double kShortestSide = 56;
constexpr double kLargestArea = 170 * 170;
constexpr double kLeastMarker = 6;

}  // namespace

QRect Minimap::place(const diagram::Rect& bounds, const diagram::Rect& sight, QSize canvas) {
  const diagram::Rect content = bounds.grown(-kMargin);
  if (sight.united(content) == sight) return {};
  const double scale = std::min({std::min(kLongestSide, canvas.width() / 3.0) / bounds.width(),
                                 std::min(kLongestSide, canvas.height() / 2.0) / bounds.height(),
                                 std::sqrt(kLargestArea / (bounds.width() * bounds.height()))});
  const QSize size =
      (QSizeF(bounds.width(), bounds.height()) * scale).expandedTo({kShortestSide, kShortestSide}).toSize();
  if (2 * size.width() > canvas.width() || 2 * size.height() > canvas.height() + 2) return {};
  return {QPoint(canvas.width() - size.width() - kMargin, canvas.height() - size.height() - kMargin), size};
}

diagram::Point Minimap::to_scene(const diagram::Rect& bounds, const QRect& place, QPointF position) {
  return {bounds.left + (position.x() - place.x()) / place.width() * bounds.width(),
          bounds.top + (position.y() - place.y()) / place.height() * bounds.height()};
}

void Minimap::paint(QPainter& painter, const Picture& picture, const QRect& place, const diagram::Rect& sight) {
  const diagram::Rect& bounds = picture.scene.bounds;
  const diagram::Theme& theme = picture.appearance.theme;
  if (const QSize pixels = place.size() * painter.device()->devicePixelRatio(); image_.size() != pixels) {
    image_ = QImage(pixels, QImage::Format_RGB32);
    const QSizeF scale(pixels.width() / bounds.width(), pixels.height() / bounds.height());
    sketch_scene(image_, picture, {1, {bounds.left * scale.width(), bounds.top * scale.height()}}, image_.rect(),
                 scale);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(to_qt(theme.outline));
  painter.setBrush(to_qt(theme.background));
  constexpr double kBorder = 4.5;
  painter.drawRoundedRect(QRectF(place).adjusted(-kBorder, -kBorder, kBorder, kBorder), 6, 6);
  painter.drawImage(place, image_);

  const auto to_map = [&](double x, double y) {
    return QPointF(place.x() + std::clamp((x - bounds.left) / bounds.width(), 0.0, 1.0) * place.width(),
                   place.y() + std::clamp((y - bounds.top) / bounds.height(), 0.0, 1.0) * place.height());
  };
  const QRectF exact(to_map(sight.left, sight.top), to_map(sight.right, sight.bottom));
  QRectF marker({}, exact.size().expandedTo({kLeastMarker, kLeastMarker}));
  marker.moveCenter(exact.center());
  QColor tint = to_qt(theme.selection);
  painter.setPen(QPen(tint, 1.5));
  tint.setAlphaF(0.14F);
  painter.setBrush(tint);
  painter.drawRoundedRect(marker, 2, 2);
}

}  // namespace passlens::views
