#pragma once

#include "rewrite/rewriter.h"

namespace passlens::passes {

/// Whether callers use the graph, and no operator does, so that its inputs and outputs may change.
bool is_entry_point(const Rewriter& rewriter);

/// The operator that reads a graph input, if every reader does the same to it by `alike`; else null.
const Operator* common_reader(const Rewriter& rewriter, TensorId input,
                              bool (*alike)(const Graph&, const Operator&, const Operator&));

/// Removes those readers, and makes their result the input, under its name. The caller must now do their work.
void leave_readers_to_caller(Edit& edit, TensorId input);

/// Puts `heir` in the place of an input or output, under the same name.
void replace_port(Edit& edit, TensorId port, TensorId heir);

}  // namespace passlens::passes
