#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "passes/permute/axis_orders.h"
#include "rewrite/rewriter.h"

// Follows elements through chains of reshapes, transposes and slices, without listing them.
namespace passlens::passes {

/// An operator that takes a slice or transposes, or neither, and then reshapes. Stored values stay as they are.
struct Movement {
  const Operator* op = nullptr;
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  std::optional<Slice> slice{};
  Ints order{};

  bool only_reshapes() const { return !slice && order.empty(); }
};
std::optional<Movement> as_movement(const Graph& graph, const Operator* op);

bool skips_elements(const Slice& slice);

/// Whether a tensor has only a few readers, each a movement that passes the test.
bool is_only_moved(const Rewriter& rewriter, TensorId tensor, const std::function<bool(const Movement&)>& test);

/// The last few movements that lead to a tensor, the first one first.
std::vector<Movement> movements_before(const Graph& graph, TensorId tensor);
/// How many movements at the end of a chain serve nothing but its result.
std::size_t private_tail(const Rewriter& rewriter, const std::vector<Movement>& chain);

/// Evenly spaced elements of a source.
struct Run {
  std::int64_t count = 1;
  std::int64_t stride = 1;
  bool operator==(const Run&) const = default;
};
using Runs = std::vector<Run>;

/// Without runs of one element, and with those that continue each other joined.
Runs simplified(const Runs& runs);
Runs by_falling_stride(Runs runs);
/// The runs that make up each axis of a tensor, if they can be cut so.
std::optional<std::vector<Runs>> runs_by_axis(const Runs& runs, const Sizes& sizes);

/// How many times slower than its size suggests a transpose runs. Kernels work in square tiles, which a narrow axis
/// leaves mostly empty.
double slowness_of(const Runs& transpose, DataType type);
double slowness_of(const Shape& input, const Ints& order, DataType type);

/// Where the elements of a chain's result lie in its source: nested loops, the outermost first.
struct Trace {
  Sizes source;
  Sizes result;
  std::int64_t offset = 0;
  Runs runs;
  /// How many elements each movement of the chain reads.
  Sizes read{};
};
std::optional<Trace> trace(const Graph& graph, std::span<const Movement> chain);

}  // namespace passlens::passes
