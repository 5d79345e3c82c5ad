#include "formats/tflite/versions.h"

#include <algorithm>
#include <initializer_list>

namespace passlens::formats::lite {
namespace {

using enum DataType;

/// The highest version whose feature is in use. The first feature came with version 2, the next with 3, and so on.
int highest(std::initializer_list<bool> features) {
  int version = 1;
  int next = 2;
  for (const bool is_used : features) {
    if (is_used) version = next;
    ++next;
  }
  return version;
}

/// What versions depend on. An absent operand has the type Unknown.
class Operands {
 public:
  Operands(const Graph& graph, const Operator& op) : graph_(graph), op_(op) {}

  const Tensor& input(std::size_t index = 0) const { return tensor(op_.input(index)); }
  const Tensor& output(std::size_t index = 0) const { return tensor(op_.output(index)); }
  bool is(DataType type, std::size_t index = 0) const { return input(index).type == type; }
  bool has(DataType type) const { return is(type) || output().type == type; }
  int rank() const { return input().shape.rank(); }
  int largest_rank() const { return std::max({rank(), input(1).shape.rank(), input(2).shape.rank()}); }
  bool broadcasts_past_rank_4() const { return input().shape.sizes() != input(1).shape.sizes() && largest_rank() > 4; }
  /// Float activations with 8-bit weights.
  bool is_hybrid(std::size_t weights = 1) const { return is(Float32) && is(Int8, weights); }
  bool is_per_channel(std::size_t index = 1) const { return input(index).quantization.is_per_channel(); }

  bool flag(std::string_view name, bool fallback = false) const { return op_.attributes.flag(name, fallback); }
  bool differs(std::string_view name, int usual) const { return op_.attributes.integer(name, usual) != usual; }
  bool differs(std::string_view name, std::string_view usual) const {
    return op_.attributes.symbol(name, usual) != usual;
  }
  bool is_asymmetric(std::size_t weights = 1) const { return is_hybrid(weights) && flag("asymmetric_quantize_inputs"); }
  bool states_bias_type() const { return output().type == Int16 && differs("quantized_bias_type", "FLOAT32"); }
  std::size_t count() const { return op_.inputs.size(); }

 private:
  const Tensor& tensor(TensorId id) const {
    static const Tensor kAbsent{.type = Unknown};
    return id == TensorId::None ? kAbsent : graph_[id];
  }

  const Graph& graph_;
  const Operator& op_;
};

constexpr bool kNever = false;

int layer_version(Kind kind, const Operands& x) {
  switch (kind) {
    case Kind::Conv2D: {
      const bool is_grouped =
          x.rank() == 4 && x.input(1).shape.rank() == 4 && x.input().shape[3] != x.input(1).shape[3];
      return highest({x.is_hybrid(), x.is(Int8), x.is(Int16), x.is_hybrid() && x.is_per_channel(), is_grouped,
                      x.is(Int4, 1), x.states_bias_type()});
    }
    case Kind::DepthwiseConv2D:
      return highest({x.differs("dilation_w_factor", 1) || x.differs("dilation_h_factor", 1), x.is(Int8), x.is_hybrid(),
                      x.is(Int16), x.is_hybrid() && x.is_per_channel(), x.is(Int4, 1)});
    case Kind::TransposeConv:
      return highest(
          {x.is(Int8, 1), !x.is(Unknown, 3), x.differs("fused_activation_function", "NONE"), x.states_bias_type()});
    case Kind::FullyConnected:
      return highest({x.differs("weights_format", "DEFAULT"), x.is_hybrid(), x.is(Int8), x.flag("keep_num_dims"),
                      x.count() == 2, x.is(Int16), x.input(1).sparsity != nullptr, x.is_asymmetric(),
                      x.is(Int8) && x.is(Int4, 1), x.states_bias_type(), x.is_hybrid() && x.is_per_channel(),
                      x.is(Int16) && x.is(Int4, 1), x.is(Int2, 1)});
    case Kind::BatchMatMul: return highest({x.is(Int8), x.is(Int16), x.is_asymmetric()});
    case Kind::EmbeddingLookup: return highest({kNever, kNever, x.is(Int4, 1) || x.is_per_channel(), x.is(Int2, 1)});
    case Kind::Svdf: return highest({x.is_hybrid(), x.is(Int8), x.is_asymmetric()});
    case Kind::Lstm:
      return highest(
          {x.differs("kernel_type", "FULL"), x.is_hybrid(2), x.is_asymmetric(2), x.is(Int16) && x.is(Int8, 2)});
    case Kind::UnidirectionalSequenceLstm:
      return highest(
          {x.is_hybrid(2), x.is_asymmetric(2), x.flag("diagonal_recurrent_tensors"), x.is(Int16) && x.is(Int8, 2)});
    case Kind::Rnn:
    case Kind::UnidirectionalSequenceRnn:
    case Kind::BidirectionalSequenceRnn:
    case Kind::BidirectionalSequenceLstm: return highest({x.is_hybrid(), x.is_asymmetric()});
    default: return 1;
  }
}

int arithmetic_version(Kind kind, const Operands& x) {
  const bool is_plain_int16 = x.is(Int16) && !x.input().is_quantized();
  const bool rescales_int16 = x.is(Int16) && !x.flag("pot_scale_int16", true);
  switch (kind) {
    case Kind::Add: return highest({x.is(Int8), rescales_int16, x.is(Int64), is_plain_int16, x.is(Float16)});
    case Kind::Sub: return highest({x.is(Int8), x.broadcasts_past_rank_4(), x.is(Int64), rescales_int16});
    case Kind::Mul: {
      const bool scales_up =
          x.output().is_quantized() &&
          x.input().quantization.scale() * x.input(1).quantization.scale() / x.output().quantization.scale() >= 1;
      return highest({x.is(Int8), scales_up, x.is(Int16), x.is(Int64), x.is(Complex64), is_plain_int16 || x.is(UInt32),
                      x.is(Float16)});
    }
    case Kind::Div: return highest({x.broadcasts_past_rank_4()});
    case Kind::Maximum:
    case Kind::Minimum: return highest({x.is(Int8), x.broadcasts_past_rank_4(), x.is(Int16)});
    case Kind::FloorDiv: return highest({x.is(Float32), x.is(Int8) || x.is(Int16)});
    case Kind::Abs: return highest({x.is(Int8) || x.is(UInt8), x.is(Int16), is_plain_int16, x.is(Int32)});
    case Kind::Sign: return highest({x.is(Int32)});
    case Kind::Relu: return highest({x.is(Int8) || x.is(UInt8), x.is(Int16)});
    case Kind::Gelu: return highest({x.is(Int8) || x.is(UInt8)});
    case Kind::LeakyRelu: return highest({x.is(Int16)});
    case Kind::Equal: return highest({x.is(Int8), x.is(String), kNever, x.is(Int16)});
    case Kind::NotEqual: return highest({x.is(Int8), x.is(String), x.is(Int16)});
    case Kind::Select: return highest({x.is(Int8, 1), x.largest_rank() == 5, x.is(UInt32, 1)});
    case Kind::SelectV2: return highest({x.is(UInt32, 1)});
    case Kind::ArgMax:
    case Kind::ArgMin: return highest({x.is(Int8), x.is(Bool)});
    case Kind::TopKV2: return highest({x.is(Int8), x.is(Int16) || x.is(Int16, 1) || x.output(1).type == Int16});
    case Kind::Where: return highest({!x.is(Bool)});
    case Kind::Range: return highest({x.is(Int64)});
    default: return 1;
  }
}

int conversion_version(Kind kind, const Operands& x) {
  switch (kind) {
    case Kind::Quantize:
      return highest({x.output().type == Int16, x.output().quantization.is_per_channel(), x.has(Int4), x.has(UInt4)});
    case Kind::Dequantize:
      return highest({x.is(Int8), x.is(Int16) || x.is(Float16), kNever, x.is(Int8) && x.is_per_channel(0), x.is(Int4),
                      x.is(Int2), x.is(UInt4)});
    case Kind::Cast:
      return highest({x.has(UInt32), x.has(Int8), x.has(UInt16), x.has(Float64) || x.has(Float16), x.is(Int4),
                      x.has(BFloat16), x.has(Int2) || x.has(UInt4)});
    case Kind::FakeQuant: return highest({x.flag("narrow_range")});
    default: return 1;
  }
}

int movement_version(Kind kind, const Operands& x) {
  switch (kind) {
    case Kind::Transpose:
      return highest({x.is(Int8), x.is(Bool), x.rank() > 4, x.is(Int16), x.rank() > 5, x.is(Int4),
                      x.rank() > 6 || x.is(BFloat16)});
    case Kind::Slice: return highest({x.is(Int8), x.is(String), x.is(Int16), x.rank() > 4, x.is(UInt32), x.is(Int4)});
    case Kind::StridedSlice:
      return highest({x.is(Int8), x.is(Bool), x.rank() > 4, x.is(String),
                      x.differs("ellipsis_mask", 0) || x.differs("new_axis_mask", 0), x.is(UInt32), x.flag("offset")});
    case Kind::Pad:
    case Kind::PadV2: return highest({x.is(Int8), x.is(Int16), x.rank() > 4, x.is(Bool)});
    case Kind::Concatenation: return highest({x.is(Int8), x.is(Int16), x.is(UInt32), x.is(Int4)});
    case Kind::Pack: return highest({x.is(Int8), x.is(Int16), x.is(UInt32)});
    case Kind::Unpack:
      return highest({x.is(Int8) || x.is(UInt8), x.is(Bool), x.is(Int16), x.is(Float16) || x.is(BFloat16)});
    case Kind::Split: return highest({x.is(Int8, 1), x.is(Int32, 1), x.is(Int16, 1)});
    case Kind::Gather:
      return highest({x.is(Int8), x.is(Bool), x.is(Int16), x.differs("batch_dims", 0), x.is(Int16, 1), x.is(Int4)});
    case Kind::GatherNd: return highest({x.is(String), x.is(Int16), x.is(Int16, 1), x.is(Bool)});
    case Kind::ReverseV2: return highest({x.is(Bool), x.is(Int8)});
    case Kind::Tile: return highest({x.is(String), x.is(Int8)});
    case Kind::Squeeze: return highest({x.is(String)});
    case Kind::BroadcastTo: return highest({true, x.is(Int8) || x.is(Int16)});
    case Kind::Fill:
      return highest({x.is(Bool, 1) || x.is(String, 1), x.is(Int8, 1) || x.is(Int16, 1), x.is(Float16, 1)});
    case Kind::SparseToDense: return highest({x.is(Int64, 2), x.is(Int8, 2) || x.is(UInt8, 2)});
    case Kind::DynamicUpdateSlice:
      return highest({x.is(Int64, 2), x.is(Float16), x.is(Int16), x.is(Int4), x.is(BFloat16)});
    case Kind::SpaceToBatchNd:
    case Kind::BatchToSpaceNd: return highest({x.is(Int8), x.rank() != 4, x.is(Int16)});
    case Kind::ResizeBilinear: return highest({x.is(Int8), x.flag("half_pixel_centers"), x.is(Int16)});
    case Kind::ResizeNearestNeighbor:
      return highest({x.is(Int8), x.flag("half_pixel_centers") || x.flag("align_corners"), x.is(Int16)});
    default: return 1;
  }
}

/// Operators whose later versions only added the quantised types.
int quantized_version(Kind kind, const Operands& x) {
  const auto is_among = [&](std::initializer_list<Kind> kinds) { return std::ranges::count(kinds, kind) > 0; };
  if (is_among({Kind::AveragePool2D, Kind::MaxPool2D, Kind::Tanh, Kind::Logistic, Kind::Softmax, Kind::Mean,
                Kind::MirrorPad, Kind::ReduceMax, Kind::ReduceMin, Kind::Relu6, Kind::Rsqrt, Kind::Less,
                Kind::GreaterEqual})) {
    return highest({x.is(Int8), x.is(Int16)});
  }
  if (is_among({Kind::Exp, Kind::Log, Kind::Sqrt, Kind::ReduceProd, Kind::FloorMod}))
    return highest({x.is(Int8) || x.is(Int16)});
  if (is_among({Kind::SpaceToDepth, Kind::DepthToSpace, Kind::SplitV, Kind::Sum, Kind::LogSoftmax, Kind::Greater,
                Kind::LessEqual, Kind::SquaredDifference, Kind::L2Normalization})) {
    return highest({x.is(Int8)});
  }
  return 1;
}

}  // namespace

int needed_version(const Graph& graph, const Operator& op) {
  const Kind kind = op.declared_kind();
  const Operands operands(graph, op);
  return std::max({layer_version(kind, operands), arithmetic_version(kind, operands),
                   conversion_version(kind, operands), movement_version(kind, operands),
                   quantized_version(kind, operands)});
}

}  // namespace passlens::formats::lite
