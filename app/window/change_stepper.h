#pragma once

#include <QWidget>
#include <vector>

#include "views/item.h"

class QAction;
class QLabel;

namespace passlens::app {

class GraphView;
class Workspace;
struct Menus;

/// Counts the changes of the scene, and goes from one to the next.
class ChangeStepper : public QWidget {
 public:
  ChangeStepper(Workspace& workspace, GraphView& view, const Menus& menus);

  /// As soon as the scene is ready, shows the selection or, without one, the first change.
  void show_a_change();

 private:
  void collect();
  void seek_if_out_of_sight();
  views::Item item_of(int card) const;
  void advance(int direction);
  void show_count();
  /// The card of the current item, or -1.
  int current_card() const;

  Workspace& workspace_;
  GraphView& view_;
  QAction* next_;
  QAction* previous_;
  QLabel* count_;
  /// Cards of the scene, in order.
  std::vector<int> changes_;
  bool change_due_ = false;
  bool seeks_ = false;
  bool stepped_ = false;
};

}  // namespace passlens::app
