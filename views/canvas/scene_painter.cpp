#include "views/canvas/scene_painter.h"

#include <algorithm>
#include <utility>

namespace passlens::views {
namespace {

constexpr double kDimmed = 0.22;

void paint_edges(QPainter& painter, PainterSurface& surface, const Picture& picture, const diagram::Rect& sight) {
  const auto& [scene, appearance, marks] = picture;
  const diagram::Artist artist(scene, appearance);
  std::vector<int> edges = scene.edge_index.find(sight);
  // Where edges share a trunk, the marked one is on top; and strips painted apart must agree on the order.
  std::ranges::sort(edges, {}, [&](int edge) { return std::pair(picture.marks.of_edge(edge) != 0, edge); });
  for (const int index : edges) {
    const diagram::Edge& edge = scene.edges[index];
    if (!artist.shows(edge.change)) continue;
    const Marks::Flags flags = marks.of_edge(index);
    diagram::Stroke stroke = artist.stroke_of(edge);
    if ((flags & Marks::kSelected) != 0) {
      stroke = {appearance.theme.selection, 3, stroke.dashed};
    } else if ((flags & Marks::kLit) != 0 && marks.glows()) {
      stroke = {appearance.theme.match, 3, stroke.dashed};
    } else if ((flags & Marks::kTouched) != 0 && stroke.colour == appearance.theme.edge) {
      stroke.colour = appearance.theme.selection;
    }
    painter.setOpacity(marks.dims(flags) ? kDimmed : 1);
    surface.arrow(std::span(edge.route).subspan(flags == 0 ? edge.shared_points : 0), scene.direction, stroke);
  }
}

/// They lie beneath the edges, so that arrowheads stay whole.
void paint_halos(PainterSurface& surface, const Picture& picture, const std::vector<int>& cards) {
  constexpr double kWidth = 4;
  const diagram::Theme& theme = picture.appearance.theme;
  const diagram::Artist artist(picture.scene, picture.appearance);
  for (const int index : cards) {
    const Marks::Flags flags = picture.marks.of_card(index);
    const bool selected = (flags & Marks::kSelected) != 0;
    if (!selected && (flags == 0 || !picture.marks.glows())) continue;
    const diagram::Card& card = picture.scene.cards[index];
    const diagram::Colour colour = selected ? theme.selection : theme.match;
    surface.plate(card.box.grown(kWidth), {.radius = artist.plate_of(card).radius + kWidth,
                                           .body = diagram::mixed(colour, theme.background, 0.6),
                                           .outline = {colour, 2}});
  }
}

}  // namespace

void paint_scene(QPainter& painter, const Picture& picture, const Projection& projection, const QRect& area,
                 bool with_text, PaintCache* cache) {
  const auto& [scene, appearance, marks] = picture;
  painter.setClipRect(area);
  painter.fillRect(area, to_qt(appearance.theme.background));
  PainterSurface surface(painter, projection, area, cache);
  const diagram::Artist artist(scene, appearance);
  const diagram::Rect sight = projection.to_scene(area).grown(8 + 2 / projection.scale);
  for (const diagram::Frame& frame : scene.frames) {
    if (frame.box.intersects(sight)) artist.draw(surface, frame);
  }
  std::vector<int> cards = scene.card_index.find(sight);
  std::erase_if(cards, [&](int card) { return !artist.shows(picture.scene.cards[card].change); });
  paint_halos(surface, picture, cards);
  paint_edges(painter, surface, picture, sight);
  for (const int index : cards) {
    const diagram::Card& card = scene.cards[index];
    painter.setOpacity(marks.dims(marks.of_card(index)) ? kDimmed : 1);
    if (with_text) {
      artist.draw(surface, card);
      artist.draw_labels(surface, card);
    } else {
      const diagram::Plate plate = artist.plate_of(card);
      surface.plate(card.box, {plate.radius, artist.colour_of(card), plate.outline});
    }
  }
  painter.setOpacity(1);
  painter.setClipping(false);
}

}  // namespace passlens::views
