#pragma once

#include <memory>
#include <string>
#include <vector>

#include "views/cost.h"
#include "views/search.h"

namespace passlens::views {

struct Table;

struct Arrangement {
  QString filter;
  /// Column 0 sorts in execution order.
  int column = 0;
  bool descending = false;
};

/// The operators of one graph with their costs, filtered and sorted. Any thread may build one.
class OperatorTable {
 public:
  /// `cost` is that of the frame's model after, or null while it is unknown.
  OperatorTable(const Frame& frame, CostPointer cost, const SearchIndex& index, const Arrangement& arrangement,
                const Progress& progress = {});

  static Table view_of(const std::shared_ptr<const OperatorTable>& table);
  int size() const { return static_cast<int>(rows_.size()); }
  Item item_at(int row) const;
  /// -1 if the operator is not listed.
  int row_of(OperatorId id) const;

  std::string csv() const;
  std::string json() const;

 private:
  struct Value;
  Value value_of(const Operator& op, int column) const;
  void filter(const SearchIndex& index, const QString& query, const Progress& progress);
  void sort(int column, bool descending);

  int subgraph_;
  std::shared_ptr<const Graph> graph_;
  CostPointer cost_;
  std::vector<const Operator*> rows_;
};

}  // namespace passlens::views
