#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cut/selection.h"
#include "ir/verifier.h"

namespace passlens::cut {
namespace {

std::string label_of(const Tensor& tensor) {
  return tensor.name.empty() ? fmt::format("tensor {}", slot(tensor.id)) : fmt::format("'{}'", printable(tensor.name));
}

void check_ports(const Graph& graph, const TensorIds& ids, std::string_view role) {
  std::set<TensorId> seen;
  for (const TensorId id : ids) {
    const Tensor& tensor = graph[id];
    const auto refuse = [&](std::string_view why) { fail("{} cannot be an {}: {}", label_of(tensor), role, why); };
    if (!seen.insert(id).second) refuse("it is listed twice");
    if (tensor.is_constant()) refuse("it is a constant");
    if (tensor.is_variable || tensor.type == DataType::Resource) refuse("it is state that the runtime holds");
    if (tensor.type == DataType::Shape) refuse("it is a shape");
    if (!graph.producer(id) && !graph.is_input(id)) refuse("nothing writes it");
  }
}

/// The graph's outputs that depend on a new input, or all of them if there is none.
TensorIds default_outputs(const Graph& graph, const TensorIds& inputs) {
  if (inputs.empty()) return graph.outputs();
  std::set<TensorId> reached(inputs.begin(), inputs.end());
  const auto is_reached = [&](TensorId id) { return reached.contains(id); };
  for (const Operator* op : graph.operators()) {
    if (std::ranges::any_of(op->inputs, is_reached)) reached.insert(op->outputs.begin(), op->outputs.end());
  }
  TensorIds outputs;
  std::ranges::copy_if(graph.outputs(), std::back_inserter(outputs), is_reached);
  if (outputs.empty()) fail("no output depends on {}", label_of(graph[inputs.front()]));
  return outputs;
}

/// An operator that stays for another of its results must not write a new input.
void detach_from_producer(Graph& graph, TensorId input) {
  if (!graph.producer(input)) return;
  auto op = std::make_shared<Operator>(*graph.producer(input));
  Tensor unused = graph[input];
  unused.name += "/unused";
  std::ranges::replace(op->outputs, input, graph.add(std::move(unused)));
  graph.put(std::move(op));
}

/// Whether the stored shape of a result is only an example, beyond its batch.
bool has_open_size(const Graph& graph, TensorId id) {
  const Shape& shape = graph[id].shape;
  const Operator* producer = graph.producer(id);
  return producer && (producer->doubt || (shape.rank() > 0 && !shape.with(0, 1).is_static()));
}

Graph cut_graph(const Model& model, const Boundary& boundary, std::vector<std::string>& messages) {
  const Graph& whole = model.graph(boundary.subgraph);
  const Selection needed = select(model, boundary);
  Graph graph = whole;
  graph.set_outputs(boundary.outputs);
  for (const Operator* op : whole.operators()) {
    if (!needed.operators[slot(op->id)]) graph.erase(op->id);
  }
  if (graph.operator_count() == 0) fail("no operator lies between those inputs and outputs");
  for (const Tensor* tensor : whole.tensors()) {
    if (!needed.tensors[slot(tensor->id)] && !graph.producer(tensor->id)) graph.erase(tensor->id);
  }

  graph.inputs = boundary.inputs;
  for (const TensorId id : boundary.inputs) {
    if (!needed.tensors[slot(id)]) fail("no output depends on {}", label_of(whole[id]));
    detach_from_producer(graph, id);
    if (has_open_size(whole, id)) {
      messages.push_back(fmt::format("The size of {} is only known at run time, so resize that input before use.",
                                     label_of(whole[id])));
    }
  }
  const std::set<TensorId> chosen(boundary.inputs.begin(), boundary.inputs.end());
  for (const TensorId id : whole.inputs) {
    if (!needed.tensors[slot(id)] || chosen.contains(id)) continue;
    graph.inputs.push_back(id);
    if (!chosen.empty())
      messages.push_back(fmt::format("The input {} stays, since the outputs still depend on it.", label_of(whole[id])));
  }
  return graph;
}

/// An option with each subgraph index in it replaced.
Attribute renumbered(Kind kind, const Attribute& option, const Ints& numbers) {
  Ints called = called_subgraphs({.kind = kind, .attributes = {option}});
  if (called.empty()) return option;
  for (int& index : called) index = numbers.at(index);
  if (std::holds_alternative<std::int64_t>(option.value)) return {option.name, std::int64_t{called.front()}};
  return {option.name, called};
}

std::shared_ptr<const Graph> renumbered(Graph graph, const Ints& numbers) {
  for (const Operator* caller : graph.operators()) {
    if (called_subgraphs(*caller).empty()) continue;
    auto op = std::make_shared<Operator>(*caller);
    for (const Attribute& option : caller->attributes)
      op->attributes.set(renumbered(op->declared_kind(), option, numbers));
    graph.put(std::move(op));
  }
  return std::make_shared<const Graph>(std::move(graph));
}

/// The cut graph and then the subgraphs that it needs.
std::vector<std::shared_ptr<const Graph>> graphs_of_part(const Model& model, int subgraph, Graph main) {
  Ints kept = reachable_subgraphs(model, main);
  std::ranges::sort(kept);
  const auto is_opaque = [](const Operator* op) { return info_of(op->declared_kind()).category == Category::Custom; };
  if (subgraph == 0 && std::ranges::any_of(main.operators(), is_opaque)) {
    // A custom operator may name any subgraph in its own options.
    kept.resize(model.graphs.size() - 1);
    std::iota(kept.begin(), kept.end(), 1);
  }
  Ints numbers(model.graphs.size());
  for (int index = 0; index < std::ssize(kept); ++index) numbers[kept[index]] = index + 1;
  if (model.format == Format::Tosa) {
    // TOSA finds the entry point by its region and name.
    main.name = model.main().name;
    main.details = model.main().details;
  }
  std::vector graphs{renumbered(std::move(main), numbers)};
  for (const int index : kept) graphs.push_back(renumbered(model.graph(index), numbers));
  return graphs;
}

/// Ports keep their names; new ones are named after their tensors.
std::vector<Signature::Port> ports_for(const Graph& graph, const TensorIds& ids,
                                       const std::vector<Signature::Port>& earlier) {
  std::set<std::string> taken{""};
  for (const Signature::Port& port : earlier) taken.insert(port.name);
  std::vector<Signature::Port> ports;
  for (const TensorId id : ids) {
    const auto kept = std::ranges::find(earlier, id, &Signature::Port::tensor);
    std::string name = kept == earlier.end() ? graph[id].name : kept->name;
    while (kept == earlier.end() && !taken.insert(name).second) name += fmt::format("_{}", slot(id));
    ports.push_back({std::move(name), id});
  }
  return ports;
}

}  // namespace

Part extract(const Model& model, const Boundary& boundary) {
  if (model.is_compiled() && model.memory_plan)
    fail("Vela has fixed where its tensors lie; cut the model before compiling it");
  const Graph& whole = model.graph(boundary.subgraph);
  check_ports(whole, boundary.inputs, "input");
  check_ports(whole, boundary.outputs, "output");
  Boundary complete = boundary;
  if (complete.outputs.empty()) complete.outputs = default_outputs(whole, boundary.inputs);

  Part part{model, {}};
  part.model.graphs = graphs_of_part(model, boundary.subgraph, cut_graph(model, complete, part.messages));
  const Graph& main = part.model.main();
  part.model.memory_plan.reset();
  part.model.interface_changed |=
      boundary.subgraph != 0 || main.inputs != whole.inputs || main.outputs() != whole.outputs();
  part.model.signatures.clear();
  const auto own = std::ranges::find(model.signatures, boundary.subgraph, &Signature::subgraph);
  if (own != model.signatures.end()) {
    part.model.signatures = {
        {own->key, 0, ports_for(main, main.inputs, own->inputs), ports_for(main, main.outputs(), own->outputs)}};
  }
  if (const auto lost = std::ssize(model.signatures) - std::ssize(part.model.signatures); lost > 0) {
    part.messages.push_back(fmt::format("The part does without {} of the model.", counted(lost, "other signature")));
  }
  verify_structure(part.model);
  return part;
}

}  // namespace passlens::cut
