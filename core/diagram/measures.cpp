#include "diagram/measures.h"

#include <algorithm>
#include <cmath>

namespace passlens::diagram {

bool is_pill(const Card& card) {
  return card.role != Role::Operator && card.role != Role::Block;
}

bool has_changed_rows(const Card& card) {
  return std::ranges::any_of(card.rows, [](const Row& row) { return row.change != Change::Unchanged; });
}

double baseline(double middle, Font font) {
  return std::round(middle + 0.36 * size_of(font));
}

std::string diff_title(const Card& card) {
  return card.old_title.empty() ? card.title : card.old_title + " → " + card.title;
}

std::string caption_of(const Port& port, const std::string& label) {
  return port.caption == Port::Caption::ForAll ? label + " each" : label;
}

Font title_font(const Card& card) {
  return card.role == Role::Stub ? Font::Small : Font::Title;
}

Size card_size(const Card& card, const TextMetrics& metrics) {
  double width =
      metrics.width(diff_title(card), title_font(card)) + (card.change == Change::Unchanged ? 0 : kSignWidth);
  if (is_pill(card)) return {width + 2 * kPadding + 6, card.role == Role::Stub ? kStubHeight : kHeadHeight};
  if (card.role == Role::Block) width += kSignWidth;
  width += kColumnGap / 2 + std::max(kBadgeWidth, metrics.width(card.tag, Font::Small));
  const double signs = has_changed_rows(card) ? kSignWidth : 0;
  double rows = 0;
  double footers = 0;
  for (const Row& row : card.rows) {
    width = std::max(width,
                     signs + metrics.width(row.name, Font::Body) + kColumnGap + metrics.width(row.value, Font::Body));
    ++(row.is_footer ? footers : rows);
  }
  return {std::ceil((width + 2 * kPadding) / kWidthStep) * kWidthStep,
          kHeadHeight + (rows > 0 ? rows * kRowHeight + 2 * kRowMargin : 0) + footers * kFooterHeight};
}

Size label_size(const Port& port, const TextMetrics& metrics) {
  if (port.caption == Port::Caption::None) return {};
  return {std::ceil(std::max(metrics.width(caption_of(port, port.label), Font::Small),
                             metrics.width(caption_of(port, port.old_label), Font::Small))),
          port.old_label.empty() ? kLabelHeight : 2 * kLabelHeight};
}

Size frame_title_size(std::string_view title, const TextMetrics& metrics) {
  return {std::ceil(metrics.width(title, Font::Small)) + kSignWidth + kPadding + 3, kRowHeight};
}

Rect extent_of(const Card& card) {
  Rect extent = card.box;
  for (const Port& port : card.ports) {
    if (port.caption != Port::Caption::None) extent = extent.united(port.label_box);
  }
  return extent;
}

const Row* row_at(const Card& card, View view, double y) {
  double top = card.box.top + kHeadHeight + kRowMargin;
  for (const Row& row : card.rows) {
    if (row.is_footer || !is_shown(row.change, view)) continue;
    if (y >= top && y < top + kRowHeight) return &row;
    top += kRowHeight;
  }
  return nullptr;
}

std::array<Point, 3> arrowhead(Point tip, Direction direction, double stroke_width) {
  const double half = 2.5 + stroke_width / 2;
  if (direction == Direction::TopDown) {
    return {tip, {tip.x - half, tip.y - kArrowLength}, {tip.x + half, tip.y - kArrowLength}};
  }
  return {tip, {tip.x - kArrowLength, tip.y - half}, {tip.x - kArrowLength, tip.y + half}};
}

Point shaft_end(Point tip, Direction direction) {
  constexpr double kShort = kArrowLength - 1;
  return direction == Direction::TopDown ? Point{tip.x, tip.y - kShort} : Point{tip.x - kShort, tip.y};
}

}  // namespace passlens::diagram
