#include "passes/interface/variables.h"

#include <algorithm>
#include <map>
#include <set>

namespace passlens::passes {
namespace {

using Name = std::pair<std::string_view, std::string_view>;

/// The subgraphs that the graph runs once, before it touches any variable.
std::set<int> initialisers_of(const Graph& graph) {
  std::set<int> initialisers;
  for (const Operator* op : graph.operators()) {
    if (op->kind == Kind::ReadVariable || op->kind == Kind::AssignVariable) break;
    if (op->kind == Kind::CallOnce) initialisers.insert(op->attributes.integer("init_subgraph_index"));
  }
  return initialisers;
}

}  // namespace

std::vector<Variable> private_variables(const Model& model, int subgraph) {
  const std::set<int> initialisers = initialisers_of(model.graph(subgraph));
  if (initialisers.empty()) return {};
  std::map<Name, Variable> variables;
  std::set<Name> escaped;
  for (int index = 0; index < model.graph_count(); ++index) {
    const Graph& graph = model.graph(index);
    for (const Operator* op : graph.operators()) {
      if (op->kind == Kind::VarHandle && graph.is_output(op->output())) return {};
      const bool is_access = op->kind == Kind::ReadVariable || op->kind == Kind::AssignVariable;
      for (const TensorId input : op->inputs) {
        const Operator* handle = graph.producer(input);
        if (handle == nullptr || handle->declared_kind() != Kind::VarHandle) continue;
        const Name name{handle->attributes.string("container"), handle->attributes.string("shared_name")};
        Variable& variable = variables[name];
        variable.name = name.second;
        const bool initialises = initialisers.contains(index) && op->kind == Kind::AssignVariable &&
                                 variable.initialiser < 0 && graph.has(op->input(1)) &&
                                 graph[op->input(1)].is_constant();
        if (initialises) {
          variable.initialiser = index;
          variable.initial_assignment = op->id;
        } else if (index == subgraph && is_access && input == op->input()) {
          variable.accesses.push_back(op->id);
        } else {
          escaped.insert(name);
        }
      }
    }
  }
  std::vector<Variable> result;
  for (auto& [name, variable] : variables) {
    if (!escaped.contains(name) && variable.initialiser >= 0 && !variable.accesses.empty())
      result.push_back(std::move(variable));
  }
  return result;
}

const Tensor& initial_value(const Model& model, const Variable& variable) {
  const Graph& graph = model.graph(variable.initialiser);
  return graph[graph[variable.initial_assignment].input(1)];
}

void set_initial_value(Model& model, const Variable& variable, const Tensor* value) {
  auto graph = std::make_shared<Graph>(model.graph(variable.initialiser));
  Operator assignment = (*graph)[variable.initial_assignment];
  const TensorIds operands = assignment.inputs;
  if (value == nullptr) {
    graph->erase(assignment.id);
  } else {
    assignment.inputs[1] = graph->add(*value);
    graph->put(std::make_shared<const Operator>(std::move(assignment)));
  }
  for (const TensorId id : operands) {
    if (!graph->uses(id).empty() || graph->is_output(id)) continue;
    if (const Operator* handle = graph->producer(id)) graph->erase(handle->id);
    graph->erase(id);
  }
  model.graphs[variable.initialiser] = std::move(graph);
}

}  // namespace passlens::passes
