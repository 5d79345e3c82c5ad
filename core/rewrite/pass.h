#pragma once

#include <string>

#include "rewrite/rewriter.h"

namespace passlens {

struct Pass {
  std::string name;
  /// One line, in the imperative, without a full stop.
  std::string summary;
  /// Called once for each subgraph.
  void (*run)(Rewriter&) = nullptr;
  /// The furthest that its rewrites can go.
  Exactness exactness = Exactness::Exact;
  Stage stage = Stage::Portable;
};

/// Makes a pass known by its name. A pass's file holds one of these at namespace scope.
class Registration {
 public:
  explicit Registration(Pass pass);
};

/// Sorted by name.
std::vector<const Pass*> all_passes();
/// Letter case, `_` and `-` do not count. Throws an Error that suggests the nearest name.
const Pass& find_pass(std::string_view name);

}  // namespace passlens
