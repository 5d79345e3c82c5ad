#include "views/style/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <initializer_list>

#include "views/style/theme.h"

namespace passlens::views {
namespace {

constexpr double kGrid = 16;

QPainterPath strokes(std::initializer_list<std::initializer_list<QPointF>> lines) {
  QPainterPath path;
  for (const auto& points : lines) path.addPolygon(QPolygonF(QList<QPointF>(points)));
  return path;
}

QPainterPath with_rings(QPainterPath path, std::initializer_list<QPointF> centres, double radius) {
  for (const QPointF& centre : centres) path.addEllipse(centre, radius, radius);
  return path;
}

QPainterPath drop() {
  QPainterPath path({8, 2});
  path.arcTo(QRectF(3.8, 5.4, 8.4, 8.4), 147, 246);
  path.closeSubpath();
  return path;
}

QPainterPath outline_of(Glyph glyph) {
  switch (glyph) {
    case Glyph::Open: return strokes({{{2, 3.5}, {6, 3.5}, {7.5, 5.5}, {14, 5.5}, {14, 13}, {2, 13}, {2, 3.5}}});
    case Glyph::Export:
      return strokes(
          {{{2.5, 10}, {2.5, 13.5}, {13.5, 13.5}, {13.5, 10}}, {{8, 10}, {8, 2.5}}, {{5, 5.5}, {8, 2.5}, {11, 5.5}}});
    case Glyph::Left: return strokes({{{10, 3.5}, {5.5, 8}, {10, 12.5}}});
    case Glyph::Right: return strokes({{{6, 3.5}, {10.5, 8}, {6, 12.5}}});
    case Glyph::Up: return strokes({{{4, 10}, {8, 6}, {12, 10}}});
    case Glyph::Down: return strokes({{{4, 6}, {8, 10}, {12, 6}}});
    case Glyph::Back: return strokes({{{13, 8}, {3, 8}}, {{7, 4}, {3, 8}, {7, 12}}});
    case Glyph::Forward: return strokes({{{3, 8}, {13, 8}}, {{9, 4}, {13, 8}, {9, 12}}});
    case Glyph::Search: return with_rings(strokes({{{10.2, 10.2}, {13.5, 13.5}}}), {{7, 7}}, 4.3);
    case Glyph::Fit:
      return strokes({{{2.5, 6}, {2.5, 2.5}, {6, 2.5}},
                      {{10, 2.5}, {13.5, 2.5}, {13.5, 6}},
                      {{13.5, 10}, {13.5, 13.5}, {10, 13.5}},
                      {{6, 13.5}, {2.5, 13.5}, {2.5, 10}}});
    case Glyph::Fold: return strokes({{{5, 2}, {8, 5}, {11, 2}}, {{2.5, 8}, {13.5, 8}}, {{5, 14}, {8, 11}, {11, 14}}});
    case Glyph::Drop: return drop();
    case Glyph::Check: return strokes({{{4, 8.3}, {6.8, 11}, {12, 5.2}}});
    case Glyph::Close: return strokes({{{4.5, 4.5}, {11.5, 11.5}}, {{11.5, 4.5}, {4.5, 11.5}}});
    case Glyph::Warning:
      return strokes({{{8, 2}, {14.5, 13.5}, {1.5, 13.5}, {8, 2}}, {{8, 6.5}, {8, 9}}, {{8, 11.2}, {8, 11.3}}});
    case Glyph::Filter: return strokes({{{2.5, 4}, {13.5, 4}}, {{4.5, 8}, {11.5, 8}}, {{6.5, 12}, {9.5, 12}}});
    case Glyph::Settings:
      return with_rings(
          strokes({{{7.5, 5}, {14, 5}}, {{2, 5}, {3.5, 5}}, {{2, 11}, {8.5, 11}}, {{12.5, 11}, {14, 11}}}),
          {{5.5, 5}, {10.5, 11}}, 1.9);
  }
  return {};
}

class GlyphEngine : public QIconEngine {
 public:
  explicit GlyphEngine(Glyph glyph) : glyph_(glyph) {}

  QIconEngine* clone() const override { return new GlyphEngine(glyph_); }

  void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State state) override {
    const QColor enabled = state == QIcon::On ? theme().accent : with_alpha(theme().text, 205);
    paint_glyph(*painter, glyph_, box, mode == QIcon::Disabled ? with_alpha(theme().muted, 100) : enabled);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap result(size);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    paint(&painter, result.rect(), mode, state);
    return result;
  }

 private:
  Glyph glyph_;
};

}  // namespace

QIcon icon(Glyph glyph) {
  return QIcon(new GlyphEngine(glyph));
}

void paint_glyph(QPainter& painter, Glyph glyph, const QRectF& box, const QColor& color) {
  const double scale = qMin(box.width(), box.height()) / kGrid;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(box.center());
  painter.scale(scale, scale);
  painter.translate(-kGrid / 2, -kGrid / 2);
  painter.strokePath(outline_of(glyph), QPen(color, 1.45, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.restore();
}

void paint_rounded(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& outline, double radius) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setBrush(fill);
  painter.setPen(outline.alpha() == 0 ? QPen(Qt::NoPen) : QPen(outline));
  painter.drawRoundedRect(outline.alpha() == 0 ? box : box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
  painter.restore();
}

}  // namespace passlens::views
