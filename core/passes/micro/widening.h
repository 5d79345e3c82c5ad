#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "ir/builder.h"

// PAD -> VALID convolution   =>   SAME convolution whose kernel has extra rows and columns of zeros
namespace passlens::passes {

/// A convolution that can take over the padding before it.
struct Widening {
  std::shared_ptr<const Operator> pad;
  std::shared_ptr<const Operator> layer;
  /// The zeros to add to the kernel's height and width.
  std::array<Margin, 2> zeros{};
  std::int64_t extra_macs = 0;
  /// The PAD's input and result together.
  std::int64_t pad_bytes = 0;
};

/// Sets of widenings that are worth comparing, each larger than the last; the first is empty.
std::vector<std::vector<Widening>> widening_choices(const Graph& graph);

/// The convolution that replaces both operators, not yet added.
Operator widened(Builder& builder, const Widening& widening);
/// A copy of the model with the widenings made, for measuring.
Model with_widenings(const Model& model, const std::vector<Widening>& widenings);

}  // namespace passlens::passes
