#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/graph.h"

namespace passlens::passes {

/// Indices along one axis, from `begin` up to but not including `end`.
struct Range {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  Range hull(Range other) const {
    return empty() ? other : Range{std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};

/// How an operator computes a part of its result, cut along one axis, from parts of its inputs.
struct SplitRule {
  enum class Form : std::uint8_t {
    /// Index i of the result comes from index i of the inputs.
    Direct,
    /// It comes from `extent` indices that start at i * stride - before, all inside the input.
    Window,
    /// Likewise, with SAME padding, which depends on the size of the part.
    PaddedWindow,
    /// It is a copy of index i - before, or padding.
    Margin,
    /// It comes from index i / stride.
    Repeat,
  };

  /// The axis of an input that every part needs whole.
  static constexpr int kWhole = -1;

  /// A copy of the operator that reads `input` of its first operand gives `output`. Other operands follow `output`.
  struct Reach {
    Range input;
    Range output;
  };

  Form form = Form::Direct;
  /// For each input, the axis that is cut.
  Ints axes{};
  int input_size = 0;
  int extent = 1;
  int stride = 1;
  int before = 0;

  /// The least that gives the wanted part. Indices of its output beyond that part may be spoiled by padding.
  Reach reach(Range wanted) const;
};

/// Nothing if the operator cannot be computed in parts along that axis of its result, bit for bit.
std::optional<SplitRule> split_rule(const Graph& graph, const Operator& op, int axis);

}  // namespace passlens::passes
