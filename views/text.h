#pragma once

#include <QString>
#include <cstdint>
#include <string_view>

#include "base/files.h"
#include "ir/data_type.h"

namespace passlens::views {

/// Text on one line, whatever bytes it holds.
QString shown(std::string_view text);
/// Likewise, but keeping its lines, up to a screenful or two.
QString shown_lines(std::string_view text);
/// "int8 1×32×3" from "int8 1x32x3", as in the diagram.
QString shown_form(std::string_view form);
/// Text for a tool tip, which Qt would otherwise take for HTML if it looked like it.
QString tool_tip(const QString& text);
/// Text for a menu or a button, where & would mark a shortcut.
QString menu_text(QString text);
/// "Sink a ReLU" from "sink a ReLU".
QString sentence(std::string_view text);
/// "+12%", "−3.5%"; empty if there is no change to speak of, or `before` is 0.
QString percent_change(double before, double after);
/// "+3", "−210".
QString signed_text(std::int64_t number);
/// With enough digits to tell floats apart at a glance.
QString real_text(double value);
/// "-3.01 to 2.98": what the values of an integer type stand for.
QString real_range_text(DataType type, double scale, std::int64_t zero_point);

QString path_text(const Path& path);
Path to_path(const QString& text);

}  // namespace passlens::views
