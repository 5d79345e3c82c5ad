#include "npu/operands.h"

#include <algorithm>

#include "base/limits.h"
#include "ir/values.h"
#include "ir/views/layers.h"

namespace passlens::npu {
namespace {

const Operator* only_reader(const Graph& graph, const Operator& op) {
  if (op.outputs.size() != 1 || graph.uses(op.output()).size() != 1 || graph.is_output(op.output())) return nullptr;
  return &graph[graph.uses(op.output()).front().op];
}

}  // namespace

std::int64_t product(std::span<const int> sizes) {
  std::int64_t product = 1;
  for (const std::int64_t size : sizes)
    product = size > 0 && product > limits::kTensorElements / size ? limits::kTensorElements
                                                                   : product * std::max<std::int64_t>(size, 1);
  return product;
}

Ints sizes_for_vela(const Tensor& tensor) {
  Ints sizes = tensor.shape.sizes();
  if (!tensor.shape.is_static() && tensor.shape.is_dynamic(0)) sizes[0] = 1;
  if (tensor.stored_signature.size() != sizes.size() || product(tensor.stored_signature) >= limits::kTensorElements)
    return sizes;
  sizes = tensor.stored_signature;
  for (int& size : sizes) size = size < 0 ? 1 : size;
  return sizes;
}

Ints widened(Ints sizes, std::size_t rank) {
  if (sizes.size() < rank) sizes.insert(sizes.begin(), rank - sizes.size(), 1);
  return sizes;
}

const Tensor* constant_behind(const Graph& graph, TensorId id) {
  constexpr int kLongestPath = 8;
  for (int hops = 0; id != TensorId::None && hops < kLongestPath; ++hops) {
    if (graph[id].is_constant()) return &graph[id];
    const Operator* producer = graph.producer(id);
    if (producer == nullptr || (producer->kind != Kind::TosaReshape && producer->kind != Kind::TosaIdentity)) break;
    id = producer->input();
  }
  return nullptr;
}

TensorIds data_inputs(const Operator& op) {
  TensorIds inputs;
  switch (op.kind) {
    case Kind::Concatenation:
    case Kind::Pack:
    case Kind::Select:
    case Kind::SelectV2:
    case Kind::TosaConcat:
    case Kind::TosaScatter:
    case Kind::TosaSelect: inputs = op.inputs; break;
    case Kind::BatchMatMul:
    case Kind::Gather:
    case Kind::ScatterNd:
    case Kind::TosaGather:
    case Kind::TosaMatMul: inputs = {op.input(0), op.input(1)}; break;
    case Kind::Split:
    case Kind::AssignVariable: inputs = {op.input(1)}; break;
    case Kind::TransposeConv: inputs = {op.input(2)}; break;
    case Kind::ReadVariable: break;
    default:
      inputs = {op.input(0)};
      if (has_trait(op.kind, kBroadcasts) && op.kind != Kind::Prelu) inputs.push_back(op.input(1));
  }
  std::erase(inputs, TensorId::None);
  return inputs;
}

std::optional<DilatedTriple> dilated_triple(const Graph& graph, const Operator& op) {
  const Operator* convolution = &op;
  if (op.kind == Kind::SpaceToBatchNd) convolution = only_reader(graph, op);
  if (op.kind == Kind::BatchToSpaceNd) convolution = graph.producer(op.input());
  if (convolution == nullptr || (convolution->kind != Kind::Conv2D && convolution->kind != Kind::DepthwiseConv2D))
    return std::nullopt;

  // To Vela a fused activation is an operator of its own, which breaks the pattern.
  if (fused_activation(*convolution) != Activation::None) return std::nullopt;
  const Operator* split = graph.producer(convolution->input());
  if (split == nullptr || split->kind != Kind::SpaceToBatchNd || only_reader(graph, *split) != convolution)
    return std::nullopt;
  const Operator* merge = only_reader(graph, *convolution);
  const std::optional<Ints> block = constant_ints(graph, split->input(1));
  if (merge == nullptr || merge->kind != Kind::BatchToSpaceNd || !block || block->empty()) return std::nullopt;
  return DilatedTriple{split, convolution, merge, {std::max(block->front(), 1), std::max(block->back(), 1)}};
}

bool is_bilinear(const Operator& op) {
  return op.kind == Kind::ResizeBilinear || op.attributes.symbol("mode") == "BILINEAR";
}

}  // namespace passlens::npu
