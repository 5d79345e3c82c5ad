#pragma once

#include <optional>
#include <string>

#include "ir/model.h"

namespace passlens {

/// Throws Error unless every reference resolves, each tensor has at most one producer that runs before its readers,
/// each constant's data fits its shape, and subgraph calls nest within the limit.
void verify_structure(const Model& model);
void verify_structure(const Graph& graph);

/// Why an operator's operands, options and stored output shapes are at odds, if they are.
std::optional<std::string> find_inconsistency(const Graph& graph, const Operator& op);

/// What a reader does last: verifies the structure, and turns each inconsistent operator into Kind::Doubtful so that
/// passes and estimates need not guard against it. The file still opens, draws and is written back whole.
Snapshot admit(Model model);

}  // namespace passlens
