// READ_VARIABLE -> QUANTIZE -> ... -> DEQUANTIZE -> ASSIGN_VARIABLE   becomes   READ_VARIABLE -> ... -> ASSIGN_VARIABLE

#include "eval/evaluator.h"
#include "passes/interface/variables.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// The QUANTIZE that stands for all that read the variable, if every access only converts to or from its integers.
const Operator* common_conversion(const Rewriter& rewriter, const Variable& variable) {
  const Graph& graph = rewriter.graph();
  const Operator* quantize = nullptr;
  TensorIds integers;
  for (const OperatorId id : variable.accesses) {
    const Operator& access = graph[id];
    const bool reads = access.kind == Kind::ReadVariable;
    const Operator* conversion = reads ? rewriter.sole_reader(access.output()) : graph.producer(access.input(1));
    if (conversion == nullptr || conversion->kind != (reads ? Kind::Quantize : Kind::Dequantize)) return nullptr;
    if (reads) quantize = conversion;
    integers.push_back(reads ? conversion->output() : conversion->input());
  }
  for (const TensorId id : integers) {
    if (quantize == nullptr || !same_form(graph[id], graph[quantize->output()])) return nullptr;
  }
  return quantize;
}

void narrow(Edit& edit, const Variable& variable, const Operator& quantize) {
  const Graph& graph = edit.graph();
  const Tensor* initial = &initial_value(edit.model(), variable);
  Tensor narrowed = eval::evaluate(graph, quantize, {&initial, 1}).front();
  narrowed.name = initial->name;
  narrowed.quantization = graph[quantize.output()].quantization;
  for (const OperatorId id : variable.accesses) {
    Operator access = graph[id];
    if (access.kind == Kind::ReadVariable) {
      access.outputs = graph.consumers(access.output()).front()->outputs;
    } else {
      access.inputs[1] = graph.producer(access.input(1))->input();
    }
    edit.update(std::move(access));
  }
  set_initial_value(edit.model(), variable, &narrowed);
  // Quantising undoes dequantising at the same scale, for every level. Export runs the whole model, state included.
  edit.proved_by_structure();
}

void store_state_as_integers(Rewriter& rewriter) {
  for (const Variable& variable : private_variables(rewriter.model(), rewriter.subgraph())) {
    if (initial_value(rewriter.model(), variable).type != DataType::Float32) continue;
    const Operator& root = rewriter.graph()[variable.accesses.front()];
    const Operator* quantize = common_conversion(rewriter, variable);
    if (rewriter.require(quantize != nullptr, root, "the state is used as floats, or at several scales")) {
      rewriter.rewrite(root, {}, [&](Edit& edit) { narrow(edit, variable, *quantize); });
    }
  }
}

const Registration kPass({"store-state-as-integers", "Keep a float variable that is only requantised as integers",
                          store_state_as_integers});

}  // namespace
}  // namespace passlens::passes
