#include "passes/interface/ports.h"

#include <algorithm>

namespace passlens::passes {

bool is_entry_point(const Rewriter& rewriter) {
  return rewriter.subgraph() == 0 ||
         std::ranges::count(rewriter.model().signatures, rewriter.subgraph(), &Signature::subgraph) > 0;
}

const Operator* common_reader(const Rewriter& rewriter, TensorId input,
                              bool (*alike)(const Graph&, const Operator&, const Operator&)) {
  const Graph& graph = rewriter.graph();
  if (graph.uses(input).empty() || rewriter.is_visible(input)) return nullptr;
  const Operator& first = graph[graph.uses(input).front().op];
  const bool all_alike = std::ranges::all_of(graph.uses(input), [&](const Use& use) {
    const Operator& reader = graph[use.op];
    return use.input == 0 && alike(graph, first, reader);
  });
  return all_alike ? &first : nullptr;
}

void leave_readers_to_caller(Edit& edit, TensorId input) {
  const std::vector<const Operator*> readers = edit.graph().consumers(input);
  const TensorId heir = readers.front()->output();
  for (const Operator* reader : readers) {
    if (edit.graph().is_output(reader->output())) edit.decline("its result is also a model output");
    edit.remove(*reader);
    edit.forward(reader->output(), heir);
  }
  replace_port(edit, input, heir);
}

void replace_port(Edit& edit, TensorId port, TensorId heir) {
  const Graph& graph = edit.graph();
  Tensor renamed = graph[heir];
  renamed.name = graph[port].name;
  edit.update(std::move(renamed));
  TensorIds inputs = graph.inputs;
  TensorIds outputs = graph.outputs();
  std::ranges::replace(inputs, port, heir);
  std::ranges::replace(outputs, port, heir);
  edit.set_interface(std::move(inputs), std::move(outputs));
  // No operator that stays computes anything new.
  edit.proved_by_structure();
}

}  // namespace passlens::passes
