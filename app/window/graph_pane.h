#pragma once

#include <QWidget>
#include <vector>

class QAction;
class QComboBox;

namespace passlens::app {

class Finder;
class GraphView;
class Workspace;
struct Menus;

/// The middle of the window: the graph, and above it the controls for how it is shown.
class GraphPane : public QWidget {
 public:
  GraphPane(Workspace& workspace, const Menus& menus);

  GraphView& view() const { return *view_; }
  Finder& finder() const { return *finder_; }

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* make_mode_buttons(const Menus& menus);
  QWidget* make_colour_chooser(const Menus& menus);
  void add_layout_actions(const Menus& menus);
  void add_zoom_actions(const Menus& menus);
  void show_frame();
  void fit_controls();
  void list_subgraphs();

  Workspace& workspace_;
  GraphView* view_;
  Finder* finder_;
  QComboBox* subgraphs_;
  std::vector<QAction*> modes_;
  QAction* fold_ = nullptr;
  QAction* fit_ = nullptr;
  QWidget* bar_ = nullptr;
  /// Controls that the menus have too, in the order in which they give way in a narrow window.
  std::vector<QWidget*> spare_;
};

}  // namespace passlens::app
