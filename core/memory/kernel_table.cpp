#include "memory/kernel_table.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace passlens::memory {
namespace {

constexpr TypeSet kFloat = type_bit(DataType::Float32);
constexpr TypeSet kInt8 = type_bit(DataType::Int8);
constexpr TypeSet kUInt8 = type_bit(DataType::UInt8);
constexpr TypeSet kInt16 = type_bit(DataType::Int16);
constexpr TypeSet kInt32 = type_bit(DataType::Int32);
constexpr TypeSet kInt64 = type_bit(DataType::Int64);
constexpr TypeSet kBool = type_bit(DataType::Bool);
constexpr TypeSet kBasic = kFloat | kInt8;
constexpr TypeSet kSigned = kBasic | kInt16;
constexpr TypeSet kNumbers = kSigned | kInt32;
constexpr TypeSet kComparable = kBasic | kInt32 | kInt64;
constexpr TypeSet kAny = ~TypeSet{0};

// tests/conformance/test_micro_kernels.py holds these rows against the runtime.
const std::vector<Kernel> kBuiltins = {
    {Kind::Abs, "Abs", kSigned, {}, {28}},
    {Kind::Add, "Add", kNumbers, {8}, {60}},
    {Kind::AddN, "AddN", kBasic},
    {Kind::ArgMax, "ArgMax", kBasic, {4}},
    {Kind::ArgMin, "ArgMin", kBasic, {4}},
    {Kind::AssignVariable, "AssignVariable", kAny, {}, {4}},
    {Kind::AveragePool2D, "AveragePool2D", kSigned, {40}, {32}},
    {Kind::BatchMatMul, "BatchMatMul", kSigned, {3}, {32, 3}},
    {Kind::BatchToSpaceNd, "BatchToSpaceNd", kBasic},
    {Kind::BroadcastArgs, "BroadcastArgs", kInt32 | kInt64},
    {Kind::BroadcastTo, "BroadcastTo", kAny},
    {Kind::CallOnce, "CallOnce", kAny, {4}, {8}},
    {Kind::Cast, "Cast", kNumbers | kBool | type_bit(DataType::UInt32), {8}},
    {Kind::Ceil, "Ceil", kFloat},
    {Kind::Concatenation, "Concatenation", kNumbers | kInt64 | kBool, {8}, {80, 3}},
    {Kind::Conv2D, "Conv2D", kSigned, {28}, {80, 2}},
    {Kind::Cos, "Cos", kFloat},
    {Kind::Cumsum, "CumSum", kBasic, {2}},
    {Kind::DepthToSpace, "DepthToSpace", kBasic, {4}},
    {Kind::DepthwiseConv2D, "DepthwiseConv2D", kSigned, {28}, {80, 2}},
    {Kind::Dequantize, "Dequantize", kInt8 | kUInt8 | kInt16, {}, {32}},
    {Kind::Div, "Div", kBasic | kInt32, {4}, {28}},
    {Kind::DynamicUpdateSlice, "DynamicUpdateSlice", kNumbers},
    {Kind::Elu, "Elu", kBasic, {}, {256}},
    {Kind::EmbeddingLookup, "EmbeddingLookup", kBasic, {}, {}, 1},
    {Kind::Equal, "Equal", kComparable | kBool, {}, {32}},
    {Kind::Exp, "Exp", kFloat},
    {Kind::ExpandDims, "ExpandDims", kSigned},
    {Kind::Fill, "Fill", kBasic | kInt32, {}, {}, 1},
    {Kind::Floor, "Floor", kFloat},
    {Kind::FloorDiv, "FloorDiv", kFloat},
    {Kind::FloorMod, "FloorMod", kFloat},
    {Kind::FullyConnected, "FullyConnected", kSigned, {32, 2}, {72, 2}},
    {Kind::Gather, "Gather", kBasic, {8}},
    {Kind::GatherNd, "GatherNd", kBasic},
    {Kind::Greater, "Greater", kComparable | kInt16, {}, {32}},
    {Kind::GreaterEqual, "GreaterEqual", kComparable, {}, {32}},
    {Kind::HardSwish, "HardSwish", kBasic, {}, {20}},
    {Kind::If, "If", kAny, {8}, {8}},
    {Kind::L2Normalization, "L2Normalization", kBasic, {4}, {4}},
    {Kind::L2Pool2D, "L2Pool2D", kFloat, {40}},
    {Kind::LeakyRelu, "LeakyRelu", kSigned, {4}, {24}},
    {Kind::Less, "Less", kComparable, {}, {32}},
    {Kind::LessEqual, "LessEqual", kComparable, {}, {32}},
    {Kind::Log, "Log", kFloat},
    {Kind::LogSoftmax, "LogSoftmax", kBasic},
    {Kind::LogicalAnd, "LogicalAnd", kBool},
    {Kind::LogicalNot, "LogicalNot", kBool},
    {Kind::LogicalOr, "LogicalOr", kBool},
    {Kind::Logistic, "Logistic", kSigned, {}, {16}},
    {Kind::MaxPool2D, "MaxPool2D", kSigned, {40}, {32}},
    {Kind::Maximum, "Maximum", kNumbers | kInt64},
    {Kind::Mean, "Mean", kSigned, {1}, {44}},
    {Kind::Minimum, "Minimum", kNumbers | kInt64},
    {Kind::MirrorPad, "MirrorPad", kBasic, {4}, {20}},
    {Kind::Mul, "Mul", kNumbers, {4}, {36}},
    {Kind::Neg, "Neg", kFloat},
    {Kind::NotEqual, "NotEqual", kComparable | kBool, {}, {32}},
    {Kind::Pack, "Pack", kNumbers | kInt64, {8}},
    {Kind::Pad, "Pad", kNumbers, {}, {56}},
    {Kind::PadV2, "PadV2", kNumbers, {}, {56}},
    {Kind::Prelu, "Prelu", kBasic, {}, {28}},
    {Kind::Quantize, "Quantize", kNumbers | kUInt8, {}, {32}},
    {Kind::ReadVariable, "ReadVariable", kAny},
    {Kind::ReduceAll, "ReduceAll", kBool, {1}, {44}},
    {Kind::ReduceMax, "ReduceMax", kBasic, {1}, {44}},
    {Kind::ReduceMin, "ReduceMin", kBasic, {1}, {44}},
    {Kind::Relu, "Relu", kSigned, {}, {28}},
    {Kind::Relu6, "Relu6", kSigned, {}, {8}},
    {Kind::Reshape, "Reshape", kAny, {36}},
    {Kind::ResizeBilinear, "ResizeBilinear", kBasic, {2}},
    {Kind::ResizeNearestNeighbor, "ResizeNearestNeighbor", kSigned, {2}},
    {Kind::ReverseV2, "ReverseV2", kAny},
    {Kind::Round, "Round", kFloat},
    {Kind::Rsqrt, "Rsqrt", kSigned, {}, {28}},
    {Kind::SelectV2, "SelectV2", kSigned, {}, {1}, 1},
    {Kind::Shape, "Shape", kAny, {4}},
    {Kind::Sin, "Sin", kFloat},
    {Kind::Slice, "Slice", kNumbers | kBool},
    {Kind::Softmax, "Softmax", kSigned, {4}, {80, 5}},
    {Kind::SpaceToBatchNd, "SpaceToBatchNd", kBasic, {}, {4}},
    {Kind::SpaceToDepth, "SpaceToDepth", kBasic, {4}},
    {Kind::Split, "Split", kNumbers, {4}, {}, 1},
    {Kind::SplitV, "SplitV", kNumbers, {4}},
    {Kind::Sqrt, "Sqrt", kFloat},
    {Kind::Square, "Square", kFloat},
    {Kind::SquaredDifference, "SquaredDifference", kNumbers, {}, {112}},
    {Kind::Squeeze, "Squeeze", kAny, {36}},
    {Kind::StridedSlice, "StridedSlice", kNumbers | kBool, {24}, {84}},
    {Kind::Sub, "Sub", kNumbers, {8}, {52}},
    {Kind::Sum, "Sum", kSigned, {1}, {44}},
    {Kind::Svdf, "Svdf", kBasic, {12}, {36}},
    {Kind::Tanh, "Tanh", kSigned, {}, {16}},
    {Kind::Transpose, "Transpose", kSigned},
    {Kind::TransposeConv, "TransposeConv", kSigned, {20}, {88, 2}, 2},
    {Kind::UnidirectionalSequenceLstm, "UnidirectionalSequenceLSTM", kSigned, {16}, {688}},
    {Kind::Unpack, "Unpack", kNumbers, {8}},
    {Kind::VarHandle, "VarHandle", kAny, {16, 2}, {4}},
    {Kind::While, "While", kAny, {8}, {8}},
    {Kind::ZerosLike, "ZerosLike", kBasic | kInt32 | kInt64},
};

const std::unordered_map<std::string_view, Kernel> kCustom = {
    {"BasicClassifier", {Kind::Custom, "BasicClassifier", kAny}},
    {"CIRCULAR_BUFFER", {Kind::Custom, "CircularBuffer", kAny, {}, {8}}},
    {"SignalDelay", {Kind::Custom, "Delay", kAny, {}, {32, 2}}},
    {"SignalEnergy", {Kind::Custom, "Energy", kAny, {}, {8}}},
    {"SignalFftAutoScale", {Kind::Custom, "FftAutoScale", kAny}},
    {"SignalFilterBank", {Kind::Custom, "FilterBank", kAny, {}, {64, 6}}},
    {"SignalFilterBankLog", {Kind::Custom, "FilterBankLog", kAny, {}, {8}}},
    {"SignalFilterBankSpectralSubtraction", {Kind::Custom, "FilterBankSpectralSubtraction", kAny, {}, {56, 2}}},
    {"SignalFilterBankSquareRoot", {Kind::Custom, "FilterBankSquareRoot", kAny}},
    {"SignalFramer", {Kind::Custom, "Framer", kAny, {}, {40, 2}}},
    {"SignalIrfft", {Kind::Custom, "Irfft", kAny, {}, {32, 1}}},
    {"SignalOverlapAdd", {Kind::Custom, "OverlapAdd", kAny, {}, {32, 1}}},
    {"SignalPCAN", {Kind::Custom, "PCAN", kAny, {}, {4}}},
    {"SignalRfft", {Kind::Custom, "Rfft", kAny, {}, {48, 2}}},
    {"SignalStacker", {Kind::Custom, "Stacker", kAny, {}, {56, 3}}},
    {"SignalWindow", {Kind::Custom, "Window", kAny, {}, {8}}},
    {"TFLM_DECODE", {Kind::Custom, "Decode", kAny}},
    {"TFLite_Detection_PostProcess", {Kind::Custom, "DetectionPostprocess", kAny, {}, {112}}},
    {"ethos-u", {Kind::Custom, "EthosU", kAny, {}, {12}}},
};

/// Both the reference and the CMSIS-NN code of these read element i before they write element i, and go forwards.
bool works_element_by_element(Kind kind) {
  switch (kind) {
    case Kind::Abs:
    case Kind::Add:
    case Kind::Ceil:
    case Kind::Cos:
    case Kind::Div:
    case Kind::Elu:
    case Kind::Exp:
    case Kind::Floor:
    case Kind::HardSwish:
    case Kind::LeakyRelu:
    case Kind::Log:
    case Kind::Logistic:
    case Kind::Maximum:
    case Kind::Minimum:
    case Kind::Mul:
    case Kind::Neg:
    case Kind::Prelu:
    case Kind::Quantize:
    case Kind::Relu:
    case Kind::Relu6:
    case Kind::Round:
    case Kind::Rsqrt:
    case Kind::Sin:
    case Kind::Sqrt:
    case Kind::Square:
    case Kind::SquaredDifference:
    case Kind::Sub:
    case Kind::Tanh: return true;
    default: return false;
  }
}

}  // namespace

const Kernel* find_kernel(Kind kind) {
  static const std::vector<const Kernel*> by_code = [] {
    std::vector<const Kernel*> table;
    for (const Kernel& kernel : kBuiltins) {
      const auto code = static_cast<std::size_t>(kernel.kind);
      table.resize(std::max(table.size(), code + 1));
      table[code] = &kernel;
    }
    return table;
  }();
  return static_cast<std::size_t>(kind) < by_code.size() ? by_code[static_cast<std::size_t>(kind)] : nullptr;
}

const Kernel* find_kernel(const Operator& op) {
  if (op.declared_kind() != Kind::Custom) return find_kernel(op.declared_kind());
  const auto found = kCustom.find(op.custom_name);
  return found == kCustom.end() ? nullptr : &found->second;
}

bool may_overwrite(const Graph& graph, const Operator& op, TensorId input) {
  if (!works_element_by_element(op.kind) || input == TensorId::None || op.output() == TensorId::None) return false;
  const Tensor& from = graph[input];
  const Tensor& to = graph[op.output()];
  // Compilers assume that only character types alias others, so the type may change only to a byte.
  return from.shape.elements() == to.shape.elements() &&
         (from.type == to.type || (bits_of(to.type) == 8 && bits_of(from.type) >= 8));
}

}  // namespace passlens::memory
