#include "views/panels/figures.h"

#include <QPainter>
#include <algorithm>

#include "base/text.h"
#include "views/text.h"

namespace passlens::views {
namespace {

constexpr int kGap = 13;

QString title_of(Metric metric, const Cost& cost) {
  const QString name = shown(metric_name(metric, cost));
  if (metric == Metric::Cycles)
    return name + ", " + QString::number(cost.milliseconds, 'f', cost.milliseconds < 10 ? 2 : 1) + " ms";
  if (metric != Metric::Problems || cost.problems.empty() || cost.problems.front().fatal) return name;
  const std::string work = cost.cpu_macs > 0 ? ", " + short_count(static_cast<double>(cost.cpu_macs)) + " MACs" : "";
  return name + shown(cost.hand_overs > 0 ? work + ", " + counted(cost.hand_overs, "hand-over") : work);
}

}  // namespace

Figures::Figures(QWidget* parent) : QWidget(parent) {
  setObjectName("Figures");
  setAccessibleName("Totals before and after");
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Figures::set_costs(const CostPointer& before, const CostPointer& after) {
  tiles_.clear();
  QStringList lines;
  for (const Metric metric : before&& after ? metrics_of(*before, *after) : std::vector<Metric>()) {
    const double old_value = metric_value(metric, *before);
    const double new_value = metric_value(metric, *after);
    const QString old_text = shown(metric_text(metric, old_value));
    const QString new_text = shown(metric_text(metric, new_value));
    const bool is_count = metric == Metric::Problems;
    const Tile& tile = tiles_.emplace_back(Tile{.metric = metric,
                                                .title = title_of(metric, *after),
                                                .before = old_text == new_text ? QString() : old_text + " → ",
                                                .after = new_text,
                                                .tone = is_count && new_value > 0 ? Tone::Bad : Tone::Plain,
                                                .change = is_count ? QString() : percent_change(old_value, new_value),
                                                .change_tone = new_value < old_value ? Tone::Good : Tone::Bad});
    if (!is_decisive(metric, *before, *after)) tiles_.back().change_tone = Tone::Muted;
    lines << (tile.title + ": " + tile.before + tile.after + ' ' + tile.change).trimmed();
  }
  setAccessibleDescription(lines.join('\n'));
  setToolTip(lines.isEmpty() ? QString()
                             : tool_tip("Estimated for " + shown(after->target) + "\n\n" + lines.join('\n')));
  update();
}

QSize Figures::sizeHint() const {
  return {400, 2 * fontMetrics().height() + 6};
}

void Figures::paintEvent(QPaintEvent* /*event*/) {
  const QFont small = interface_font(0.85);
  const QFont strong = interface_font(1, QFont::DemiBold);
  const QFontMetrics small_metrics(small);
  const auto width_of = [&](const Tile& tile) {
    return 2 * kGap +
           std::max(small_metrics.horizontalAdvance(tile.title + (tile.change.isEmpty() ? "" : "  " + tile.change)),
                    fontMetrics().horizontalAdvance(tile.before) + QFontMetrics(strong).horizontalAdvance(tile.after));
  };
  std::vector<Tile> tiles = tiles_;
  int needed = 0;
  for (const Tile& tile : tiles) needed += width_of(tile);
  for (const Metric least : {Metric::Flash, Metric::Operators, Metric::Macs}) {
    const auto tile = std::ranges::find(tiles, least, &Tile::metric);
    if (needed <= width() || tile == tiles.end()) continue;
    needed -= width_of(*tile);
    tiles.erase(tile);
  }

  QPainter painter(this);
  int left = std::max(width() - needed, 0);
  for (const Tile& tile : tiles) {
    painter.fillRect(left, 4, 1, height() - 8, theme().border);
    QPoint pen(left + kGap, 3 + small_metrics.ascent());
    const auto write = [&](const QString& text, const QFont& face, Tone tone) {
      painter.setFont(face);
      painter.setPen(theme().color(tone));
      painter.drawText(pen, text);
      pen.rx() += painter.fontMetrics().horizontalAdvance(text);
    };
    write(tile.title + "  ", small, Tone::Muted);
    write(tile.change, small, tile.change_tone);
    pen = {left + kGap, height() - 3 - fontMetrics().descent()};
    write(tile.before, font(), Tone::Muted);
    write(tile.after, strong, tile.tone);
    left += width_of(tile);
  }
}

}  // namespace passlens::views
