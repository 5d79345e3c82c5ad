#pragma once

#include <cstdint>
#include <vector>

#include "ir/shapes/operands.h"
#include "ir/views/layers.h"

// Which elements an operator reads, decoded and checked from its actual operands, which need not be in a graph.
namespace passlens {

/// A kernel's path along one spatial axis.
struct SlidingAxis {
  int kernel = 1;
  int stride = 1;
  int dilation = 1;
  /// For a transposed convolution, the cells cropped from the full result.
  Margin padding{};
  Size input{};
  Size output{};

  std::int64_t extent() const { return std::int64_t{kernel - 1} * dilation + 1; }
};
/// For every convolution and pool of both formats, outermost axis first.
std::vector<SlidingAxis> sliding_axes(const Operands& in);
bool is_transposed_convolution(Kind kind);
/// The input slot of a convolution's data; its weights are always in slot 1.
std::size_t data_slot(Kind kind);
std::size_t bias_slot(Kind kind);

/// What a SLICE or STRIDED_SLICE takes.
struct SliceRanges {
  struct Range {
    int begin = 0;
    int count = 0;
    int stride = 1;
  };
  /// One for each input axis.
  std::vector<Range> ranges;
  Shape output;
};
SliceRanges slice_ranges(const Operands& in);

/// The pairs of amounts in an input such as a PAD's second.
std::vector<Margin> margins_in(const Operands& in, std::size_t index, int axes);
/// For each input axis of a reduction or an ARG_MAX, whether it is reduced.
std::vector<bool> reduced_axes(const Operands& in);
/// The permutation of a TRANSPOSE.
Ints transpose_order(const Operands& in);

}  // namespace passlens
