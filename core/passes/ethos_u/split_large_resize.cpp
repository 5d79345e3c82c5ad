// RESIZE x16   becomes   RESIZE x2 -> RESIZE x8
//
// Ethos-U55 and U65 enlarge by 2, 4 or 8. Repeating pixels twice over is exact; interpolating twice rounds twice.

#include <bit>

#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kLargestFactor = 8;

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const bool nearest = op.kind == Kind::ResizeNearestNeighbor;
  if ((!nearest && op.kind != Kind::ResizeBilinear) || !is_feature_map(graph[op.input()]) ||
      !is_feature_map(graph[op.output()]) || !falls_back(rewriter, op))
    return;
  const Shape& from = graph[op.input()].shape;
  const Shape& to = graph[op.output()].shape;
  // With aligned corners it is the gaps between pixels that multiply.
  const int corner = op.attributes.flag("align_corners") ? 1 : 0;
  const auto enlarged = [&](int factor) {
    return Ints{(from[1] - corner) * factor + corner, (from[2] - corner) * factor + corner};
  };
  const int factor = from[1] > corner ? (to[1] - corner) / (from[1] - corner) : 0;
  const bool splits = factor > kLargestFactor && factor <= kLargestFactor * kLargestFactor &&
                      std::has_single_bit(static_cast<unsigned>(factor));
  if (!rewriter.require(splits && enlarged(factor) == Ints{to[1], to[2]}, op,
                        "it does not enlarge both axes by 16, 32 or 64"))
    return;

  const Claim claim{.exactness = nearest && corner == 0 ? Exactness::Exact : Exactness::Lossy,
                    .gain = "the resize would run on the NPU"};
  rewrite_if_it_pays(rewriter, op, claim, [&](Edit& edit) {
    const TensorId size = edit.add_indices(enlarged(factor / kLargestFactor), "size");
    Operator second = op;
    second.inputs[0] = edit.emit(Operator{.kind = op.kind, .inputs = {op.input(), size}, .attributes = op.attributes});
    edit.update(std::move(second));
  });
}

const Registration kPass({"split-large-resize", "Enlarge in two steps that the NPU can each take", each_operator<visit>,
                          Exactness::Lossy});

}  // namespace
}  // namespace passlens::passes
