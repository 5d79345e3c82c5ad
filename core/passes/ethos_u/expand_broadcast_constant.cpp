// SUB(constant 48x48x1, x 1x17)   becomes   SUB(constant 48x48x17, x 1x17)
//
// A constant that is repeated along the channels is fetched a byte at a time; a whole one comes in bursts.

#include "ir/values.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// The flash that one rewrite may spend.
constexpr std::int64_t kLargestConstant = 64 << 10;

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (!as_arithmetic(graph, &op) || !graph[op.output()].is_quantized()) return;
  const std::size_t side = graph[op.input()].is_constant() ? 0 : 1;
  const Tensor& constant = graph[op.input(side)];
  if (!constant.is_constant() || constant.shape.elements() <= 1 || constant.shape[-1] != 1) return;
  const Shape& result = graph[op.output()].shape;
  if (result[-1] == 1 || result.is_dynamic(-1)) return;
  if (!rewriter.require(constant.bytes() * result[-1] <= kLargestConstant, op,
                        "the constant would take more than 64 KiB of flash"))
    return;
  rewrite_the_best_way(rewriter, op, {}, {[&](Edit& edit) {
                         Operator expanded = op;
                         expanded.inputs[side] = edit.add(gathered(constant, -1, Ints(result[-1], 0)));
                         edit.update(std::move(expanded));
                       }});
}

const Registration kPass({"expand-broadcast-constant", "Store a constant that is repeated along the channels in full",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
