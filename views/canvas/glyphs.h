#pragma once

#include <QByteArray>
#include <QList>
#include <QPointF>
#include <QString>
#include <array>
#include <string_view>
#include <unordered_map>

#include "diagram/text_metrics.h"

namespace passlens::views {

/// The glyphs and advances of one bundled face. Text is set without kerning or shaping, so measuring it is a sum, and
/// drawing it needs no layout. Safe to use from any thread.
class GlyphTable {
 public:
  static const GlyphTable& of(diagram::Font font);

  /// The width at a font size of 1, or a negative number if the face lacks a letter.
  double width(std::string_view text) const;
  /// Appends glyphs and their places for text that `width` accepts, at a font size of `size`.
  void set(std::string_view text, double size, QList<quint32>& glyphs, QList<QPointF>& places) const;

 private:
  struct Glyph {
    quint32 index = 0;
    double advance = 0;
  };

  explicit GlyphTable(const QByteArray& file);
  template <typename Visit>
  bool for_each_glyph(std::string_view text, Visit visit) const;

  std::array<Glyph, 128> ascii_{};
  std::unordered_map<char16_t, Glyph> others_;
};

inline QString to_qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

}  // namespace passlens::views
