#include <algorithm>
#include <charconv>
#include <string_view>

#include "formats/tflite/versions.h"

namespace passlens::formats::lite {
namespace {

struct Releases {
  Kind kind;
  /// The first release with version 1 of the operator, with version 2, and so on.
  std::string_view by_version;
};

constexpr std::array kReleases = std::to_array<Releases>({
    {Kind::Abs, "1.13 2.4 2.5 2.6 2.12"},
    {Kind::Add, "1.5 1.14 2.4 2.6 2.13 2.23"},
    {Kind::AddN, "1.14"},
    {Kind::ArgMax, "1.9 1.14 2.9"},
    {Kind::ArgMin, "1.9 1.14 2.9"},
    {Kind::AssignVariable, "2.6"},
    {Kind::Atan2, "2.10"},
    {Kind::AveragePool2D, "1.5 1.14 2.3"},
    {Kind::BatchMatMul, "2.3 2.3 2.4 2.5"},
    {Kind::BatchToSpaceNd, "1.6 1.14 2.3 2.12"},
    {Kind::BidirectionalSequenceLstm, "1.14 1.14 1.14"},
    {Kind::BidirectionalSequenceRnn, "1.14 1.14 2.3"},
    {Kind::Bitcast, "2.13"},
    {Kind::BitwiseXor, "2.13"},
    {Kind::BroadcastArgs, "2.6"},
    {Kind::BroadcastTo, "2.5 2.5 2.5"},
    {Kind::Bucketize, "2.8"},
    {Kind::CallOnce, "2.5"},
    {Kind::Cast, "1.5 2.7 2.8 2.9 2.12 2.15 2.17 2.21"},
    {Kind::Ceil, "1.14"},
    {Kind::ComplexAbs, "2.5"},
    {Kind::Concatenation, "1.5 1.14 2.3 2.14 2.21"},
    {Kind::Conv2D, "1.5 1.14 1.14 2.3 2.4 2.9 2.11 2.15"},
    {Kind::Conv3D, "2.5"},
    {Kind::Conv3DTranspose, "2.6"},
    {Kind::Cos, "1.14"},
    {Kind::Cumsum, "2.4"},
    {Kind::Densify, "2.2"},
    {Kind::DepthToSpace, "2.1 2.5"},
    {Kind::DepthwiseConv2D, "1.5 1.12 1.14 2.2 2.3 2.3 2.11"},
    {Kind::Dequantize, "1.13.1 1.14 1.15 2.2 2.7 2.18 2.21 2.22"},
    {Kind::Dilate, "2.15"},
    {Kind::Div, "1.6 2.3"},
    {Kind::DynamicUpdateSlice, "2.9 2.17 2.19 2.20 2.21 2.22"},
    {Kind::Elu, "1.14"},
    {Kind::EmbeddingLookup, "1.13 1.14 1.14 2.18 2.21"},
    {Kind::EmbeddingLookupSparse, "1.5"},
    {Kind::Equal, "1.14 1.14 2.3 2.13 2.21"},
    {Kind::Exp, "1.7 2.12"},
    {Kind::ExpandDims, "1.10"},
    {Kind::FakeQuant, "1.5 1.10"},
    {Kind::Fill, "1.13 2.3 2.5 2.12"},
    {Kind::Floor, "1.9"},
    {Kind::FloorDiv, "1.14 1.14 2.13"},
    {Kind::FloorMod, "1.13 2.13"},
    {Kind::FullyConnected, "1.5 1.10 1.14 1.14 2.0 2.1 2.3 2.3 2.3 2.11 2.15 2.17 2.18 2.21"},
    {Kind::Gather, "1.6 1.14 1.15 2.4 2.5 2.13 2.15"},
    {Kind::GatherNd, "1.14 2.3 2.5 2.13 2.16"},
    {Kind::Gelu, "2.9 2.9"},
    {Kind::Greater, "1.14 1.14"},
    {Kind::GreaterEqual, "1.14 1.14 2.13"},
    {Kind::HardSwish, "1.15"},
    {Kind::Hashtable, "2.5"},
    {Kind::HashtableFind, "2.5"},
    {Kind::HashtableImport, "2.5"},
    {Kind::HashtableLookup, "1.5"},
    {Kind::HashtableSize, "2.5"},
    {Kind::If, "1.15"},
    {Kind::Imag, "2.5"},
    {Kind::L2Normalization, "1.5 1.14"},
    {Kind::L2Pool2D, "1.5"},
    {Kind::LeakyRelu, "1.13.1 2.3"},
    {Kind::Less, "1.14 1.14 2.13"},
    {Kind::LessEqual, "1.14 1.14"},
    {Kind::LocalResponseNormalization, "1.5"},
    {Kind::Log, "1.14 2.15"},
    {Kind::LogSoftmax, "1.14 1.14"},
    {Kind::LogicalAnd, "1.11"},
    {Kind::LogicalNot, "1.11"},
    {Kind::LogicalOr, "1.11"},
    {Kind::Logistic, "1.14 1.14 2.3"},
    {Kind::LshProjection, "1.5"},
    {Kind::Lstm, "1.7 1.10 1.14 2.3"},
    {Kind::MatrixDiag, "1.14"},
    {Kind::MatrixSetDiag, "1.14"},
    {Kind::MaxPool2D, "1.5 1.14 2.3"},
    {Kind::Maximum, "1.14 1.14 2.3 2.3"},
    {Kind::Mean, "1.6 1.14 2.4"},
    {Kind::Minimum, "1.14 1.14 2.3 2.3"},
    {Kind::MirrorPad, "1.13.1 2.3 2.12"},
    {Kind::Mul, "1.5 1.14 1.15 2.3 2.6 2.11 2.13 2.23"},
    {Kind::Multinomial, "2.8"},
    {Kind::Neg, "1.9"},
    {Kind::NonMaxSuppressionV4, "2.1"},
    {Kind::NonMaxSuppressionV5, "2.1"},
    {Kind::NotEqual, "1.14 1.14 2.3 2.21"},
    {Kind::OneHot, "1.11"},
    {Kind::Pack, "1.11 1.14 2.3 2.13"},
    {Kind::Pad, "1.5 1.14 2.4 2.6 2.20"},
    {Kind::PadV2, "1.9 1.14 2.4 2.6 2.20"},
    {Kind::Pow, "1.10"},
    {Kind::Prelu, "1.8"},
    {Kind::Quantize, "1.14 1.15 2.7 2.21 2.21 2.21"},
    {Kind::RandomStandardNormal, "2.8"},
    {Kind::RandomUniform, "2.8"},
    {Kind::Range, "1.13 2.14"},
    {Kind::Rank, "1.14"},
    {Kind::ReadVariable, "2.6"},
    {Kind::Real, "2.5"},
    {Kind::ReduceAll, "2.6"},
    {Kind::ReduceAny, "1.11"},
    {Kind::ReduceMax, "1.11 1.14 2.5"},
    {Kind::ReduceMin, "1.11 1.14 2.5"},
    {Kind::ReduceProd, "1.11 2.6"},
    {Kind::ReduceWindow, "2.15"},
    {Kind::Relu, "1.5 2.1 2.5"},
    {Kind::Relu0To1, "2.10"},
    {Kind::Relu6, "1.5 1.14 2.5"},
    {Kind::ReluN1To1, "1.5"},
    {Kind::Reshape, "1.5"},
    {Kind::ResizeBilinear, "1.7 1.14 2.2 2.5"},
    {Kind::ResizeNearestNeighbor, "1.13.1 1.14 2.3 2.4"},
    {Kind::ReverseSequence, "1.14"},
    {Kind::ReverseV2, "1.14 2.2 2.5"},
    {Kind::Rfft2D, "2.5"},
    {Kind::RightShift, "2.13"},
    {Kind::Rnn, "1.5 1.14 2.3"},
    {Kind::Round, "1.14"},
    {Kind::Rsqrt, "1.10 2.5 2.15"},
    {Kind::ScatterNd, "2.1"},
    {Kind::SegmentSum, "2.2"},
    {Kind::Select, "1.14 1.14 2.12 2.12"},
    {Kind::SelectV2, "2.2 2.12"},
    {Kind::Shape, "1.10"},
    {Kind::Sign, "2.11 2.12"},
    {Kind::Sin, "1.9"},
    {Kind::SkipGram, "1.5"},
    {Kind::Slice, "1.14 1.14 1.14 2.4 2.5 2.14 2.21"},
    {Kind::Softmax, "1.5 1.14 2.3"},
    {Kind::SpaceToBatchNd, "1.6 1.14 2.3 2.12"},
    {Kind::SpaceToDepth, "1.5 1.14"},
    {Kind::SparseToDense, "1.9 1.14 1.15"},
    {Kind::Split, "1.5 1.14 1.14 2.3"},
    {Kind::SplitV, "1.13.1 2.3"},
    {Kind::Sqrt, "1.10 2.21"},
    {Kind::Square, "1.12"},
    {Kind::SquaredDifference, "1.13.1 2.5"},
    {Kind::Squeeze, "1.6 2.5"},
    {Kind::StableHloAdd, "2.16"},
    {Kind::StableHloAnd, "2.17"},
    {Kind::StableHloCase, "2.17"},
    {Kind::StableHloCbrt, "2.17"},
    {Kind::StableHloComposite, "2.17"},
    {Kind::StableHloGather, "2.16"},
    {Kind::StableHloMaximum, "2.16"},
    {Kind::StableHloMinimum, "2.16"},
    {Kind::StableHloMultiply, "2.16"},
    {Kind::StableHloPad, "2.16"},
    {Kind::StableHloReduceWindow, "2.16"},
    {Kind::StableHloRngBitGenerator, "2.15"},
    {Kind::StableHloScatter, "2.15"},
    {Kind::StableHloShiftLeft, "2.17"},
    {Kind::StridedSlice, "1.6 1.14 2.1 2.2 2.5 2.6 2.14 2.14"},
    {Kind::Sub, "1.6 1.14 2.3 2.4 2.4"},
    {Kind::Sum, "1.10 1.15"},
    {Kind::Svdf, "1.5 1.14 2.2 2.3"},
    {Kind::Tanh, "1.14 1.14 2.3"},
    {Kind::Tile, "1.10.1 2.2 2.8"},
    {Kind::TopKV2, "1.7 1.14 2.13"},
    {Kind::Transpose, "1.6 1.14 1.15 2.3 2.4 2.12 2.14.4 2.22"},
    {Kind::TransposeConv, "1.9 2.2 2.3 2.13 2.15"},
    {Kind::UnidirectionalSequenceLstm, "1.13.1 1.14 2.3 2.12"},
    {Kind::UnidirectionalSequenceRnn, "1.14 1.14 2.3"},
    {Kind::Unique, "1.14"},
    {Kind::Unpack, "1.11 1.14 2.2 2.3 2.22"},
    {Kind::UnsortedSegmentMax, "2.10"},
    {Kind::UnsortedSegmentMin, "2.11"},
    {Kind::UnsortedSegmentProd, "2.10"},
    {Kind::UnsortedSegmentSum, "2.10"},
    {Kind::VarHandle, "2.6"},
    {Kind::Where, "1.14 2.8"},
    {Kind::While, "1.15"},
    {Kind::ZerosLike, "1.12"},
});

/// What follows the first `separator`, or nothing.
std::string_view after(std::string_view text, char separator) {
  const std::size_t found = text.find(separator);
  return found == std::string_view::npos ? std::string_view() : text.substr(found + 1);
}

}  // namespace

RuntimeVersion parse_runtime_version(std::string_view text) {
  RuntimeVersion version{};
  for (int& part : version) {
    std::from_chars(text.data(), text.data() + text.size(), part);
    text = after(text, '.');
  }
  return version;
}

RuntimeVersion first_runtime_with(Kind kind, int version) {
  const auto* found = std::ranges::find(kReleases, kind, &Releases::kind);
  std::string_view releases = found == kReleases.end() ? "" : found->by_version;
  for (; version > 1 && !releases.empty(); --version) releases = after(releases, ' ');
  return parse_runtime_version(releases.substr(0, releases.find(' ')));
}

}  // namespace passlens::formats::lite
