#pragma once

#include "diff/comparison.h"

namespace passlens::diff {

/// Whether two paired operators differ.
bool differ(const Comparison& comparison, const Operator& before, const Operator& after);

/// What differs outside the operators: inputs, outputs, signatures, metadata and attached files.
std::vector<Detail> describe_interface_change(const Model& before, const Model& after);

}  // namespace passlens::diff
