#pragma once

#include <QByteArray>
#include <QFont>

#include "diagram/text_metrics.h"

// The bundled font, Inter, so that a drawing is the same on every machine. These need a QGuiApplication.
namespace passlens::views {

/// For build_scene(), on any thread.
const diagram::TextMetrics& text_metrics();

/// Makes the regular and semi-bold faces known to Qt, and returns their family. They hold Latin, Greek, arrows and
/// common symbols; Qt finds other letters elsewhere.
QString bundled_font_family();

/// The face and size that draw this kind of text.
QFont font_for(diagram::Font font);

/// The OpenType file of that face.
QByteArray font_file(diagram::Font font);

}  // namespace passlens::views
