#pragma once

#include "ir/graph.h"

namespace passlens::diff {

/// By slot() of an operator of `before`: the operator of `after` that plays its part, or None.
/// It goes from the surest evidence to the weakest, so it needs neither names nor equal types of element.
OperatorIds match_by_structure(const Graph& before, const Graph& after);

}  // namespace passlens::diff
