#include "ir/workload.h"

#include <algorithm>
#include <unordered_set>

#include "ir/fused.h"
#include "ir/values.h"
#include "ir/views/layers.h"

namespace passlens {
namespace {

using SeenBuffers = std::unordered_set<const Constant::Storage*>;

/// Capped so that the sum over the largest model still fits.
std::int64_t product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(std::min(static_cast<double>(a) * static_cast<double>(b), 0x1p42));
}

/// Every matrix of weights is applied once to each row of the input.
std::int64_t recurrent_macs(const Graph& graph, const Operator& op) {
  const Shape& input = graph[op.input()].shape;
  if (input.rank() == 0 || input[-1] == 0) return 0;
  std::int64_t weights = 0;
  for (const TensorId id : op.inputs) {
    if (const Tensor* constant = stored_constant(graph, id); constant != nullptr && constant->shape.rank() == 2) {
      weights += constant->shape.elements();
    }
  }
  return product(input.elements() / input[-1], weights);
}

void add_workload(Workload& total, const Graph& graph, const Operator& op, SeenBuffers& seen) {
  total.macs += macs_of(graph, op);
  for (const TensorId input : op.inputs) {
    const Tensor* constant = stored_constant(graph, input);
    if (constant == nullptr || !seen.insert(constant->data.storage().get()).second) continue;
    total.parameters += constant->shape.elements();
    total.weight_bytes += static_cast<std::int64_t>(constant->data.size());
  }
  for (const TensorId output : op.outputs) total.output_bytes += output == TensorId::None ? 0 : graph[output].bytes();
}

}  // namespace

std::int64_t macs_of(const Graph& graph, const Operator& op) {
  if (const Model* body = body_of(op)) return workload_of(*body).macs;
  const Category category = info_of(op.kind).category;
  if (op.input() == TensorId::None || op.output() == TensorId::None) return 0;
  if (category == Category::Recurrent) return recurrent_macs(graph, op);
  if ((category != Category::Convolution && category != Category::Dense) || op.input(1) == TensorId::None) return 0;

  const Shape& first = graph[op.input()].shape;
  const Shape& weights = graph[op.input(1)].shape;
  const Shape& output = graph[op.output()].shape;
  if (first.rank() == 0 || output.rank() == 0 || output[-1] == 0) return 0;
  switch (op.kind) {
    case Kind::EmbeddingLookup:
    case Kind::EmbeddingLookupSparse:
    case Kind::ConcatEmbeddings: return 0;
    case Kind::BatchMatMul:
    case Kind::TosaMatMul:
    case Kind::TosaMatMulT:
      return product(output.elements(), first[op.attributes.flag("adj_x") && first.rank() > 1 ? -2 : -1]);
    default: break;
  }
  // Each weight is used once for each position of the output, or of a transposed convolution's input.
  const auto layer = as_convolution(graph, &op);
  const Shape& positions = layer && layer->form == Convolution::Form::Transposed ? graph[layer->input].shape : output;
  return product(positions.elements() / positions[-1], weights.elements());
}

Workload workload_of(const Graph& graph, const Operator& op) {
  Workload total;
  SeenBuffers seen;
  add_workload(total, graph, op, seen);
  return total;
}

Workload workload_of(const Graph& graph) {
  Workload total;
  SeenBuffers seen;
  for (const Operator* op : graph.operators()) add_workload(total, graph, *op, seen);
  return total;
}

Workload workload_of(const Model& model) {
  Workload total;
  SeenBuffers seen;
  for (const auto& graph : model.graphs) {
    for (const Operator* op : graph->operators()) add_workload(total, *graph, *op, seen);
  }
  return total;
}

std::map<std::string, int> count_types(const Graph& graph) {
  std::map<std::string, int> counts;
  for (const Operator* op : graph.operators()) ++counts[std::string(op->type_name())];
  return counts;
}

}  // namespace passlens
