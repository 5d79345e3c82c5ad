#pragma once

#include <string>
#include <vector>

#include "ir/model.h"

namespace passlens::passes {

/// A resource variable that only one graph uses, once an initialiser has set it to a constant.
struct Variable {
  std::string name;
  /// READ_VARIABLE and ASSIGN_VARIABLE operators of that graph, in order.
  OperatorIds accesses;
  /// The subgraph that CALL_ONCE runs, and the assignment in it.
  int initialiser = -1;
  OperatorId initial_assignment = OperatorId::None;
};

/// Variables that other graphs use, or whose handle goes anywhere else, are left out.
std::vector<Variable> private_variables(const Model& model, int subgraph);

const Tensor& initial_value(const Model& model, const Variable& variable);

/// Replaces the variable's first value, or with null removes its assignment from the initialiser.
void set_initial_value(Model& model, const Variable& variable, const Tensor* value);

}  // namespace passlens::passes
