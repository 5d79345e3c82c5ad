// READ_VARIABLE -> ... -> ASSIGN_VARIABLE   becomes   input state -> ... -> output state_next

#include <algorithm>

#include "base/text.h"
#include "ir/describe.h"
#include "ir/values.h"
#include "passes/interface/ports.h"
#include "passes/interface/variables.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// Says what the first call gets. Values that one number cannot describe go into the file's metadata.
std::string describe_start(Edit& edit, const std::string& name, const Tensor& initial) {
  if (const auto value = uniform_value(initial)) {
    return fmt::format("filled with {}",
                       is_float(initial.type) ? *value : static_cast<float>(stored_integers(initial).front()));
  }
  edit.model().metadata.push_back({name + "_initial", densified(initial).data});
  return fmt::format("with the bytes of the metadata entry '{}_initial'", printable(name));
}

/// Once no variable is left to set, the call goes, and so does the subgraph unless later ones would be renumbered.
void remove_idle_initialiser(Edit& edit, int initialiser) {
  Model& model = edit.model();
  if (model.graph(initialiser).operator_count() > 0) return;
  const auto calls_it = [&](const Operator* op) { return std::ranges::count(called_subgraphs(*op), initialiser) > 0; };
  for (const Operator* op : edit.graph().operators()) {
    if (op->kind == Kind::CallOnce && calls_it(op)) edit.remove(*op);
  }
  const bool is_called = std::ranges::count(model.signatures, initialiser, &Signature::subgraph) > 0 ||
                         std::ranges::any_of(model.graphs, [&](const auto& graph) {
                           return std::ranges::any_of(graph->operators(), calls_it);
                         });
  if (!is_called && initialiser + 1 == model.graph_count()) model.graphs.pop_back();
}

void expose(Edit& edit, const Variable& variable) {
  const Graph& graph = edit.graph();
  const Tensor initial = initial_value(edit.model(), variable);
  const Operator& first = graph[variable.accesses.front()];
  if (first.kind != Kind::ReadVariable) edit.decline("the variable is written before it is read, so it keeps no state");
  const Tensor& form = graph[first.output()];
  if (form.type != initial.type || form.shape != initial.shape) edit.decline("the variable changes its shape or type");

  const std::string name = variable.name.empty() ? fmt::format("state_{}", graph.inputs.size()) : variable.name;
  TensorIds inputs = graph.inputs;
  TensorIds outputs = graph.outputs();
  inputs.push_back(
      edit.add(Tensor{.name = name, .type = form.type, .shape = form.shape, .quantization = form.quantization}));
  TensorId current = inputs.back();
  for (const OperatorId id : variable.accesses) {
    const Operator& access = graph[id];
    edit.remove(access);
    if (access.kind == Kind::AssignVariable) {
      current = access.input(1);
      if (graph[current].type != form.type || graph[current].shape != form.shape)
        edit.decline("the variable changes its shape or type");
    } else if (same_form(graph[access.output()], graph[current]) && !graph.is_output(access.output())) {
      edit.forward(access.output(), current);
    } else {
      edit.place_before(graph.uses(access.output()).empty() ? OperatorId::None
                                                            : graph.consumers(access.output()).front()->id);
      edit.emit(ReshapeTo{current, form.shape, access.output()});
    }
  }
  // The next state needs a tensor, and a name, of its own.
  if (graph.producer(current) == nullptr || graph.is_output(current)) {
    edit.place_before(OperatorId::None);
    current = edit.emit(ReshapeTo{current, form.shape});
  }
  Tensor next = graph[current];
  next.name = name + "_next";
  edit.update(std::move(next));
  outputs.push_back(current);

  edit.tell_user(fmt::format(
      "State '{0}' ({1}) is now input {2} and output {3}: start it {4}, and after each call copy '{0}_next' into it.",
      printable(name), form_text(form), inputs.size() - 1, outputs.size() - 1, describe_start(edit, name, initial)));
  edit.set_interface(std::move(inputs), std::move(outputs));
  set_initial_value(edit.model(), variable, nullptr);
  remove_idle_initialiser(edit, variable.initialiser);
  // Each reader still gets the value last assigned.
  edit.proved_by_structure();
}

void make_state_explicit(Rewriter& rewriter) {
  if (!is_entry_point(rewriter)) return;
  for (const Variable& variable : private_variables(rewriter.model(), rewriter.subgraph())) {
    const Claim claim{
        .exactness = Exactness::Interface,
        .gain = fmt::format("{} would go", counted(std::ssize(variable.accesses) + 1, "variable operator"))};
    rewriter.rewrite(rewriter.graph()[variable.accesses.front()], claim, [&](Edit& edit) { expose(edit, variable); });
  }
}

const Registration kPass({"make-state-explicit", "Turn resource variables into inputs and outputs", make_state_explicit,
                          Exactness::Interface});

}  // namespace
}  // namespace passlens::passes
