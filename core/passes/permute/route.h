#pragma once

#include <optional>

#include "passes/permute/movement.h"

namespace passlens::passes {

/// The shortest way to move elements as a trace does: a slice, a reshape, a transpose and a reshape, each if needed.
struct Route {
  std::optional<Slice> slice{};
  std::optional<Sizes> reshape_before{};
  Ints order{};
  bool reshapes_after = false;
  /// What is left to do after the slice.
  Runs runs{};

  int operators() const;
};
std::optional<Route> route_for(const Trace& trace, const Shape& source);

/// Has `last` or the operators that replace it compute its result from `source`.
void take_route(Edit& edit, const Route& route, TensorId source, const Operator& last);

}  // namespace passlens::passes
