#pragma once

#include <optional>
#include <vector>

#include "rewrite/rewriter.h"

// Which operators can run on transposed operands, and what they then become.
namespace passlens::passes {

/// An input or an output of an operator.
struct Port {
  bool is_output = false;
  std::size_t index = 0;
};

/// The same operator on transposed tensors.
struct Relayout {
  /// The order of the operator's own axes: those of its operand with the most, or of a reshape's input.
  Ints axes;
  /// How each operand is transposed; empty for one that stays as it is.
  std::vector<Ints> inputs;
  std::vector<Ints> outputs;
  bool reorders_float_sums = false;

  const Ints& operator[](Port port) const { return (port.is_output ? outputs : inputs)[port.index]; }
};

/// The layout of the operator in which one operand is transposed by `order`, if it has one. Its cost does not grow with
/// the number of operands, unlike that of relayout(), which may still refuse.
std::optional<Ints> axes_giving(const Graph& graph, const Operator& op, Port port, const Ints& order);
std::optional<Relayout> relayout(const Rewriter& rewriter, const Operator& op, Port port, const Ints& order);

/// Finishes an operator whose computed operands have been swapped for their transposed forms: rearranges its constants
/// and renumbers the axes that it names.
Operator in_new_layout(Edit& edit, const Operator& old, Operator op, const Relayout& layout);

}  // namespace passlens::passes
