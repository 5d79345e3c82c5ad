#pragma once

#include <QColor>
#include <QFont>
#include <cstdint>

namespace passlens::views {

enum class ThemeChoice : std::uint8_t { Desktop, Light, Dark };

/// How a piece of text is meant. Good is teal and Bad is orange, which colour-blind eyes tell apart.
enum class Tone : std::uint8_t { Plain, Muted, Accent, Good, Bad };

struct Theme {
  bool dark = false;
  QColor window;
  QColor surface;
  QColor border;
  QColor hover;
  QColor selection;
  QColor text;
  QColor muted;
  QColor accent;
  QColor good;
  QColor bad;

  QColor color(Tone tone) const;
};

/// The colours in use. Widgets hear of a change through QEvent::PaletteChange.
const Theme& theme();
void apply_theme(ThemeChoice choice);

QColor with_alpha(QColor color, int alpha);
/// The application's font, scaled.
QFont interface_font(double scale = 1, QFont::Weight weight = QFont::Normal);

}  // namespace passlens::views
