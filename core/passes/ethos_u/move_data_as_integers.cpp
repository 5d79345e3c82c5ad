// CONCATENATION(a, DEQUANTIZE(b)) -> QUANTIZE   becomes   CONCATENATION(QUANTIZE(a), b)
// DEQUANTIZE -> PAD                             becomes   PAD -> DEQUANTIZE
//
// A conversion works on each element alone, so it can change places with an operator that only moves them.

#include <algorithm>

#include "passes/each_operator.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool moves_floats(const Graph& graph, const Operator* op) {
  return op != nullptr && family_of(op->kind) == Family::Tflite && has_trait(op->kind, kMovesData) &&
         op->kind != Kind::PadV2 && op->outputs.size() == 1 && graph[op->output()].type == DataType::Float32 &&
         fused_activation(*op) == Activation::None;
}

/// The integers that a float tensor was made from, if they have one scale.
const Tensor* integers_behind(const Graph& graph, TensorId floats) {
  const Operator* producer = graph.producer(floats);
  if (producer == nullptr || producer->kind != Kind::Dequantize) return nullptr;
  const Tensor& integers = graph[producer->input()];
  return integers.is_quantized() && integers.quantization.scales.size() == 1 && !integers.is_constant() ? &integers
                                                                                                        : nullptr;
}

/// The mover with each float operand replaced by integers encoded as `like`, writing `output`.
Operator on_integers(Edit& edit, Operator mover, TensorId like, TensorId output) {
  const Graph& graph = edit.graph();
  for (TensorId& input : mover.inputs) {
    if (input == TensorId::None || graph[input].type != DataType::Float32) continue;
    const Tensor* integers = integers_behind(graph, input);
    input = integers != nullptr && same_encoding(*integers, graph[like])
                ? integers->id
                : edit.emit(Operator{.kind = Kind::Quantize, .inputs = {input}}, like);
  }
  mover.outputs = {output};
  return mover;
}

void hoist_quantize(Rewriter& rewriter, const Operator& quantize) {
  const Graph& graph = rewriter.graph();
  const Operator* mover = graph.producer(quantize.input());
  if (!moves_floats(graph, mover) || graph[quantize.output()].quantization.scales.size() != 1 ||
      !rewriter.require_private(quantize.input(), quantize))
    return;
  rewrite_if_it_pays(rewriter, *mover, {},
                     [&](Edit& edit) { edit.update(on_integers(edit, *mover, quantize.output(), quantize.output())); });
}

void sink_dequantize(Rewriter& rewriter, const Operator& mover) {
  const Graph& graph = rewriter.graph();
  const Tensor* first = integers_behind(graph, mover.input());
  const bool all_alike = first != nullptr && std::ranges::all_of(mover.inputs, [&](TensorId input) {
                           if (input == TensorId::None || graph[input].type != DataType::Float32) return true;
                           const Tensor* integers = integers_behind(graph, input);
                           return integers != nullptr && same_encoding(*integers, *first);
                         });
  if (!all_alike) return;
  rewrite_if_it_pays(rewriter, mover, {}, [&](Edit& edit) {
    const TensorId moved = edit.add_like(first->id, graph[mover.output()].shape, "/moved");
    edit.update(on_integers(edit, mover, first->id, moved));
    edit.place_before(graph.next(mover.id));
    edit.emit(Operator{.kind = Kind::Dequantize, .inputs = {moved}, .outputs = mover.outputs});
  });
}

void visit(Rewriter& rewriter, const Operator& op) {
  if (op.kind == Kind::Quantize) hoist_quantize(rewriter, op);
  if (moves_floats(rewriter.graph(), &op)) sink_dequantize(rewriter, op);
}

const Registration kPass({"move-data-as-integers", "Join, pad and reshape on the integer side of a conversion",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
