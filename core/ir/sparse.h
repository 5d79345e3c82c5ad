#pragma once

#include <cstdint>
#include <vector>

#include "ir/records.h"

namespace passlens {

/// For each stored value of a sparse tensor, its row-major position in the dense one.
/// Throws Error if the layout does not fit the shape.
std::vector<std::int64_t> dense_positions(const Sparsity& sparsity, const Shape& shape);

}  // namespace passlens
