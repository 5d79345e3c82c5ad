#include "views/charts/chart.h"

#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "views/style/icons.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr double kLabelScale = 0.85;
constexpr int kMargin = 12;

/// A round distance between grid lines that gives about three of them.
double tick_for(double highest, bool in_bytes) {
  const double rough = std::max(highest / 3.5, 1.0);
  if (in_bytes) return std::exp2(std::ceil(std::log2(rough)));
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (factor * decade >= rough) return factor * decade;
  }
  return 10 * decade;
}

double position_of(const Series& series, std::size_t index) {
  return series.positions.empty() ? (static_cast<double>(index) + 0.5) / static_cast<double>(series.values.size())
                                  : series.positions[index];
}

/// At most one value for each pixel, the largest, so that no peak is lost.
std::vector<double> thinned(const std::vector<double>& values, double pixels) {
  std::vector<double> result(std::min(values.size(), static_cast<std::size_t>(std::max(pixels, 1.0))));
  for (std::size_t i = 0; i < values.size(); ++i) {
    double& cell = result[i * result.size() / values.size()];
    cell = std::max(cell, values[i]);
  }
  return result;
}

/// On one line, or on two that part at a hyphen.
QString wrapped(const QString& text, const QFontMetrics& metrics, int room) {
  const QString fitting = metrics.elidedText(text, Qt::ElideRight, room);
  const qsizetype hyphen = fitting.lastIndexOf('-');
  if (fitting == text || hyphen < 0) return fitting;
  return text.left(hyphen + 1) + '\n' + metrics.elidedText(text.mid(hyphen + 1), Qt::ElideRight, room);
}

}  // namespace

Chart::Chart(const QString& name, QWidget* parent) : QWidget(parent) {
  setObjectName(name);
  setAccessibleName(name);
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setFont(interface_font(kLabelScale));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::set_plot(Plot plot) {
  plot_ = std::move(plot);
  double highest = 1;
  for (const Series& series : plot_.series) {
    for (const double value : series.values) highest = std::max(highest, value);
  }
  if (plot_.limit && *plot_.limit < 2 * highest) highest = std::max(highest, *plot_.limit);
  tick_ = tick_for(highest, plot_.in_bytes);
  top_ = highest * 1.04;
  count_label_lines();
  mark(-1);
}

void Chart::count_label_lines() {
  const auto is_long = [this](const Plot::Label& label) {
    return fontMetrics().horizontalAdvance(label.text) > label_room();
  };
  label_lines_ = plot_.labels.empty() ? 0 : 1 + static_cast<int>(std::ranges::any_of(plot_.labels, is_long));
}

void Chart::resizeEvent(QResizeEvent* event) {
  QWidget::resizeEvent(event);
  count_label_lines();
}

void Chart::mark(int index) {
  marked_ = index < count() ? index : -1;
  update();
}

int Chart::count() const {
  return plot_.series.empty() ? 0 : static_cast<int>(plot_.series.back().values.size());
}

QString Chart::value_text(double value) const {
  return shown(plot_.in_bytes ? short_bytes(std::llround(value)) : short_count(value));
}

QRectF Chart::area() const {
  const int line = fontMetrics().height();
  const bool has_legend = !plot_.series.empty() && !plot_.series.back().name.isEmpty();
  const int axis = fontMetrics().horizontalAdvance(plot_.in_bytes ? "0.00 MiB" : "0.00M") + 6;
  return QRectF(rect()).adjusted(kMargin + axis, has_legend ? line + 12 : line, -kMargin, -10 - label_lines_ * line);
}

double Chart::y_of(double value) const {
  const QRectF box = area();
  return box.bottom() - box.height() * value / top_;
}

QPointF Chart::point_of(int index) const {
  const Series& series = plot_.series.back();
  const auto at = static_cast<std::size_t>(index);
  return {area().left() + area().width() * position_of(series, at), y_of(series.values.at(at))};
}

// Where several values share the pixel, the largest is the one that is drawn.
int Chart::index_at(double x) const {
  const Series& series = plot_.series.back();
  const QRectF box = area();
  const auto distance = [&](std::size_t i) {
    return std::floor(std::abs(box.left() + box.width() * position_of(series, i) - x));
  };
  std::size_t best = 0;
  for (std::size_t i = 1; i < series.values.size(); ++i) {
    if (std::pair(distance(i), -series.values[i]) < std::pair(distance(best), -series.values[best])) best = i;
  }
  return static_cast<int>(best);
}

void Chart::paint_axes(QPainter& painter) const {
  const QRectF box = area();
  painter.setPen(theme().muted);
  const int stride = box.height() * tick_ / top_ < fontMetrics().height() ? 2 : 1;
  for (int line = 0; line * tick_ <= top_; line += stride) {
    const double y = std::round(y_of(line * tick_));
    painter.fillRect(QRectF(box.left(), y, box.width(), 1), with_alpha(theme().border, line == 0 ? 255 : 130));
    painter.drawText(QRectF(0, y - 10, box.left() - 6, 20), Qt::AlignRight | Qt::AlignVCenter,
                     line == 0 ? "0" : value_text(line * tick_));
  }
}

int Chart::label_room() const {
  return std::max(qRound((width() - 100) / std::max(static_cast<double>(plot_.labels.size()), 1.0)) - 8, 64);
}

void Chart::paint_labels(QPainter& painter) const {
  const QRectF box = area();
  double taken = 0;
  for (const Plot::Label& label : plot_.labels) {
    const QString text = wrapped(label.text, fontMetrics(), label_room());
    const double width = fontMetrics().size(0, text).width();
    const double left =
        std::min(box.left() + box.width() * label.position - width / 2, box.right() + kMargin / 2.0 - width);
    if (left < taken) continue;
    painter.drawText(QRectF(left, box.bottom() + 4, width, height()), Qt::AlignHCenter | Qt::TextDontClip, text);
    taken = left + width + 6;
  }
}

void Chart::paint_legend(QPainter& painter) const {
  double left = area().left();
  const double line = fontMetrics().height();
  painter.setPen(theme().muted);
  for (const Series& series : plot_.series) {
    if (series.name.isEmpty()) continue;
    paint_rounded(painter, QRectF(left, 2 + line / 2, 8, 8), theme().color(series.tone), Qt::transparent, 2);
    painter.drawText(QPointF(left + 13, 6 + fontMetrics().ascent()), series.name);
    left += 30 + fontMetrics().horizontalAdvance(series.name);
  }
}

void Chart::paint_bars(QPainter& painter, const Series& series) const {
  const QRectF box = area();
  const double pitch = box.width() / static_cast<double>(series.values.size());
  const double width = std::clamp(pitch * 0.78, 1.0, 56.0);
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    if (series.values[i] <= 0) continue;
    const double height = std::max(box.bottom() - y_of(series.values[i]), 1.0);
    const QRectF bar(box.left() + box.width() * position_of(series, i) - width / 2, box.bottom() - height, width,
                     height);
    const bool strong = marked_ < 0 || marked_ == static_cast<int>(i);
    paint_rounded(painter, bar, with_alpha(theme().color(series.tone), strong ? 235 : 105), Qt::transparent,
                  width > 8 ? 2 : 0);
    if (pitch < 58) continue;
    painter.setPen(strong ? theme().text : theme().muted);
    painter.drawText(QRectF(bar.center().x() - pitch / 2, bar.top() - 21, pitch, 20),
                     Qt::AlignHCenter | Qt::AlignBottom, value_text(series.values[i]));
  }
}

void Chart::paint_area(QPainter& painter, const Series& series) const {
  const QRectF box = area();
  const std::vector<double> values = thinned(series.values, box.width());
  const double pitch = box.width() / static_cast<double>(values.size());
  QPolygonF outline;
  double left = box.left();
  const QColor color = theme().color(series.tone);
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const double value : values) {
    const double y = y_of(value);
    painter.fillRect(QRect(QPoint(qRound(left), qRound(y)), QPoint(qRound(left + pitch) - 1, qRound(box.bottom()) - 1)),
                     with_alpha(color, series.tone == Tone::Muted ? 45 : 80));
    outline << QPoint(qRound(left), qRound(y)) << QPoint(qRound(left + pitch), qRound(y));
    left += pitch;
  }
  painter.setPen(with_alpha(color, series.tone == Tone::Muted ? 150 : 255));
  painter.drawPolyline(outline);
}

void Chart::paint_curve(QPainter& painter, const Series& series) const {
  QPolygonF points;
  for (std::size_t i = 0; i < series.values.size(); ++i) {
    points << QPointF(area().left() + area().width() * position_of(series, i), y_of(series.values[i]));
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().color(series.tone), 1.5));
  painter.drawPolyline(points);
  painter.setBrush(theme().surface);
  for (const QPointF& point : points) painter.drawEllipse(point, 2.5, 2.5);
}

void Chart::paint_marks(QPainter& painter) const {
  const QRectF box = area();
  painter.setRenderHint(QPainter::Antialiasing);
  if (plot_.limit && *plot_.limit <= top_) {
    const double y = std::round(y_of(*plot_.limit)) + 0.5;
    painter.setPen(QPen(theme().bad, 1, Qt::DashLine));
    painter.drawLine(QLineF(box.left(), y, box.right(), y));
  }
  if (marked_ < 0 || plot_.series.back().shape == Series::Shape::Bars) return;
  const QPointF point = point_of(marked_);
  painter.fillRect(QRectF(point.x() - 0.5, point.y(), 1, box.bottom() - point.y()), theme().text);
  painter.setPen(QPen(theme().surface, 1.5));
  painter.setBrush(theme().text);
  painter.drawEllipse(point, 4, 4);
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().surface);
  if (count() == 0) {
    painter.setFont(interface_font());
    painter.setPen(theme().muted);
    painter.drawText(rect().adjusted(kMargin, 0, -kMargin, 0), Qt::AlignCenter | Qt::TextWordWrap, plot_.placeholder);
    return;
  }
  paint_axes(painter);
  paint_labels(painter);
  paint_legend(painter);
  for (const Series& series : plot_.series) {
    if (series.values.empty()) continue;
    switch (series.shape) {
      case Series::Shape::Bars: paint_bars(painter, series); break;
      case Series::Shape::Area: paint_area(painter, series); break;
      case Series::Shape::Curve: paint_curve(painter, series); break;
    }
  }
  paint_marks(painter);
}

void Chart::mousePressEvent(QMouseEvent* event) {
  if (count() > 0 && event->button() == Qt::LeftButton) Q_EMIT picked(index_at(event->position().x()));
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
  if (count() == 0 || !plot_.describe) return;
  QToolTip::showText(event->globalPosition().toPoint(), tool_tip(plot_.describe(index_at(event->position().x()))),
                     this);
}

void Chart::keyPressEvent(QKeyEvent* event) {
  if (count() == 0 || (event->key() != Qt::Key_Up && event->key() != Qt::Key_Down)) {
    QWidget::keyPressEvent(event);
    return;
  }
  Q_EMIT picked(std::clamp(marked_ + (event->key() == Qt::Key_Down ? 1 : -1), 0, count() - 1));
}

}  // namespace passlens::views
