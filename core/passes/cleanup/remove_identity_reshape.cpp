//   x [1,8,4] -> RESHAPE -> [1,8,4]   =>   x

#include <algorithm>

#include "passes/cleanup/bypass.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto reshape = as_reshape(graph, &op);
  if (!reshape) return;
  const Shape& from = graph[reshape->input].shape;
  const Shape& to = graph[reshape->output].shape;
  if (from.sizes() != to.sizes()) return;

  // One free axis is settled by the element count; two could trade sizes.
  const Ints signature = from.signature();
  const bool always_agrees = from == to && std::count(signature.begin(), signature.end(), -1) <= 1;
  if (rewriter.require(reshape->is_fixed, op, "its new shape is computed at run time") &&
      rewriter.require(always_agrees, op, "the shapes agree only at the stored size of a dynamic axis")) {
    bypass(rewriter, op, reshape->input);
  }
}

const Registration kPass({"remove-identity-reshape", "Remove a reshape to the shape that its input already has",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
