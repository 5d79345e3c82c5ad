#pragma once

#include <QWidget>
#include <vector>

class QAction;
class QLabel;

namespace passlens::app {

class Workspace;
struct Menus;

/// Counts the changes of the scene, and goes from one to the next.
class ChangeStepper : public QWidget {
 public:
  ChangeStepper(Workspace& workspace, const Menus& menus);

  /// As soon as the scene is ready, shows the selection or, without one, the first change.
  void show_a_change();

 private:
  void collect();
  void advance(int direction);
  void show_count();
  /// The card of the current item, or -1.
  int current_card() const;

  Workspace& workspace_;
  QAction* next_;
  QAction* previous_;
  QLabel* count_;
  /// Cards of the scene, in order.
  std::vector<int> changes_;
  bool change_due_ = false;
};

}  // namespace passlens::app
