#pragma once

#include <cstdint>
#include <vector>

#include "ir/graph.h"

// What a reference kernel asks for that depends on its operands.
namespace passlens::memory {

using Sizes = std::vector<std::int64_t>;

/// Buffers in the head that are live only while the operator runs.
Sizes scratch_requests(const Graph& graph, const Operator& op);
/// Lasting buffers in the tail, in the order in which the kernel asks for them when it is prepared.
Sizes persistent_requests(const Graph& graph, const Operator& op, int pointer_bytes);

}  // namespace passlens::memory
