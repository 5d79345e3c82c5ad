// uint8 -> CAST -> float -> QUANTIZE -> int8   becomes   uint8 at scale 1 -> QUANTIZE -> int8

#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& quantize) {
  const Graph& graph = rewriter.graph();
  const Operator* cast = quantize.kind == Kind::Quantize ? graph.producer(quantize.input()) : nullptr;
  if (cast == nullptr || cast->kind != Kind::Cast || !is_8_bit(graph[cast->input()].type) ||
      !is_8_bit(graph[quantize.output()].type))
    return;
  rewrite_if_it_pays(rewriter, quantize, {}, [&](Edit& edit) {
    const Tensor& source = graph[cast->input()];
    const Quantization unit = Quantization::uniform(1, 0);
    TensorId labelled = source.id;
    // A scale on the source itself would change what its other users, or callers, see.
    if (!source.quantization.means_the_same_as(unit)) {
      labelled = edit.add(Tensor{
          .name = source.name + "/unit_scale", .type = source.type, .shape = source.shape, .quantization = unit});
      edit.emit(ReshapeTo{source.id, source.shape, labelled});
    }
    const Operator direct{.kind = Kind::Quantize, .inputs = {labelled}, .outputs = quantize.outputs};
    require_same_on_every_level(edit, source.id, {cast, &quantize}, labelled, {&direct});
    edit.replace(quantize, direct);
  });
}

const Registration kPass({"remove-cast-before-quantize", "Requantise 8-bit input directly, not by way of floats",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
