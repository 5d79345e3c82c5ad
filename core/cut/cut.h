#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/model.h"

// Part of a model as a model of its own.
namespace passlens::cut {

/// Where to cut one subgraph.
struct Boundary {
  int subgraph = 0;
  /// New inputs. Any of the subgraph's own inputs that the part still needs follow them.
  TensorIds inputs{};
  /// If empty, the subgraph's own outputs: with new inputs, those that depend on one.
  TensorIds outputs{};
};

struct Part {
  /// Its main graph keeps the ids that tensors and operators had.
  Model model;
  /// What the user should know, such as inputs that had to stay.
  std::vector<std::string> messages;
};

/// What computes the outputs from the inputs, with the state and the subgraphs that it needs.
/// Throws an Error that says why if that would not be a runnable model.
Part extract(const Model& model, const Boundary& boundary);

/// The boundary of a set of operators: what they read from others, and what others, or nobody, read from them.
Boundary boundary_of(const Model& model, int subgraph, std::span<const OperatorId> operators);

/// The tensor of that name or, failing that, of that index ("12" or "#12"). Throws an Error that suggests a name.
TensorId find_tensor(const Graph& graph, std::string_view name);
/// Likewise for a list that was split at its commas, which some names hold themselves.
TensorIds find_tensors(const Graph& graph, std::span<const std::string> words);

}  // namespace passlens::cut
