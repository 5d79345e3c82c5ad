#pragma once

#include <QIcon>
#include <cstdint>

namespace passlens::views {

enum class Glyph : std::uint8_t {
  Open,
  Export,
  Left,
  Right,
  Up,
  Down,
  Back,
  Forward,
  Search,
  Fit,
  Fold,
  Drop,
  Check,
  Close,
  Warning,
  Filter,
  Settings,
};

/// A line drawing in the theme's text colour, sharp at any scale.
QIcon icon(Glyph glyph);
void paint_glyph(QPainter& painter, Glyph glyph, const QRectF& box, const QColor& color);
/// A box with round corners whose outline falls on whole pixels.
void paint_rounded(QPainter& painter, const QRectF& box, const QColor& fill, const QColor& outline = Qt::transparent,
                   double radius = 5);

}  // namespace passlens::views
