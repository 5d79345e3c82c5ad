#pragma once

#include <array>
#include <string>
#include <string_view>

#include "diagram/content.h"
#include "diagram/text_metrics.h"

// The sizes of things, on which the layout and the drawing must agree.
namespace passlens::diagram {

constexpr double kRadius = 6;
constexpr double kPadding = 9;
constexpr double kColumnGap = 12;
constexpr double kHeadHeight = 24;
constexpr double kStubHeight = 18;
constexpr double kRowHeight = 16;
constexpr double kRowMargin = 3;
constexpr double kFooterHeight = 18;
constexpr double kLabelHeight = 13;
/// Kept free in every title band, so that an overlay's badges need no new layout.
constexpr double kBadgeWidth = 40;
/// For the +, − or ~ of a diff.
constexpr double kSignWidth = 12;
/// Widths are multiples of this, so that cards in a column tend to line up.
constexpr double kWidthStep = 8;
constexpr double kArrowLength = 6;
constexpr double kSwatch = 11;
/// How much of its colour a removed card keeps.
constexpr double kHollow = 0.14;

/// Inputs, outputs and stubs, which have round ends and no rows.
bool is_pill(const Card& card);
bool has_changed_rows(const Card& card);
/// The title, after the old one if that differs.
std::string diff_title(const Card& card);
Font title_font(const Card& card);
/// One of the port's labels as it is drawn.
std::string caption_of(const Port& port, const std::string& label);
/// The baseline that centres capitals on a height.
double baseline(double middle, Font font);

Size card_size(const Card& card, const TextMetrics& metrics);
Size label_size(const Port& port, const TextMetrics& metrics);
Size frame_title_size(std::string_view title, const TextMetrics& metrics);
/// The card with its labels.
Rect extent_of(const Card& card);
/// The row that a view shows at a height in the scene, or null.
const Row* row_at(const Card& card, View view, double y);

/// The tip and the two barbs.
std::array<Point, 3> arrowhead(Point tip, Direction direction, double stroke_width);
/// Where the line stops, inside the arrowhead.
Point shaft_end(Point tip, Direction direction);

}  // namespace passlens::diagram
