#include "views/canvas/fonts.h"

#include <QFontDatabase>
#include <QFontMetricsF>
#include <QRawFont>
#include <QResource>
#include <algorithm>

#include "views/canvas/glyphs.h"

namespace passlens::views {
namespace {

using diagram::Font;

/// The letters beyond ASCII that diagrams use themselves. Any others go through Qt's text layout.
constexpr std::u16string_view kSymbols = u"×…→−↕▶▼µ·";
/// Large, since advances come rounded to a 64th of a pixel.
constexpr double kMeasuringSize = 512;

class BundledMetrics : public diagram::TextMetrics {
 public:
  double width(std::string_view text, Font font) const override {
    const double known = GlyphTable::of(font).width(text);
    return known >= 0 ? known * size_of(font) : QFontMetricsF(font_for(font)).horizontalAdvance(to_qt(text));
  }
};

}  // namespace

GlyphTable::GlyphTable(const QByteArray& file) {
  const QRawFont face(file, kMeasuringSize, QFont::PreferNoHinting);
  QString letters = QString::fromUtf16(kSymbols.data(), kSymbols.size());
  for (char letter = ' '; letter <= '~'; ++letter) letters += QLatin1Char(letter);
  const QList<quint32> indices = face.glyphIndexesForString(letters);
  const QList<QPointF> advances = face.advancesForGlyphIndexes(indices, QRawFont::UseDesignMetrics);
  for (qsizetype at = 0; at < advances.size(); ++at) {
    const char16_t letter = letters[at].unicode();
    (letter < ascii_.size() ? ascii_.at(letter) : others_[letter]) = {indices[at], advances[at].x() / kMeasuringSize};
  }
}

const GlyphTable& GlyphTable::of(Font font) {
  static const GlyphTable regular(font_file(Font::Body));
  static const GlyphTable semi_bold(font_file(Font::Title));
  return font == Font::Title ? semi_bold : regular;
}

template <typename Visit>
bool GlyphTable::for_each_glyph(std::string_view text, Visit visit) const {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  while (!text.empty()) {
    if (is_ascii(text.front())) {
      const Glyph& glyph = ascii_.at(static_cast<unsigned char>(text.front()));
      if (glyph.index == 0) return false;
      visit(glyph);
      text.remove_prefix(1);
      continue;
    }
    const auto length = static_cast<std::size_t>(std::ranges::find_if(text, is_ascii) - text.begin());
    for (const QChar letter : to_qt(text.substr(0, length))) {
      const auto found = others_.find(letter.unicode());
      if (found == others_.end() || found->second.index == 0) return false;
      visit(found->second);
    }
    text.remove_prefix(length);
  }
  return true;
}

double GlyphTable::width(std::string_view text) const {
  double width = 0;
  return for_each_glyph(text, [&](const Glyph& glyph) { width += glyph.advance; }) ? width : -1;
}

void GlyphTable::set(std::string_view text, double size, QList<quint32>& glyphs, QList<QPointF>& places) const {
  double x = 0;
  for_each_glyph(text, [&](const Glyph& glyph) {
    glyphs.append(glyph.index);
    places.append({x, 0});
    x += glyph.advance * size;
  });
}

const diagram::TextMetrics& text_metrics() {
  static const BundledMetrics metrics;
  return metrics;
}

QString bundled_font_family() {
  static const QString family = [] {
    QFontDatabase::addApplicationFontFromData(font_file(Font::Title));
    return QFontDatabase::applicationFontFamilies(QFontDatabase::addApplicationFontFromData(font_file(Font::Body)))
        .value(0);
  }();
  return family;
}

QFont font_for(Font font) {
  QFont result(bundled_font_family());
  result.setPixelSize(static_cast<int>(size_of(font)));
  result.setWeight(font == Font::Title ? QFont::DemiBold : QFont::Normal);
  result.setKerning(false);
  result.setHintingPreference(QFont::PreferNoHinting);
  return result;
}

QByteArray font_file(Font font) {
  const char* path = font == Font::Title ? ":/fonts/Inter-SemiBold.otf" : ":/fonts/Inter-Regular.otf";
  return QResource(QString::fromLatin1(path)).uncompressedData();
}

}  // namespace passlens::views
