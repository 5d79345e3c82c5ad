#pragma once

#include <QWidget>
#include <memory>

#include "diagram/scene.h"
#include "diagram/theme.h"
#include "views/canvas/items.h"

namespace passlens::views {

/// Shows a scene, and reports what the user does to it. Setters emit no signal.
///
/// Drag pans; the wheel scrolls, and zooms with Ctrl. A click selects, Ctrl+click adds, Shift+drag selects an area.
/// Up and Down follow edges, Shift+Left and Shift+Right go to a neighbour, Enter activates, and +, -, 0 and F zoom.
/// Plain Left and Right are left to the parent.
class Canvas : public QWidget {
  Q_OBJECT

 public:
  /// What a new scene has to do with the one before.
  enum class Continuity {
    /// Nothing: it opens at reading size, at the start of the graph.
    Fresh,
    /// Operator ids mean the same: the selected operator, or else the one nearest the centre, stays where it is.
    KeepAnchor,
    /// Zoom and scroll position stay, as after reloading a file.
    KeepViewport,
  };
  enum class Emphasis { LightMatches, DimTheRest };

  explicit Canvas(QWidget* parent = nullptr);
  ~Canvas() override;

  /// Null clears the canvas. The selection and highlight stay, for the ids that the new scene has.
  void set_scene(diagram::ScenePointer scene, Continuity continuity = Continuity::Fresh);
  const diagram::ScenePointer& scene() const;

  void set_view(diagram::View view);
  void set_theme(const diagram::Theme& theme);
  /// An empty overlay goes back to colours by category.
  void set_overlay(diagram::Overlay overlay);
  const diagram::Appearance& appearance() const;
  void set_minimap_visible(bool visible);

  void set_selection(Items items);
  const Items& selection() const;
  /// For search and tracing. Edges between highlighted operators count as highlighted. Empty items turn it off.
  void set_highlight(Items items, Emphasis emphasis = Emphasis::LightMatches);

  /// Centres the item unless it is well in sight, and zooms in if it could not be read. False if it is not drawn.
  bool reveal(diagram::OperatorRef op);
  bool reveal(diagram::TensorRef tensor);
  /// Centres the items, zooming out as far as they need.
  void frame(const Items& items);

  /// 1 is reading size.
  double zoom() const;
  void set_zoom(double zoom);
  void zoom_in();
  void zoom_out();
  void fit();
  /// The scene point in the middle of the widget.
  diagram::Point centre() const;
  void centre_on(diagram::Point point);
  QPointF to_widget(diagram::Point point) const;
  /// Where an operator's card is in the widget, even if out of sight; null if it is not drawn.
  QRectF rect_of(diagram::OperatorRef op) const;

  /// From now on each follows the other's zoom and centre, as for Before and After side by side. Give a new
  /// scene first to one of them with KeepViewport; the other then chooses the view for both.
  void link_with(Canvas* other);

 signals:
  void selection_changed(const passlens::views::Items& items);
  /// A double click or Enter, on one operator or tensor.
  void activated(const passlens::views::Items& items);
  /// The user asked to open or close a block: call SceneOptions::toggle() and build the scene again.
  void block_toggled(const QString& key);
  /// The selection has already moved to what was clicked. `block_key` is that of the block or frame there, if any.
  void context_menu_requested(const QPoint& global_position, const QString& block_key);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace passlens::views
