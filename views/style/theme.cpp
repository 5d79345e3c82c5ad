#include "views/style/theme.h"

#include <QApplication>
#include <QPalette>
#include <QToolTip>

namespace passlens::views {
namespace {

const Theme kLight{.dark = false,
                   .window = QRgb{0xF3F4F7},
                   .surface = QRgb{0xFFFFFF},
                   .border = QRgb{0xDADEE5},
                   .hover = QRgb{0xE7EAF0},
                   .selection = QRgb{0xDAE6FD},
                   .text = QRgb{0x1C2230},
                   .muted = QRgb{0x666F80},
                   .accent = QRgb{0x2563D9},
                   .good = QRgb{0x0A7D6C},
                   .bad = QRgb{0xBD4B0C}};

const Theme kDark{.dark = true,
                  .window = QRgb{0x181B21},
                  .surface = QRgb{0x21252D},
                  .border = QRgb{0x363C48},
                  .hover = QRgb{0x2D323D},
                  .selection = QRgb{0x2A3F66},
                  .text = QRgb{0xE3E6EC},
                  .muted = QRgb{0x98A1B2},
                  .accent = QRgb{0x76A5FF},
                  .good = QRgb{0x4CCDB4},
                  .bad = QRgb{0xFFA066}};

const Theme* current = &kLight;

bool desktop_is_dark() {
  // Qt 6.4 has no colour-scheme hint. A palette that sets nothing brings back the desktop's own.
  QApplication::setPalette(QPalette());
  const QPalette desktop = QApplication::palette();
  return desktop.window().color().lightness() < desktop.windowText().color().lightness() ||
         qEnvironmentVariable("GTK_THEME").endsWith("dark", Qt::CaseInsensitive);
}

QPalette palette_of(const Theme& colors) {
  QPalette palette(colors.text, colors.surface, colors.surface, colors.border, colors.border, colors.text, colors.text,
                   colors.surface, colors.window);
  palette.setColor(QPalette::ButtonText, colors.text);
  palette.setColor(QPalette::AlternateBase, colors.window);
  palette.setColor(QPalette::Highlight, colors.selection);
  palette.setColor(QPalette::HighlightedText, colors.text);
  palette.setColor(QPalette::Link, colors.accent);
  palette.setColor(QPalette::BrightText, colors.bad);
  palette.setColor(QPalette::PlaceholderText, colors.muted);
  palette.setColor(QPalette::ToolTipBase, colors.surface);
  palette.setColor(QPalette::ToolTipText, colors.text);
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText}) {
    palette.setColor(QPalette::Disabled, role, with_alpha(colors.muted, 130));
  }
  return palette;
}

}  // namespace

QColor Theme::color(Tone tone) const {
  switch (tone) {
    case Tone::Muted: return muted;
    case Tone::Accent: return accent;
    case Tone::Good: return good;
    case Tone::Bad: return bad;
    case Tone::Plain: break;
  }
  return text;
}

const Theme& theme() {
  return *current;
}

void apply_theme(ThemeChoice choice) {
  const bool dark = choice == ThemeChoice::Desktop ? desktop_is_dark() : choice == ThemeChoice::Dark;
  current = dark ? &kDark : &kLight;
  const QPalette palette = palette_of(*current);
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

QColor with_alpha(QColor color, int alpha) {
  color.setAlpha(alpha);
  return color;
}

QFont interface_font(double scale, QFont::Weight weight) {
  QFont font = QApplication::font();
  if (font.pixelSize() > 0) {
    font.setPixelSize(qRound(font.pixelSize() * scale));
  } else {
    font.setPointSizeF(font.pointSizeF() * scale);
  }
  font.setWeight(weight);
  return font;
}

}  // namespace passlens::views
