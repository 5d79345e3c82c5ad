#pragma once

#include <array>
#include <string_view>

#include "ir/graph.h"

// A runtime refuses an operator whose version it does not have, which is how a file says what features it needs.
namespace passlens::formats::lite {

/// Major, minor and patch.
using RuntimeVersion = std::array<int, 3>;
/// Reads "2.14.0" or "2.14". What is not a number counts as 0.
RuntimeVersion parse_runtime_version(std::string_view text);

/// The least version that has every feature that the operator uses.
int needed_version(const Graph& graph, const Operator& op);

/// The version that an untouched operator came with, or else the one that it needs.
inline int version_to_write(const Graph& graph, const Operator& op) {
  return op.version != 0 ? op.version : needed_version(graph, op);
}

/// The first release of TensorFlow Lite that runs that version of an operator; zeros if that is not known.
RuntimeVersion first_runtime_with(Kind kind, int version);

}  // namespace passlens::formats::lite
