#pragma once

#include <QWidget>
#include <vector>

#include "views/cost.h"
#include "views/style/theme.h"

namespace passlens::views {

/// The totals before and after, side by side.
class Figures : public QWidget {
 public:
  explicit Figures(QWidget* parent = nullptr);

  /// Blank unless both are known.
  void set_costs(const CostPointer& before, const CostPointer& after);

  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return {200, sizeHint().height()}; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  struct Tile {
    Metric metric = Metric::Operators;
    QString title;
    /// Empty if it equals `after`.
    QString before;
    QString after;
    Tone tone = Tone::Plain;
    QString change;
    Tone change_tone = Tone::Muted;
  };

  std::vector<Tile> tiles_;
};

}  // namespace passlens::views
