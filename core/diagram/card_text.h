#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "diagram/content.h"

namespace passlens::diagram {

/// A name from a model as printable text of bounded length. A long one keeps its end, which tells the most.
std::string short_name(std::string_view name);

/// A tensor's name, or its number if it has none.
std::string tensor_title(const Tensor& tensor);

/// "1×112×112×32 int8".
std::string edge_label(const Tensor& tensor);

/// Whether the operator only unpacks weights for others, and so is drawn as a row of theirs.
bool is_drawn_as_row(const Graph& graph, const Operator& op);

/// The rows of an operator: constants, telling options, then the fused activation. `on_edge` says which of its
/// inputs arrive by an edge.
std::vector<Row> operator_rows(const Graph& graph, const Operator& op, const std::vector<bool>& on_edge, Side side);

/// Both sides' rows as one list in which those that differ are marked, with the options that changed.
std::vector<Row> merged_rows(const diff::Comparison& comparison, const diff::Entry& entry, std::vector<Row> before,
                             std::vector<Row> after);

}  // namespace passlens::diagram
