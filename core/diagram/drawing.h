#pragma once

#include <array>
#include <compare>
#include <optional>
#include <span>
#include <string_view>

#include "diagram/scene.h"
#include "diagram/theme.h"

// How the parts of a scene look, written once for the screen and for every kind of file.
namespace passlens::diagram {

struct Stroke {
  Colour colour = 0;
  double width = 1;
  bool dashed = false;
  auto operator<=>(const Stroke&) const = default;
};

/// A rounded box, with a band of another colour across its top and one across its bottom.
struct Plate {
  double radius = 0;
  Colour body = 0;
  Stroke outline{};
  double head_height = 0;
  Colour head = 0;
  double foot_height = 0;
  Colour foot = 0;
  auto operator<=>(const Plate&) const = default;
};

struct TextStyle {
  enum class Align { Left, Centre, Right };

  Font font = Font::Body;
  Colour colour = 0;
  Align align = Align::Left;
  bool struck = false;
};

class Surface {
 public:
  virtual ~Surface() = default;
  virtual void plate(const Rect& box, const Plate& plate) = 0;
  /// `anchor` is on the baseline.
  virtual void text(Point anchor, std::string_view text, const TextStyle& style) = 0;
  /// Ends in an arrowhead.
  virtual void arrow(std::span<const Point> route, Direction direction, const Stroke& stroke) = 0;
};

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

/// Draws the parts of one scene. Those that the view does not show are skipped.
class Artist {
 public:
  Artist(const Scene& scene, const Appearance& appearance);

  bool shows(Change change) const { return is_shown(change, appearance_.view); }
  /// The colour of the title band.
  Colour colour_of(const Card& card) const;
  Stroke stroke_of(const Edge& edge) const;
  Plate plate_of(const Card& card) const;
  /// What the colours mean, if they are not the categories.
  std::optional<Overlay> legend() const;

  void draw(Surface& surface, const Frame& frame) const;
  void draw(Surface& surface, const Edge& edge) const;
  void draw(Surface& surface, const Card& card) const;
  void draw_title(Surface& surface, const Card& card) const;
  void draw_labels(Surface& surface, const Card& card) const;

 private:
  const Overlay::Mark* mark_of(const Card& card) const;
  Colour change_colour(const Card& card) const;
  void draw_rows(Surface& surface, const Card& card) const;

  const Scene& scene_;
  const Appearance& appearance_;
  const Theme& theme_;
  bool shows_changes_;
};

Size legend_size(const Overlay& legend, const TextMetrics& metrics);
void draw_legend(Surface& surface, const Rect& box, const Overlay& legend, const Theme& theme);

/// The whole picture in a file: the scene, and its legend beside the start of it.
struct Sheet {
  Sheet(const Scene& scene, const Artist& artist, const TextMetrics& metrics);

  Rect bounds;
  std::optional<Overlay> legend;
  Rect legend_box;
};

}  // namespace passlens::diagram
