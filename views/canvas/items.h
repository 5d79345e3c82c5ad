#pragma once

#include <vector>

#include "diagram/content.h"

namespace passlens::views {

/// Operators and tensors, by id, so that they outlast a scene.
struct Items {
  std::vector<diagram::OperatorRef> operators{};
  std::vector<diagram::TensorRef> tensors{};

  bool empty() const { return operators.empty() && tensors.empty(); }
  bool operator==(const Items&) const = default;
};

}  // namespace passlens::views
