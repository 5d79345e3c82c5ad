#include "views/text.h"

#include <QFile>
#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace passlens::views {

QString shown(std::string_view text) {
  constexpr std::size_t kLongest = 2000;
  const QString start = QString::fromStdString(printable(text.substr(0, kLongest)));
  return text.size() > kLongest ? start + "…" : start;
}

QString shown_lines(std::string_view text) {
  constexpr int kMostLines = 200;
  QStringList lines;
  while (!text.empty() && lines.size() < kMostLines) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines << shown(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  if (!text.empty()) lines << "…";
  return lines.join('\n');
}

QString shown_form(std::string_view form) {
  const std::size_t sizes = std::min(form.find(' '), form.size());
  return shown(form.substr(0, sizes)) + shown(form.substr(sizes)).replace('x', u'×');
}

QString tool_tip(const QString& text) {
  return "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString menu_text(QString text) {
  return text.replace('&', "&&");
}

QString sentence(std::string_view text) {
  QString result = shown(text);
  if (!result.isEmpty()) result[0] = result[0].toUpper();
  return result;
}

QString percent_change(double before, double after) {
  if (before == after || before == 0) return {};
  const QString sign = after > before ? "+" : "−";

  const double percent = 100 * std::abs(after - before) / before;
  if (percent < 0.05) return {};
  return sign + QString::number(percent, 'f', percent < 10 ? 1 : 0) + '%';
}

QString signed_text(std::int64_t number) {
  return (number < 0 ? "−" : "+") + shown(with_commas(std::abs(number)));
}

QString real_text(double value) {
  return QString::number(value, 'g', 6);
}

QString real_range_text(DataType type, double scale, std::int64_t zero_point) {
  const auto real = [&](std::int64_t stored) {
    return QString::number(scale * (static_cast<double>(stored) - static_cast<double>(zero_point)), 'g', 4);
  };
  return real(range_of(type).lowest) + " to " + real(range_of(type).highest);
}

QString path_text(const Path& path) {
  return QFile::decodeName(path.string().c_str());
}

Path to_path(const QString& text) {
  return QFile::encodeName(text).toStdString();
}

}  // namespace passlens::views
