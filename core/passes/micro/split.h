#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "passes/micro/region.h"
#include "rewrite/rewriter.h"

// Computing a region in parts, with builtin operators only:
//
//   x -> CONV -> DEPTHWISE -> y    =>    x -> SLICE -> CONV -> DEPTHWISE -> SLICE -+-> CONCATENATION -> y
//                                        x -> SLICE -> CONV -> DEPTHWISE -> SLICE -+
namespace passlens::passes {

/// A region, and where to cut it.
struct Split {
  std::shared_ptr<const Region> region;
  /// Rows of the region's last result: 0, each cut, and their number.
  Ints edges;
  /// The last rows are computed first. A region that follows another then fills memory from the other end.
  bool backward = false;

  int count() const { return static_cast<int>(edges.size()) - 1; }
  /// The rows of the part that runs in that turn.
  Range rows(int turn) const {
    const int index = backward ? count() - 1 - turn : turn;
    return {edges[index], edges[index + 1]};
  }
};

/// Strips of equal height over the operators from `first` to `last`, if those can be computed so.
std::optional<Split> even_strips(const Graph& graph, const Operator& first, const Operator& last, int count);

/// The int32 constants that splits have added, by shape and values, so that later ones can share them.
using IndexConstants = std::map<std::pair<Ints, Ints>, TensorId>;

/// Adds the operators that compute the region's results in parts. The region's own must be gone already.
void emit_parts(Builder& builder, const Split& split, IndexConstants& constants);
/// Replaces the region with its parts, each a group of operators.
void apply_split(Edit& edit, const Split& split, IndexConstants& constants);

/// The first row of the run that is taken from a contiguous input for the given rows: aligned, so that it can alias.
int aligned_start(const Region::Value& value, Range rows);
/// The fewest rows that make up a whole number of alignment units.
int aligned_rows(const Region::Value& value);

}  // namespace passlens::passes
