#pragma once

#include <QWidget>
#include <vector>

#include "views/item.h"
#include "views/job.h"

class QLabel;
class QLineEdit;

namespace passlens::app {

class GraphView;
class Workspace;
struct Menus;

/// The search field. It lights every match while the user types; Enter and Shift+Enter go from one to the next.
class Finder : public QWidget {
 public:
  Finder(Workspace& workspace, GraphView& view, const Menus& menus);

  /// Searches, and selects the first match.
  void find(const QString& query);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search(bool typed);
  void advance(int direction);
  void show_count();

  Workspace& workspace_;
  GraphView& view_;
  QLineEdit* field_;
  QLabel* count_;
  std::vector<views::Item> matches_;
  int position_ = -1;
  bool advance_due_ = false;
  views::Job job_{this};
  views::Job indexing_{this};
};

}  // namespace passlens::app
