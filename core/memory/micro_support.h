#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/model.h"

// Which operators stock TFLite Micro runs.
namespace passlens::memory {

/// The most inputs that a CONCATENATION may have.
constexpr int kMostJoined = 10;

/// Why the runtime cannot run an operator, if it cannot; the text reads on from "because". Constant time.
std::optional<std::string> micro_objection(const Graph& graph, const Operator& op);
inline bool micro_runs(const Graph& graph, const Operator& op) {
  return !micro_objection(graph, op);
}
/// Whether the model's file has its weights beyond the FlatBuffer. The runtime takes those for activations.
bool hides_weights(const Model& model);
/// Whether it runs every operator of every subgraph.
bool micro_runs(const Model& model);
/// Whether it has a kernel of that kind for data of that type, for an operator that is not built yet.
bool micro_has_kernel(Kind kind, DataType type);

/// The operator types that firmware must register, sorted; a custom operator by its name.
std::vector<std::string> micro_kernels(const Model& model);
/// C++ statements that declare a MicroMutableOpResolver and register those kernels.
std::vector<std::string> resolver_lines(const Model& model);

}  // namespace passlens::memory
