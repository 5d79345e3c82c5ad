#pragma once

#include "views/cost.h"
#include "views/item.h"
#include "views/tables/table.h"

namespace passlens::views {

/// The operators that the target cannot run, each with a button for its fix. Enter presses that of the current row.
class ProblemList : public TableView {
  Q_OBJECT

 public:
  explicit ProblemList(QWidget* parent = nullptr);

  void set_cost(const CostPointer& cost);
  void mark(const Item& item);

 Q_SIGNALS:
  void item_picked(const passlens::views::Item& item);
  void fix_requested(const passlens::views::Problem& problem);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void request_fix(int row);

  CostPointer cost_;
};

}  // namespace passlens::views
