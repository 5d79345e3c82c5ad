// SHAPE -> STRIDED_SLICE -> PACK -> RESHAPE   =>   RESHAPE to a constant shape, with -1 for the batch
//
// Sizes are followed as expressions, so nothing rests on the example size that a file stores for an open axis.
#include <algorithm>
#include <set>

#include "ir/values.h"
#include "passes/shapes/shape_facts.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool only_batches_are_open(const Graph& graph) {
  return std::all_of(graph.inputs.begin(), graph.inputs.end(), [&](TensorId input) {
    const Shape& shape = graph[input].shape;
    return shape.rank() == 0 || shape.with(0, 1).is_static();
  });
}

/// Callers may rely on an output's batch being open, and another subgraph on all of its shape.
void fill_in_sizes(Rewriter& rewriter, const ShapeFacts& facts) {
  const Graph& graph = rewriter.graph();
  const bool may_fill_outputs = rewriter.subgraph() == 0 && only_batches_are_open(graph);
  std::vector<Tensor> filled;
  for (const Tensor* tensor : graph.tensors()) {
    const bool is_visible = rewriter.is_visible(tensor->id);
    if (tensor->shape.is_static() || (is_visible && !may_fill_outputs)) continue;
    Shape shape = facts.refined_shape(tensor->id);
    if (is_visible) shape = shape.with(0, tensor->shape[0], tensor->shape.is_dynamic(0));
    if (shape == tensor->shape) continue;
    filled.push_back(*tensor);
    filled.back().shape = shape;
  }
  if (filled.empty()) return;
  rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
    for (const Tensor& tensor : filled) edit.update(tensor);
    edit.proved_by_structure();
  });
}

/// The check needs the operators between the tensors whose sizes are read and the one that is reshaped.
void rely_on_sources(Edit& edit, const Operator& op) {
  constexpr std::size_t kMostOperators = 48;
  const Graph& graph = edit.graph();
  const auto later = [&](OperatorId a, OperatorId b) { return graph.precedes(b, a); };
  std::set<OperatorId, decltype(later)> pending({op.id}, later);
  std::set<TensorId> read;
  for (std::size_t count = 0; count < kMostOperators && !pending.empty(); ++count) {
    const Operator& next = graph[pending.extract(pending.begin()).value()];
    if (!is_pure(graph, next)) return;
    edit.rely_on(next);
    for (const TensorId output : next.outputs) read.erase(output);
    for (const TensorId input : next.inputs) {
      if (input == TensorId::None || stored_constant(graph, input) != nullptr) continue;
      read.insert(input);
      if (const Operator* producer = graph.producer(input)) pending.insert(producer->id);
    }
    if (read.size() <= 1) return;
  }
}

void fold_reshape(Rewriter& rewriter, const ShapeFacts& facts, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto reshape = as_reshape(graph, &op);
  if (op.kind != Kind::Reshape || !reshape || reshape->is_fixed) return;
  const Extents sizes = facts.sizes(reshape->output);
  if (!rewriter.require(facts.values(op.input(1)).has_value(), op, "its new shape is not computed from sizes")) return;
  Ints target;
  for (const Extent& size : sizes) target.push_back(size.is_known() ? static_cast<int>(size.offset) : -1);
  const auto open = std::count(target.begin(), target.end(), -1);
  const bool is_empty = std::count(target.begin(), target.end(), 0) > 0;
  if (!rewriter.require(open <= (is_empty ? 0 : 1), op, "several of its sizes are known only at run time")) return;

  rewriter.rewrite(op, {}, [&](Edit& edit) {
    rely_on_sources(edit, op);
    const TensorId shape = edit.add_indices(target, graph[reshape->output].name + "/shape");
    edit.replace(op, {.kind = Kind::Reshape, .inputs = {reshape->input, shape}});
  });
}

void fold_known_values(Rewriter& rewriter, const ShapeFacts& facts, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (op.outputs.size() != 1 || graph.producer(op.output()) == nullptr || !is_pure(graph, op)) return;
  const auto values = facts.values(op.output());
  const auto numbers = values && !values->empty() ? known_numbers(*values) : std::nullopt;
  if (!numbers || !rewriter.require(!rewriter.is_visible(op.output()), op, "its result is a model output")) return;

  rewriter.rewrite(op, {}, [&](Edit& edit) {
    const Tensor& result = graph[op.output()];
    edit.forward(result.id, edit.add(with_stored_integers(result, result.shape, *numbers)));
  });
}

/// A FILL that only gives a number the shape of the operand beside it.
void fold_fill(Rewriter& rewriter, const ShapeFacts& facts, const Operator& op) {
  const Graph& graph = rewriter.graph();
  if (!as_arithmetic(graph, &op)) return;
  for (const std::size_t side : {0U, 1U}) {
    const Operator* fill = graph.producer(op.input(side));
    if (fill == nullptr || fill->kind != Kind::Fill || !graph[fill->input(1)].is_constant()) continue;
    if (!same_encoding(graph[fill->input(1)], graph[fill->output()])) continue;
    if (facts.sizes(op.input(1 - side)) != facts.sizes(fill->output())) continue;
    rewriter.rewrite(op, {}, [&](Edit& edit) {
      rely_on_sources(edit, op);
      Operator broadcasting = op;
      broadcasting.inputs[side] = fill->input(1);
      edit.update(broadcasting);
    });
    return;
  }
}

void run(Rewriter& rewriter) {
  if (rewriter.format() != Format::Tflite) return;
  const Graph& graph = rewriter.graph();
  const ShapeFacts facts(graph);
  fill_in_sizes(rewriter, facts);
  // Readers go first, so that a whole computation goes in one rewrite.
  for (const auto fold : {fold_reshape, fold_fill, fold_known_values}) {
    const std::vector<const Operator*> operators = graph.operators();
    for (auto op = operators.rbegin(); op != operators.rend(); ++op) {
      if (graph.has((*op)->id)) fold(rewriter, facts, graph[(*op)->id]);
    }
  }
}

const Registration kPass({"fold-shape-arithmetic", "Work out computed shapes ahead of time, keeping an open batch open",
                          run});

}  // namespace
}  // namespace passlens::passes
