#pragma once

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

  void draw_labels(Surface& surface, const Card& card) const;

 private:
  const Overlay::Mark* mark_of(const Card& card) const;
  Colour change_colour(const Card& card) const;
  void draw_title(Surface& surface, const Card& card) const;
  void draw_rows(Surface& surface, const Card& card) const;

  const Scene& scene_;
  const Appearance& appearance_;
  const Theme& theme_;
  bool shows_changes_;
};

}  // namespace passlens::diagram
