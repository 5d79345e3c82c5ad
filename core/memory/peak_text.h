#pragma once

#include <string>

#include "ir/model.h"

namespace passlens::memory {

/// A sentence that names the operator at the main graph's peak and the largest tensors that are live there.
/// Empty for a graph without operators.
std::string peak_text(const Model& model);

}  // namespace passlens::memory
