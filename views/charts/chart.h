#pragma once

#include <QWidget>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "views/style/theme.h"

namespace passlens::views {

struct Series {
  enum class Shape : std::uint8_t { Bars, Area, Curve };

  /// For the legend; empty for none.
  QString name;
  Shape shape = Shape::Bars;
  Tone tone = Tone::Accent;
  std::vector<double> values{};
  /// For a Curve: where each value lies across the plot, from 0 to 1. Others are spread evenly.
  std::vector<double> positions{};
};

struct Plot {
  struct Label {
    double position = 0;
    QString text;
  };

  /// Back to front. The user points at values of the last.
  std::vector<Series> series;
  bool in_bytes = false;
  /// Under the plot; those that would overlap are left out.
  std::vector<Label> labels{};
  /// What to say of a value under the pointer.
  std::function<QString(int index)> describe{};
  /// A line across the plot, such as a budget.
  std::optional<double> limit{};
  /// Shown if there are no values.
  QString placeholder{};
};

/// Bars, areas and curves on a common scale. A click or the Up and Down keys pick a value.
class Chart : public QWidget {
  Q_OBJECT

 public:
  explicit Chart(const QString& name, QWidget* parent = nullptr);

  const Plot& plot() const { return plot_; }
  void set_plot(Plot plot);
  /// -1 for none.
  void mark(int index);
  int marked() const { return marked_; }
  /// The top of a value, in the widget.
  QPointF point_of(int index) const;

  QSize minimumSizeHint() const override { return {160, 70}; }

 Q_SIGNALS:
  void picked(int index);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  int count() const;
  int index_at(double x) const;
  QRectF area() const;
  double y_of(double value) const;
  QString value_text(double value) const;
  void paint_axes(QPainter& painter) const;
  int label_room() const;
  void count_label_lines();
  void paint_labels(QPainter& painter) const;
  void paint_legend(QPainter& painter) const;
  void paint_bars(QPainter& painter, const Series& series) const;
  void paint_area(QPainter& painter, const Series& series) const;
  void paint_curve(QPainter& painter, const Series& series) const;
  void paint_marks(QPainter& painter) const;

  Plot plot_;
  double tick_ = 1;
  double top_ = 1;
  int marked_ = -1;
  int label_lines_ = 0;
};

}  // namespace passlens::views
