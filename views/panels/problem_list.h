#pragma once

#include <set>
#include <string>

#include "views/cost.h"
#include "views/item.h"
#include "views/tables/table.h"

namespace passlens::views {

/// The operators that the target cannot run, each with a button for its fix. Enter presses that of the current row.
class ProblemList : public TableView {
  Q_OBJECT

 public:
  explicit ProblemList(QWidget* parent = nullptr);

  /// `tried` names the passes that have had their chance by this step. Their buttons lead to that step.
  void set_cost(const CostPointer& cost, const std::set<std::string>& tried);
  void mark(const Item& item);

 Q_SIGNALS:
  void item_picked(const passlens::views::Item& item);
  void fix_requested(const passlens::views::Problem& problem);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void request_fix(int row);

  CostPointer cost_;
  std::set<std::string> tried_;
};

}  // namespace passlens::views
