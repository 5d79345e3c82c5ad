#include "views/canvas/painter_surface.h"

#include <QGlyphRun>
#include <QPainterPath>
#include <algorithm>
#include <array>

#include "diagram/measures.h"
#include "views/canvas/fonts.h"
#include "views/canvas/glyphs.h"

namespace passlens::views {
namespace {

using diagram::Font;

constexpr double kDash = 4;
constexpr double kDashGap = 3;
constexpr double kLargestSprite = 700 * 400;
constexpr std::size_t kMostSprites = 400;
constexpr std::size_t kMostFonts = 120;
constexpr double kLeastScaleForArrowheads = 0.3;

}  // namespace

PainterSurface::PainterSurface(QPainter& painter, const Projection& projection, const QRect& area, PaintCache* cache)
    : painter_(painter), projection_(projection), area_(QRectF(area).adjusted(-2, -2, 2, 2)), cache_(cache) {
  painter_.setRenderHint(QPainter::Antialiasing);
  if (cache_ != nullptr && std::exchange(cache_->plate_scale, projection.scale) != projection.scale)
    cache_->plates.clear();
}

double PainterSurface::thickness(double width) const {
  // Whole pixels, and rather too thin than too thick.
  return std::max(1.0, std::floor(width * projection_.scale + 0.3));
}

QPen PainterSurface::pen_for(const diagram::Stroke& stroke) const {
  QPen pen(to_qt(stroke.colour), thickness(stroke.width), Qt::SolidLine, Qt::FlatCap);
  if (stroke.dashed) pen.setDashPattern({kDash, kDashGap});
  return pen;
}

void PainterSurface::paint_plate(QPainter& painter, const QRectF& box, const diagram::Plate& plate) const {
  const double radius = plate.radius * projection_.scale;
  const QPen pen = pen_for(plate.outline);
  const double inset = pen.widthF() / 2;
  const QRectF rim = box.adjusted(inset, inset, -inset, -inset);
  QPainterPath shape;
  shape.addRoundedRect(rim, radius, radius);
  painter.fillPath(shape, to_qt(plate.body));
  const auto band = [&](double top, double height, diagram::Colour colour) {
    if (height <= 0) return;
    painter.save();
    painter.setClipRect(QRectF(box.left(), top, box.width(), height), Qt::IntersectClip);
    painter.fillPath(shape, to_qt(colour));
    painter.restore();
  };
  const double foot = std::round(plate.foot_height * projection_.scale);
  band(box.top(), std::round(plate.head_height * projection_.scale), plate.head);
  band(box.bottom() - foot, foot, plate.foot);
  painter.strokePath(shape, pen);
}

void PainterSurface::plate(const diagram::Rect& box, const diagram::Plate& plate) {
  const QRectF place(projection_.snapped({box.left, box.top}),
                     QSizeF(std::max(2.0, std::round(box.width() * projection_.scale)),
                            std::max(2.0, std::round(box.height() * projection_.scale))));
  if (!place.intersects(area_)) return;
  if (cache_ == nullptr || place.width() * place.height() > kLargestSprite) {
    constexpr double kBeyondCorners = 200;
    const QRectF sight = area_.adjusted(-kBeyondCorners, -kBeyondCorners, kBeyondCorners, kBeyondCorners);
    paint_plate(painter_, plate.head_height > 0 ? place : place.intersected(sight), plate);
    return;
  }
  if (cache_->plates.size() >= kMostSprites) cache_->plates.clear();
  const QSize size = place.size().toSize();
  QImage& sprite = cache_->plates[{size.width(), size.height(), plate}];
  if (sprite.isNull()) {
    sprite = QImage(size, QImage::Format_ARGB32_Premultiplied);
    sprite.fill(Qt::transparent);
    QPainter painter(&sprite);
    painter.setRenderHint(QPainter::Antialiasing);
    paint_plate(painter, sprite.rect(), plate);
  }
  painter_.drawImage(place.topLeft(), sprite);
}

const QRawFont& PainterSurface::sized_font(Font font) {
  constexpr int kStepsInAPixel = 4;
  auto& fonts = cache_->fonts;
  const std::pair key(font == Font::Title, static_cast<int>(size_of(font) * projection_.scale * kStepsInAPixel));
  if (const auto found = fonts.find(key); found != fonts.end()) return found->second;
  if (fonts.size() >= kMostFonts) fonts.clear();
  const double size = static_cast<double>(key.second) / kStepsInAPixel;
  const auto same_face = std::ranges::find(fonts, key.first, [](const auto& entry) { return entry.first.first; });
  QRawFont sized =
      same_face != fonts.end() ? same_face->second : QRawFont(font_file(font), size, QFont::PreferNoHinting);
  sized.setPixelSize(size);
  return fonts[key] = sized;
}

void PainterSurface::text(diagram::Point anchor, std::string_view text, const diagram::TextStyle& style) {
  const double size = size_of(style.font) * projection_.scale;
  QPointF start(projection_.to_device(anchor).x(), projection_.snapped(anchor).y());
  if (text.empty() || start.y() < area_.top() - size || start.y() > area_.bottom() + 2 * size) return;
  const GlyphTable& table = GlyphTable::of(style.font);
  const double known_width = table.width(text) * size;
  const double width = known_width >= 0 ? known_width : text_metrics().width(text, style.font) * projection_.scale;
  start.rx() -= width * static_cast<int>(style.align) / 2;
  if (start.x() > area_.right() || start.x() + width < area_.left()) return;

  painter_.setPen(to_qt(style.colour));
  if (cache_ != nullptr && known_width >= 0) {
    glyphs_.clear();
    places_.clear();
    table.set(text, size, glyphs_, places_);
    QGlyphRun run;
    run.setRawFont(sized_font(style.font));
    run.setRawData(glyphs_.constData(), places_.constData(), static_cast<int>(glyphs_.size()));
    painter_.drawGlyphRun(start, run);
  } else {
    painter_.save();
    painter_.translate(start);
    painter_.scale(projection_.scale, projection_.scale);
    painter_.setFont(font_for(style.font));
    painter_.setLayoutDirection(Qt::LeftToRight);
    painter_.drawText(QPointF(), to_qt(text));
    painter_.restore();
  }
  if (style.struck) {
    // Faint, so that the old value can still be read.
    QColor line = to_qt(style.colour);
    line.setAlphaF(0.55F);
    painter_.fillRect(QRectF(start.x(), std::round(start.y() - 0.38 * size), width, thickness(1)), line);
  }
}

void PainterSurface::paint_straight(QPointF from, QPointF to, const QPen& pen) {
  const bool vertical = from.x() == to.x();
  const double half = pen.widthF() / 2;
  const QPointF across = vertical ? QPointF(half, 0) : QPointF(0, half);
  const QRectF run = QRectF(from - across, to + across).intersected(area_);
  if (run.isEmpty()) return;
  if (pen.style() == Qt::SolidLine) {
    painter_.fillRect(cache_ != nullptr ? QRectF(run.toRect()) : run, pen.color());
    return;
  }
  // Dashes count from the start of the run, so that they match across separately painted strips.
  const double period = (kDash + kDashGap) * pen.widthF();
  const QPointF along = vertical ? QPointF(0, 1) : QPointF(1, 0);
  const double skipped = QPointF::dotProduct(run.topLeft() - from, along);
  const double length = QPointF::dotProduct(run.bottomRight() - from, along);
  for (int dash = static_cast<int>(skipped / period); dash * period < length; ++dash) {
    const QPointF start = from + along * dash * period;
    painter_.fillRect(QRectF(start - across, start + along * kDash * pen.widthF() + across).intersected(run),
                      pen.color());
  }
}

void PainterSurface::arrow(std::span<const diagram::Point> route, diagram::Direction direction,
                           const diagram::Stroke& stroke) {
  QPen pen = pen_for(stroke);
  QColor colour = pen.color();
  // A line cannot be thinner than a pixel, so it gets fainter.
  colour.setAlphaF(static_cast<float>(std::clamp(stroke.width * projection_.scale, 0.45, 1.0)));
  pen.setColor(colour);
  const double half = std::fmod(pen.widthF(), 2) / 2;
  const QPointF to_pixel_centre = direction == diagram::Direction::TopDown ? QPointF(half, 0) : QPointF(0, half);
  const auto place = [&](diagram::Point point) { return projection_.snapped(point) + to_pixel_centre; };
  const bool has_head = projection_.scale >= kLeastScaleForArrowheads;

  for (std::size_t point = 1; point < route.size(); ++point) {
    const QPointF from = place(route[point - 1]);
    const QPointF to = place(has_head && point + 1 == route.size() ? shaft_end(route[point], direction) : route[point]);
    if (from.x() == to.x() || from.y() == to.y()) {
      paint_straight(from, to, pen);
    } else if (QRectF(from, to).intersects(area_)) {
      const diagram::Curve curve = diagram::curve_between({from.x(), from.y()}, {to.x(), to.y()}, direction);
      QPainterPath path(from);
      path.cubicTo({curve.first_control.x, curve.first_control.y}, {curve.second_control.x, curve.second_control.y},
                   to);
      painter_.strokePath(path, pen);
    }
  }
  const QPointF tip = place(route.back());
  const double reach = 10 * projection_.scale;
  if (!has_head || !area_.adjusted(-reach, -reach, reach, reach).contains(tip)) return;
  std::array<QPointF, 3> corners;
  std::ranges::transform(arrowhead({}, direction, stroke.width), corners.begin(),
                         [&](diagram::Point corner) { return tip + QPointF(corner.x, corner.y) * projection_.scale; });
  painter_.setPen(Qt::NoPen);
  painter_.setBrush(to_qt(stroke.colour));
  painter_.drawConvexPolygon(corners.data(), corners.size());
}

}  // namespace passlens::views
