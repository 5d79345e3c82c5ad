#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "ir/shapes/operands.h"

namespace passlens::shapes {

using Shapes = std::vector<Shape>;
/// Checks the operands and gives the shape of each output.
using Rule = Shapes (*)(const Operands& in);

/// Makes rules known. A file of rules holds one of these at namespace scope.
/// Kinds with the trait kUnary or kBroadcasts need none.
class Rules {
 public:
  Rules(std::initializer_list<std::pair<Kind, Rule>> rules);
};

/// The shape of the first input.
Shapes unchanged(const Operands& in);
/// All inputs broadcast together.
Shapes broadcast_all(const Operands& in);

}  // namespace passlens::shapes
