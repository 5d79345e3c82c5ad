// UNPACK -> a FULLY_CONNECTED for each step, all with the same weights   becomes   FULLY_CONNECTED -> UNPACK
//
// An unrolled recurrent network then fetches its input weights once, not once a step.

#include <algorithm>

#include "passes/each_operator.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool does_the_same(const Graph& graph, const Operator* a, const Operator& b) {
  return a != nullptr && a->kind == b.kind && a->attributes == b.attributes && a->input(1) == b.input(1) &&
         a->input(2) == b.input(2) && same_form(graph[a->output()], graph[b.output()]);
}

void visit(Rewriter& rewriter, const Operator& unpack) {
  const Graph& graph = rewriter.graph();
  if (unpack.kind != Kind::Unpack || unpack.outputs.size() < 2) return;
  const Tensor& steps = graph[unpack.input()];
  const Operator* first = rewriter.sole_reader(unpack.output());
  const auto layer = as_convolution(graph, first);
  if (!layer || layer->form != Convolution::Form::Dense || !steps.is_quantized() ||
      !graph[layer->weights].is_constant())
    return;
  const bool alike = std::ranges::all_of(unpack.outputs, [&](TensorId step) {
    return does_the_same(graph, rewriter.sole_reader(step), *first) && rewriter.sole_reader(step)->input() == step &&
           same_encoding(graph[step], steps);
  });
  const bool keeps_rows = steps.shape.resolve(unpack.attributes.integer("axis")) < steps.shape.rank() - 1 &&
                          steps.shape[-1] == layer->input_channels &&
                          graph[layer->output].shape.rank() == steps.shape.rank() - 1;
  if (!keeps_rows || !rewriter.require(alike, unpack, "its steps go through different layers")) return;

  rewrite_the_best_way(rewriter, unpack, {}, {[&](Edit& edit) {
                         Convolution all = *layer;
                         all.input = steps.id;
                         all.output = TensorId::None;
                         all.keeps_dimensions = true;
                         Operator later = unpack;
                         later.inputs = {edit.emit(operator_for(edit, all, first), layer->output)};
                         for (TensorId& step : later.outputs) step = graph.consumers(step).front()->output();
                         edit.update(std::move(later));
                       }});
}

const Registration kPass({"batch-shared-layers", "Apply a layer to all steps of an unrolled sequence at once",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
