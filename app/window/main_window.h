#pragma once

#include <QMainWindow>

#include "app/window/actions.h"

class QBoxLayout;

namespace passlens::views {
class Banner;
}

namespace passlens::app {

class GraphPane;
class LowerPanels;
class Opener;
class Saver;
class Workspace;

/// Puts the parts together around a workspace, which must outlive it.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(Workspace& workspace);

  /// An index into LowerPanels::kNames.
  void show_panel(int index);
  /// Searches, and selects the first match.
  void find_operator(const QString& query);

 protected:
  void closeEvent(QCloseEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  void build_centre();
  void build_docks();
  void build_tool_bar();
  void build_status_bar();
  void add_window_actions();
  QDockWidget* add_dock(const char* title, Qt::DockWidgetArea area, QWidget* content);
  void show_workbench();
  void show_welcome();
  void show_title();
  void report(const QString& failure);

  Workspace& workspace_;
  Menus menus_{};
  views::Banner* banner_;
  Saver* saver_;
  Opener* opener_ = nullptr;
  GraphPane* graph_ = nullptr;
  LowerPanels* panels_ = nullptr;
  QBoxLayout* centre_ = nullptr;
  QWidget* welcome_ = nullptr;
  /// The docks' arrangement while the welcome page hides them.
  QByteArray arrangement_;
  bool may_drop_exports_ = false;
};

}  // namespace passlens::app
