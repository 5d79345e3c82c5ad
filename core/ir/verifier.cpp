#include "ir/verifier.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "ir/shape_inference.h"

namespace passlens {
namespace {

std::string label_of(const Tensor& tensor) {
  return fmt::format("tensor {} '{}'", slot(tensor.id), printable(tensor.name));
}

void verify_tensor(const Graph& graph, const Tensor& tensor) {
  if (const auto& blocks = tensor.quantization.blocks) {
    for (const TensorId id : {blocks->scales, blocks->zero_points}) {
      if (id != TensorId::None && !graph.has(id))
        fail("{} has its scales in a tensor that does not exist", label_of(tensor));
    }
  }
}

void verify_connections(const Graph& graph, const Operator& op) {
  for (const TensorId input : op.inputs) {
    const Operator* producer = graph.producer(input);
    if (producer != nullptr && !graph.precedes(producer->id, op.id) && !graph[input].is_variable) {
      fail("{} reads {} before it is written", op.label(), label_of(graph[input]));
    }
  }
  for (const TensorId output : op.outputs) {
    if (output != TensorId::None && graph.producer(output) != &op && !graph[output].is_variable) {
      fail("{} is written by two operators", label_of(graph[output]));
    }
  }
}

/// Follows calls from a subgraph, and returns how deep they go. `depths` holds -1 while a subgraph is being followed.
int call_depth(const Model& model, int index, int nesting, Ints& depths) {
  const Graph& graph = model.graph(index);
  if (depths[index] < 0) fail("subgraph {} calls itself", index);
  if (nesting + depths[index] > limits::kNesting) fail("subgraphs nest deeper than the limit of {}", limits::kNesting);
  if (depths[index] > 0) return depths[index];
  depths[index] = -1;
  int deepest = 0;
  for (const Operator* op : graph.operators()) {
    for (const int called : called_subgraphs(*op))
      deepest = std::max(deepest, call_depth(model, called, nesting + 1, depths));
  }
  return depths[index] = deepest + 1;
}

// Compressed weights keep their shape but hold fewer bytes, so a short constant is no reason to refuse the file.
std::optional<std::string> find_bad_operand(const Tensor& tensor) {
  if (tensor.data && !tensor.sparsity && std::cmp_less(tensor.data.size(), tensor.bytes())) {
    return fmt::format("{} holds {} bytes, too few for {} {}", label_of(tensor), tensor.data.size(),
                       name_of(tensor.type), tensor.shape.text());
  }
  return std::nullopt;
}

bool contradicts(const Shape& stored, const Shape& inferred) {
  if (stored.rank() != inferred.rank()) return true;
  for (int axis = 0; axis < stored.rank(); ++axis) {
    if (!stored.is_dynamic(axis) && !inferred.is_dynamic(axis) && stored[axis] != inferred[axis]) return true;
  }
  return false;
}

}  // namespace

void verify_structure(const Graph& graph) {
  for (const TensorId input : graph.inputs) {
    if (!graph.has(input)) fail("an input refers to tensor {}, which does not exist", static_cast<int>(input));
  }
  for (const Tensor* tensor : graph.tensors()) verify_tensor(graph, *tensor);
  for (const Operator* op : graph.operators()) verify_connections(graph, *op);
}

void verify_structure(const Model& model) {
  if (model.graphs.empty()) fail("it has no graph");
  Ints depths(model.graphs.size());
  for (int index = 0; index < model.graph_count(); ++index) {
    verify_structure(model.graph(index));
    call_depth(model, index, 0, depths);
  }
  for (const Signature& signature : model.signatures) {
    const Graph& graph = model.graph(signature.subgraph);
    for (const auto* side : {&signature.inputs, &signature.outputs}) {
      for (const Signature::Port& port : *side) {
        if (!graph.has(port.tensor))
          fail("the signature '{}' refers to a tensor that does not exist", printable(signature.key));
      }
    }
  }
}

std::optional<std::string> find_inconsistency(const Graph& graph, const Operator& op) {
  if (family_of(op.kind) == Family::Opaque || info_of(op.kind).category == Category::Custom) return std::nullopt;
  const std::vector<const Tensor*> operands = operands_of(graph, op);
  for (const Tensor* operand : operands) {
    if (auto cause = operand == nullptr ? std::nullopt : find_bad_operand(*operand)) return cause;
  }
  if (std::ranges::find(op.outputs, TensorId::None) != op.outputs.end()) return "one of its outputs is absent";
  if (op.outputs.empty() && !has_trait(op.kind, kHasEffects)) return "it has no output";
  for (const TensorId output : op.outputs) {
    if (graph[output].is_constant()) return fmt::format("it writes the constant {}", label_of(graph[output]));
  }
  try {
    const auto shapes = infer_shapes(op, operands);
    if (shapes && shapes->size() != op.outputs.size())
      return fmt::format("it needs {}", counted(std::ssize(*shapes), "output"));
    for (std::size_t i = 0; shapes && i < shapes->size(); ++i) {
      const Shape& stored = graph[op.outputs[i]].shape;
      if (contradicts(stored, (*shapes)[i]))
        return fmt::format("its result is stored as {} but comes to {}", stored.text(), (*shapes)[i].text());
    }
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

Snapshot admit(Model model) {
  verify_structure(model);
  for (auto& shared : model.graphs) {
    std::shared_ptr<Graph> edited;
    for (const Operator* op : shared->operators()) {
      auto cause = find_inconsistency(*shared, *op);
      if (!cause) continue;
      if (!edited) edited = std::make_shared<Graph>(*shared);
      auto doubted = std::make_shared<Operator>(*op);
      doubted->doubt = std::make_shared<const Doubt>(Doubt{op->kind, std::move(*cause)});
      doubted->kind = Kind::Doubtful;
      edited->put(std::move(doubted));
    }
    if (edited) shared = std::move(edited);
  }
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace passlens
