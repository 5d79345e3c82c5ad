#pragma once

#include <optional>
#include <vector>

#include "ir/views/layers.h"

// Views of operators that only move data. Axes are never negative.
namespace passlens {

struct Permutation {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  /// Output axis i is input axis order[i].
  Ints order{};
};
std::optional<Permutation> as_permutation(const Graph& graph, const Operator* op);

/// RESHAPE, SQUEEZE, EXPAND_DIMS or IDENTITY.
struct Reshape {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  /// False if the new shape is computed at run time, so that the stored one is only an example.
  bool is_fixed = true;
};
std::optional<Reshape> as_reshape(const Graph& graph, const Operator* op);

/// PAD or PADV2 with constant amounts and value.
struct Padding {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  std::vector<Margin> margins{};
  /// The stored number that fills the new cells: for a plain quantised PAD, the zero point.
  double fill = 0;

  /// The height and width margins, if the tensor is NHWC and no other axis is padded.
  std::optional<std::array<Margin, 2>> spatial() const;
};
std::optional<Padding> as_padding(const Graph& graph, const Operator* op);

/// SLICE or STRIDED_SLICE, with masks and negative indices resolved. A dynamic axis must be taken whole.
struct Slice {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  /// One entry for each input axis. The output may still drop or add unit axes.
  Ints begin{};
  Ints size{};
  /// The builder takes an empty list as all ones.
  Ints stride{};
};
std::optional<Slice> as_slice(const Graph& graph, const Operator* op);

struct Concatenation {
  TensorIds inputs{};
  TensorId output = TensorId::None;
  int axis = 0;
  Activation activation = Activation::None;
};
std::optional<Concatenation> as_concatenation(const Graph& graph, const Operator* op);

}  // namespace passlens
