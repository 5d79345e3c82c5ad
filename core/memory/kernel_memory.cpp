#include "memory/kernel_memory.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>

#include "base/limits.h"
#include "formats/decode.h"

namespace passlens::memory {
namespace {

constexpr std::int64_t kInt = 4;

/// Operands that are safe to ask about even if the operator is malformed.
class Operands {
 public:
  Operands(const Graph& graph, const Operator& op) : graph_(graph), op_(op) {}

  const Tensor& input(std::size_t index = 0) const { return tensor(op_.input(index)); }
  const Tensor& output() const { return tensor(op_.output()); }

 private:
  const Tensor& tensor(TensorId id) const {
    static const Tensor absent;
    return id == TensorId::None ? absent : graph_[id];
  }

  const Graph& graph_;
  const Operator& op_;
};

/// A count among the options of a custom operator; 0 if it is absent, damaged or absurd.
std::int64_t custom_count(const Operator& op, std::string_view name) {
  constexpr std::int64_t kLargest = 1 << 20;
  std::int64_t count = 0;
  for (const auto& [key, text] : flexbuffer_members(op.custom_options.bytes())) {
    if (key == name) std::from_chars(text.data(), text.data() + text.size(), count);
  }
  return count >= 0 && count <= kLargest ? count : 0;
}

std::int64_t size_along(const Tensor& tensor, int axis) {
  return axis < tensor.shape.rank() ? tensor.shape[axis] : 1;
}

/// A TfLiteIntArray that holds a shape.
std::int64_t shape_bytes(const Tensor& tensor) {
  return kInt * (1 + tensor.shape.rank());
}

Sizes multipliers_and_shifts(std::int64_t channels) {
  return {kInt * channels, kInt * channels};
}

/// The kernel keeps a transposed copy of each operand that is not already in the order that it wants.
Sizes batch_matmul_requests(const Operands& operands, const Operator& op, int pointer_bytes) {
  Sizes sizes;
  if (operands.input().type != DataType::Float32) sizes.push_back(7 * kInt);
  const auto add_copy = [&](const Tensor& tensor) {
    sizes.insert(sizes.end(), {std::int64_t{3} * pointer_bytes, shape_bytes(tensor), tensor.bytes()});
  };
  if (op.attributes.flag("adj_x")) add_copy(operands.input(0));
  if (!op.attributes.flag("adj_y")) add_copy(operands.input(1));
  sizes.push_back(shape_bytes(operands.output()));
  return sizes;
}

/// Kernels of the signal library that keep tables or history.
Sizes signal_requests(const Operands& operands, const Operator& op) {
  constexpr std::int64_t kFftHeader = 288;
  const std::string& name = op.custom_name;
  if (name == "SignalRfft" || name == "SignalIrfft") {
    const std::int64_t width = bits_of(operands.input().type) / 8;
    return {kFftHeader + custom_count(op, "fft_length") * width * 5 / 2};
  }
  if (name == "SignalFilterBank") return {8 * (custom_count(op, "num_channels") + 1)};
  if (name == "SignalFilterBankSpectralSubtraction") return {kInt * custom_count(op, "num_channels")};
  if (name == "SignalFramer") return {2 * (custom_count(op, "frame_size") + size_along(operands.input(), 0))};
  if (name == "SignalDelay") return {2 * custom_count(op, "delay_length") + operands.input().bytes()};
  if (name == "SignalStacker") return {2 * operands.output().bytes()};
  if (name == "SignalOverlapAdd") return {operands.input().bytes()};
  return {};
}

Sizes detection_scratch(const Operands& operands, const Operator& op) {
  const std::int64_t boxes = size_along(operands.input(), 1);
  const std::int64_t detections = custom_count(op, "max_detections");
  const auto for_each_box = [&](std::int64_t words) { return std::min(kInt * words * boxes, limits::kTensorElements); };
  return {boxes,
          for_each_box(4),
          kInt * operands.input(1).shape.elements(),
          for_each_box(1),
          for_each_box(1),
          for_each_box(detections),
          for_each_box(detections),
          for_each_box(1),
          for_each_box(detections),
          for_each_box(std::max(custom_count(op, "num_classes"), detections)),
          for_each_box(std::min(boxes, detections))};
}

Sizes custom_scratch(const Operands& operands, const Operator& op) {
  if (op.custom_name == "TFLite_Detection_PostProcess") return detection_scratch(operands, op);
  if (op.custom_name == "SignalRfft") return {custom_count(op, "fft_length") * bits_of(operands.input().type) / 8};
  return {};
}

}  // namespace

Sizes scratch_requests(const Graph& graph, const Operator& op) {
  constexpr std::size_t kCellState = 19;
  const Operands operands(graph, op);
  const Tensor& input = operands.input();
  const Tensor& output = operands.output();
  const std::int64_t indices = kInt * input.shape.rank();
  switch (op.declared_kind()) {
    case Kind::Conv2D:
    case Kind::DepthwiseConv2D:
    case Kind::FullyConnected:
      return operands.input(1).type == DataType::Int4 ? Sizes{operands.input(1).shape.elements()} : Sizes{};
    case Kind::TransposeConv:
      if (output.type == DataType::Float32) return {};
      return {output.shape.elements() * (output.type == DataType::Int16 ? 2 * kInt : kInt)};
    case Kind::Mean:
    case Kind::Sum:
      if (is_integer(input.type)) return {kInt * output.shape.elements(), indices, operands.input(1).bytes()};
      [[fallthrough]];
    case Kind::ReduceAll:
    case Kind::ReduceMax:
    case Kind::ReduceMin: return {indices, operands.input(1).bytes()};
    case Kind::MirrorPad: return {indices, indices};
    case Kind::AddN: return {8 * static_cast<std::int64_t>(op.inputs.size())};
    case Kind::Svdf: {
      const std::int64_t batches = std::min<std::int64_t>(size_along(input, 0), 1 << 20);
      const std::int64_t filtered = kInt * batches * size_along(operands.input(1), 0);
      return input.type == DataType::Int8 ? Sizes{filtered, kInt * output.shape.elements()} : Sizes{filtered};
    }
    case Kind::UnidirectionalSequenceLstm: return Sizes(4, operands.input(kCellState).bytes());
    case Kind::Custom: return custom_scratch(operands, op);
    default: return {};
  }
}

Sizes persistent_requests(const Graph& graph, const Operator& op, int pointer_bytes) {
  constexpr std::int64_t kSoftmaxTable = 1026;
  const Operands operands(graph, op);
  const Tensor& weights = operands.input(1);
  const bool is_int8 = operands.input().type == DataType::Int8;
  switch (op.declared_kind()) {
    case Kind::Conv2D:
    case Kind::TransposeConv: return multipliers_and_shifts(size_along(weights, 0));
    case Kind::DepthwiseConv2D: return multipliers_and_shifts(size_along(weights, 3));
    case Kind::FullyConnected:
      return weights.quantization.is_per_channel() ? multipliers_and_shifts(size_along(weights, 0)) : Sizes{};
    case Kind::BatchMatMul: return batch_matmul_requests(operands, op, pointer_bytes);
    case Kind::Softmax: return operands.input().type == DataType::Int16 ? Sizes{kSoftmaxTable, kSoftmaxTable} : Sizes{};
    case Kind::AddN:
    case Kind::LogSoftmax: return is_int8 ? Sizes{10 * kInt} : Sizes{};
    case Kind::Cumsum: return is_int8 ? Sizes{9 * kInt} : Sizes{};
    case Kind::EmbeddingLookup: return {shape_bytes(operands.output()), 4 * kInt};
    case Kind::DepthToSpace:
    case Kind::Gather:
    case Kind::GatherNd:
    case Kind::L2Pool2D:
    case Kind::SpaceToDepth: return {shape_bytes(operands.output())};
    case Kind::Custom: return signal_requests(operands, op);
    default: return {};
  }
}

}  // namespace passlens::memory
