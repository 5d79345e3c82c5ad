#pragma once

#include <QWidget>
#include <cstdint>
#include <vector>

#include "app/window/navigator.h"
#include "views/canvas/canvas.h"
#include "views/overlays.h"

namespace passlens::app {

class Workspace;

/// The workspace's scene on one canvas or two, kept in step with its selection, its costs and the theme.
class GraphView : public QWidget {
  Q_OBJECT

 public:
  /// The first three are those of diagram::View.
  enum class Mode : std::uint8_t { Before, Diff, After, SideBySide };

  explicit GraphView(Workspace& workspace, QWidget* parent = nullptr);

  /// Side by side, the one that shows After.
  views::Canvas& canvas() const { return *main_; }
  void set_mode(Mode mode);
  void set_colouring(views::Colouring colouring);
  void set_minimap_visible(bool visible);
  /// It lasts until the next one, or until the frame changes.
  void highlight(const std::vector<views::Item>& items, views::Canvas::Emphasis emphasis);
  /// Dims all but these whenever nothing else is highlighted, until the frame changes.
  void show_cut(std::vector<views::Item> kept);
  void reveal(const views::Item& item);

 Q_SIGNALS:
  /// What is to be revealed does not exist on the side that is shown.
  void diff_needed();
  void context_menu_requested(const QPoint& global_position, const QString& block_key);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  views::Canvas* make_canvas(const char* name);
  std::vector<views::Canvas*> canvases() const;
  void show_scene(Navigator::Move move);
  void show_selection();
  void show_overlay();
  void take_selection(const views::Items& items);
  void enter(const views::Items& items);
  void reveal_if_ready();

  Workspace& workspace_;
  views::Canvas* main_;
  /// Made when it is first needed.
  views::Canvas* before_ = nullptr;
  QWidget* before_column_;
  QWidget* after_caption_;
  Mode mode_ = Mode::Diff;
  views::Colouring colouring_ = views::Colouring::Kind;
  std::vector<views::Item> kept_;
  bool reveal_due_ = false;
  views::Job colouring_job_{this};
};

}  // namespace passlens::app
