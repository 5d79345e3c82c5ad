#pragma once

#include "diagram/content.h"

namespace passlens::views {

using diagram::Side;

/// An operator or a tensor that the user points at; with neither, only a subgraph.
struct Item {
  int subgraph = 0;
  OperatorId op = OperatorId::None;
  TensorId tensor = TensorId::None;
  Side side = Side::After;

  bool is_operator() const { return op != OperatorId::None; }
  bool is_tensor() const { return tensor != TensorId::None; }
  bool empty() const { return !is_operator() && !is_tensor(); }
  /// Another item of the same graph.
  Item with(OperatorId other) const { return {subgraph, other, TensorId::None, side}; }
  Item with(TensorId other) const { return {subgraph, OperatorId::None, other, side}; }
  bool operator==(const Item&) const = default;
};

/// Where a click in a panel leads.
struct Link {
  Item item{};
  /// The step to go to first, or -1 to stay.
  int step = -1;
  /// If not -1, the link saves the attached file of this index instead.
  int attachment = -1;
};

}  // namespace passlens::views
