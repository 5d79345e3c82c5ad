#include "views/canvas/backing_store.h"

#include <QElapsedTimer>
#include <QRegion>
#include <cmath>
#include <cstring>

namespace passlens::views {
namespace {

/// Of the 16.7 ms that a frame has at 60 a second.
constexpr double kPaintingBudget = 6;
constexpr double kFewestCardsTimed = 30;

void move_pixels(QImage& image, QPoint by) {
  const QRect target = image.rect() & image.rect().translated(by);
  uchar* const bits = image.bits();
  const auto at = [&](int x, int y) {
    return bits + y * image.bytesPerLine() + x * static_cast<qsizetype>(sizeof(QRgb));
  };
  for (int step = 0; step < target.height(); ++step) {
    const int y = by.y() > 0 ? target.bottom() - step : target.top() + step;
    std::memmove(at(target.left(), y), at(target.left() - by.x(), y - by.y()), sizeof(QRgb) * target.width());
  }
}

double cards_in(const Picture& picture, const Projection& projection, const QRect& area) {
  return static_cast<double>(picture.scene.card_index.find(projection.to_scene(area)).size());
}

}  // namespace

const QImage& BackingStore::render(const Picture& picture, const Projection& projection, QSize size, double pixel_ratio,
                                   bool moving) {
  if (image_.size() != size) {
    image_ = QImage(size, QImage::Format_RGB32);
    quality_ = Quality::Stale;
  }
  if (quality_ == Quality::Stale) sharp_ = {};
  const double zoom = projection.scale / pixel_ratio;
  if (quality_ != Quality::Final || !scroll(picture, projection, zoom)) {
    const bool slow = moving && quality_ != Quality::Stale && zoom >= kLeastZoomForShapes &&
                      cards_in(picture, projection, image_.rect()) * milliseconds_a_card_ > kPaintingBudget;
    if (slow) {
      draft(picture, projection);
    } else {
      paint(picture, projection, zoom, image_.rect());
    }
    quality_ = slow ? Quality::Draft : Quality::Final;
  }
  projection_ = projection;
  return image_;
}

bool BackingStore::scroll(const Picture& picture, const Projection& projection, double zoom) {
  if (projection == projection_) return true;
  const double across = projection_.offset.x - projection.offset.x;
  const double down = projection_.offset.y - projection.offset.y;
  const double uncovered = std::abs(across) / image_.width() + std::abs(down) / image_.height();
  if (projection.scale != projection_.scale || uncovered > 0.25) return false;
  const QPoint by(static_cast<int>(across), static_cast<int>(down));
  move_pixels(image_, by);
  for (const QRect& strip : QRegion(image_.rect()) - image_.rect().translated(by))
    paint(picture, projection, zoom, strip);
  return true;
}

void BackingStore::draft(const Picture& picture, const Projection& projection) {
  if (quality_ == Quality::Final) {
    sharp_.swap(image_);
    sharp_projection_ = projection_;
    if (image_.size() != sharp_.size()) image_ = QImage(sharp_.size(), sharp_.format());
  }
  const diagram::Rect covered = sharp_projection_.to_scene(sharp_.rect());
  const QRectF place(projection.snapped({covered.left, covered.top}),
                     projection.snapped({covered.right, covered.bottom}));
  const double ratio = projection.scale / sharp_projection_.scale;
  QRegion rest(image_.rect());
  if (ratio > 0.5 && ratio < 4 && place.intersects(image_.rect())) {
    QPainter(&image_).drawImage(place, sharp_);
    rest -= place.toRect();
  }
  for (const QRect& area : rest) sketch_scene(image_, picture, projection, area);
}

void BackingStore::paint(const Picture& picture, const Projection& projection, double zoom, const QRect& area) {
  if (zoom < kLeastZoomForShapes) {
    sketch_scene(image_, picture, projection, area);
    return;
  }
  QElapsedTimer timer;
  timer.start();
  QPainter painter(&image_);
  paint_scene(painter, picture, projection, area, zoom >= kLeastZoomForText, &cache_);
  const double cards = area == image_.rect() ? cards_in(picture, projection, area) : 0;
  if (cards < kFewestCardsTimed) return;
  milliseconds_a_card_ = (milliseconds_a_card_ + static_cast<double>(timer.nsecsElapsed()) / 1e6 / cards) / 2;
}

}  // namespace passlens::views
