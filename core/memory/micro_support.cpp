#include "memory/micro_support.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "formats/details.h"
#include "memory/kernel_table.h"

namespace passlens::memory {
namespace {

using Objection = std::optional<std::string>;

DataType type_of(const Graph& graph, TensorId id) {
  return id == TensorId::None ? DataType::Unknown : graph[id].type;
}

bool is_among(DataType type, std::initializer_list<DataType> types) {
  return std::find(types.begin(), types.end(), type) != types.end();
}

bool weights_suit(Kind kind, DataType data, DataType weights) {
  switch (data) {
    case DataType::Int8: return weights == DataType::Int8 || (weights == DataType::Int4 && kind != Kind::TransposeConv);
    case DataType::Int16: return weights == DataType::Int8;
    default: return weights == data;
  }
}

bool converts(Kind kind, DataType from, DataType to) {
  using enum DataType;
  if (kind == Kind::Cast) return is_among(to, {Float32, Int8, Int16, Int32, UInt32, Bool});
  if (kind == Kind::Dequantize) return to == Float32;
  if (from == UInt8) return to == Int8;
  return is_among(to, {Int8, Int16}) || (to == Int32 && is_among(from, {Int8, Int16})) || (to == UInt8 && from == Int8);
}

Objection type_objection(const Graph& graph, const Operator& op, const Kernel& kernel) {
  const DataType data = type_of(graph, op.input(kernel.typed_input));
  const DataType second = type_of(graph, op.input(1));
  const DataType result = type_of(graph, op.output());
  if ((kernel.types & type_bit(data)) == 0) return fmt::format("its kernel does not take {}", name_of(data));
  switch (kernel.kind) {
    case Kind::Conv2D:
    case Kind::DepthwiseConv2D:
    case Kind::FullyConnected:
    case Kind::TransposeConv:
    case Kind::Svdf:
    case Kind::UnidirectionalSequenceLstm:
    case Kind::BatchMatMul:
      if (kernel.kind == Kind::BatchMatMul ? second == data : weights_suit(kernel.kind, data, second)) return {};
      return fmt::format("its kernel does not take {} weights with {} data", name_of(second), name_of(data));
    case Kind::Cast:
    case Kind::Quantize:
    case Kind::Dequantize:
      if (converts(kernel.kind, data, result)) return {};
      return fmt::format("its kernel does not turn {} into {}", name_of(data), name_of(result));
    case Kind::Gather:
    case Kind::GatherNd:
      if (second == DataType::Int32) return {};
      return fmt::format("its kernel does not take {} indices", name_of(second));
    default: return {};
  }
}

/// The inputs that a kernel reads when it is prepared.
Ints constant_inputs(Kind kind) {
  switch (kind) {
    case Kind::Fill:
    case Kind::Split: return {0};
    case Kind::BroadcastTo:
    case Kind::ExpandDims:
    case Kind::Pad:
    case Kind::PadV2:
    case Kind::ResizeBilinear:
    case Kind::ResizeNearestNeighbor:
    case Kind::Transpose: return {1};
    case Kind::SplitV: return {2};
    case Kind::StridedSlice: return {1, 2, 3};
    default: return {};
  }
}

int highest_rank(Kind kind) {
  switch (kind) {
    case Kind::StridedSlice: return 4;
    case Kind::BatchMatMul:
    case Kind::BroadcastTo:
    case Kind::Pad:
    case Kind::PadV2:
    case Kind::Slice:
    case Kind::Transpose: return 5;
    default: return 6;
  }
}

Objection operand_objection(const Graph& graph, const Operator& op, Kind kind) {
  if (op.input() == TensorId::None || op.output() == TensorId::None) return {};
  const Tensor& input = graph[op.input()];
  const Tensor& output = graph[op.output()];
  for (const int index : constant_inputs(kind)) {
    if (op.input(index) == TensorId::None || !graph[op.input(index)].is_constant()) {
      return fmt::format("its input {} is not a constant", index);
    }
  }
  if (!has_trait(kind, kMemoryOnly) && std::max(input.shape.rank(), output.shape.rank()) > highest_rank(kind)) {
    return fmt::format("its kernel takes at most {} axes", highest_rank(kind));
  }
  if (kind == Kind::Reshape && input.shape.elements() != output.shape.elements()) {
    return "its stored shapes differ in size, and the runtime cannot resize a tensor";
  }
  if (kind == Kind::Concatenation) {
    if (std::ssize(op.inputs) > kMostJoined) return fmt::format("its kernel joins at most {} tensors", kMostJoined);
    const auto rescales = [&](TensorId id) { return id != TensorId::None && !same_encoding(graph[id], output); };
    if (output.type == DataType::Int8 && std::any_of(op.inputs.begin(), op.inputs.end(), rescales)) {
      return "its inputs and its result are not quantised alike";
    }
  }
  return {};
}

/// Each kernel that a model needs, by name; null for one that the runtime lacks.
std::map<std::string, const Kernel*> kernels_by_name(const Model& model) {
  std::map<std::string_view, const Kernel*> kernels;
  for (const auto& graph : model.graphs) {
    for (const Operator* op : graph->operators()) {
      kernels.try_emplace(op->declared_kind() == Kind::Custom ? op->title() : op->type_name(), find_kernel(*op));
    }
  }
  return {kernels.begin(), kernels.end()};
}

}  // namespace

std::optional<std::string> micro_objection(const Graph& graph, const Operator& op) {
  const Kernel* kernel = find_kernel(op);
  if (kernel == nullptr) return "the runtime has no such kernel";
  if (kernel->kind == Kind::Custom) return {};
  if (Objection objection = type_objection(graph, op, *kernel)) return objection;
  for (std::size_t index = 0; index < std::min<std::size_t>(op.inputs.size(), 3); ++index) {
    if (op.inputs[index] != TensorId::None && graph[op.inputs[index]].sparsity) return "its weights are sparse";
  }
  return operand_objection(graph, op, kernel->kind);
}

bool hides_weights(const Model& model) {
  return formats::stores_by_offset(model, model.memory_plan.has_value());
}

bool micro_runs(const Model& model) {
  return model.format == Format::Tflite && std::all_of(model.graphs.begin(), model.graphs.end(), [](const auto& graph) {
           const std::vector<const Operator*> operators = graph->operators();
           return std::all_of(operators.begin(), operators.end(), [&](auto* op) { return micro_runs(*graph, *op); });
         });
}

bool micro_has_kernel(Kind kind, DataType type) {
  const Kernel* kernel = find_kernel(kind);
  return kernel != nullptr && (kernel->types & type_bit(type)) != 0;
}

std::vector<std::string> micro_kernels(const Model& model) {
  std::vector<std::string> names;
  for (const auto& entry : kernels_by_name(model)) names.push_back(entry.first);
  return names;
}

std::vector<std::string> resolver_lines(const Model& model) {
  const auto kernels = kernels_by_name(model);
  std::vector<std::string> lines{fmt::format("tflite::MicroMutableOpResolver<{}> resolver;", kernels.size())};
  for (const auto& [name, kernel] : kernels) {
    lines.push_back(kernel != nullptr ? fmt::format("resolver.Add{}();", kernel->method)
                                      : fmt::format("// {} needs a kernel of your own.", printable(name)));
  }
  return lines;
}

}  // namespace passlens::memory
