#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "rewrite/history.h"

namespace passlens::passes {

struct Pipeline {
  std::string name;
  std::string summary;
  Runtime runtime = Runtime::Any;
  /// Passes that run first, with lowering declined.
  std::vector<std::string> portable;
  /// Passes that follow, and may lower.
  std::vector<std::string> lowering;
};

/// The first is the default.
const std::vector<Pipeline>& pipelines();

/// The passes that a user asks for, as on the command line.
struct Selection {
  /// Empty for the default. With `passes` it only names the runtime.
  std::string pipeline;
  /// Exactly these, in this order; "none" for no pass.
  std::vector<std::string> passes;
  std::vector<std::string> skip;
  std::string until;
  /// "interface", "lossy", "growth".
  std::vector<std::string> allow;
  /// Libraries whose passes run first.
  std::vector<std::string> plugins;
};

/// Fills in the entries, the runtime and the permissions. Throws an Error that names what is unknown.
Recipe make_recipe(const Selection& selection);

}  // namespace passlens::passes
