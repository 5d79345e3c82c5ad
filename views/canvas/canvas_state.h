#pragma once

#include <QPointer>
#include <QTimer>
#include <vector>

#include "views/canvas/backing_store.h"
#include "views/canvas/canvas.h"
#include "views/canvas/minimap.h"
#include "views/canvas/picking.h"

namespace passlens::views {

/// The inside of a Canvas, shared by canvas.cpp and canvas_input.cpp.
struct Canvas::State {
  enum class Drag { None, Undecided, Pan, Band, Minimap };

  explicit State(Canvas& owner) : canvas(owner) {}

  Picture picture() const { return {*scene, appearance, marks}; }
  Picker picker() const { return {*scene, appearance.view}; }
  /// To device pixels.
  Projection projection() const;
  diagram::Point to_scene(QPointF position) const;
  diagram::Rect sight() const;
  QRect minimap_place() const;
  Hit hit_at(QPointF position) const;

  /// After a change to the scene, its appearance or what is marked.
  void refresh();
  /// Keeps the view on the scene and the zoom within its limits.
  void look_at(diagram::Point point, double new_zoom);
  void zoom_about(QPointF position, double factor);
  void pan_by(QPointF pixels);
  double zoom_to_fit(const diagram::Rect& area) const;
  void go_to_start();
  /// Moves the view so that the nearest card that both scenes have stays where it is.
  void follow_anchor(const diagram::Scene& earlier, const std::vector<int>& anchors);
  std::vector<int> anchors() const;
  bool reveal(int card);

  void click(const Hit& hit, bool extend);
  void select(Items items);
  void select_card(int card, bool extend);
  void jump_from_stub(int stub);
  void activate(int card);
  void select_next_tensor();
  bool move_cursor(const QKeyEvent& event);
  bool move_view(const QKeyEvent& event);
  void hover(QPointF position);

  Canvas& canvas;
  diagram::ScenePointer scene;
  diagram::Appearance appearance;
  Items selection;
  Items highlight;
  Emphasis emphasis = Emphasis::LightMatches;
  Marks marks;

  diagram::Point centre;
  double zoom = 1;
  /// Until the view is moved, it stays at the start of the graph as the widget finds its size.
  bool at_start = true;
  QPointer<Canvas> twin;

  BackingStore store;
  PaintCache legend_cache;
  Minimap minimap;
  bool shows_minimap = true;
  /// Runs while the view is moving.
  QTimer settling;

  /// The card that keys move from, and the edge under the mouse.
  int cursor = -1;
  int hovered_edge = -1;
  Drag drag = Drag::None;
  QPointF pressed_at;
  QPointF dragged_to;
};

}  // namespace passlens::views
