#pragma once

#include <vector>

#include "cut/cut.h"

namespace passlens::cut {

/// What a part needs of its graph, by slot().
struct Selection {
  std::vector<bool> operators;
  /// Tensors that are read or handed out, which excludes results that nothing in the part uses.
  std::vector<bool> tensors;
};

/// Walks back from the outputs as far as the inputs. Where it meets state, it takes whatever writes that state too.
Selection select(const Model& model, const Boundary& boundary);

/// The subgraphs that a graph calls, directly or not, each once.
Ints reachable_subgraphs(const Model& model, const Graph& graph);

}  // namespace passlens::cut
