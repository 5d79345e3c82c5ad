#pragma once

#include <QWidget>
#include <array>
#include <string_view>

class QAction;
class QBoxLayout;
class QTabBar;

namespace passlens::app {

class Panel;
class Saver;
class Workspace;

/// The tabs under the graph. Each is built when it is first shown.
class LowerPanels : public QWidget {
 public:
  static constexpr std::array<std::string_view, 4> kNames{"operators", "memory", "cost", "problems"};

  /// `cut` cuts off the operators of the Problems list.
  LowerPanels(Workspace& workspace, Saver& saver, QAction* cut);

  /// The tabs and the controls of the current panel, for the title of a dock.
  QWidget* title_bar() const { return title_bar_; }
  void raise_panel(int index);

  QSize sizeHint() const override { return {800, 200}; }

 private:
  Panel* make_panel(int index);
  void count_problems();

  Workspace& workspace_;
  Saver& saver_;
  QAction* cut_;
  QTabBar* tabs_;
  QWidget* row_;
  QWidget* title_bar_;
  QBoxLayout* column_;
  std::array<Panel*, kNames.size()> panels_{};
};

Panel* make_operators_panel(Workspace& workspace, Saver& saver);
Panel* make_memory_panel(Workspace& workspace);
Panel* make_cost_panel(Workspace& workspace);

}  // namespace passlens::app
