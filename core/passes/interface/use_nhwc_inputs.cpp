// input 1x3xHxW -> TRANSPOSE -> ...   becomes   input 1xHxWx3 -> ...

#include "base/text.h"
#include "passes/interface/ports.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool moves_channels_last(const Graph& graph, const Operator& /*first*/, const Operator& op) {
  const auto permutation = as_permutation(graph, &op);
  return permutation && permutation->order == Ints{0, 2, 3, 1} && same_encoding(graph[op.input()], graph[op.output()]);
}

void use_nhwc_inputs(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  if (!is_entry_point(rewriter)) return;
  for (const TensorId id : TensorIds(graph.inputs)) {
    const Operator* transpose = common_reader(rewriter, id, moves_channels_last);
    if (transpose == nullptr) continue;
    const Tensor& input = graph[id];
    const std::string shape = graph[transpose->output()].shape.text();
    const Claim claim{.exactness = Exactness::Interface,
                      .gain = fmt::format("an NHWC input would spare transposing {}", short_bytes(input.bytes()))};
    rewriter.rewrite(*transpose, claim, [&](Edit& edit) {
      leave_readers_to_caller(edit, id);
      edit.tell_user(
          fmt::format("Input '{}' is now NHWC, {}: feed it with the channels last.", printable(input.name), shape));
    });
  }
}

const Registration kPass({"use-nhwc-inputs", "Take images with the channels last, rather than transpose them",
                          use_nhwc_inputs, Exactness::Interface});

}  // namespace
}  // namespace passlens::passes
