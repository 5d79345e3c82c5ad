#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <unordered_map>

#include "passes/each_operator.h"

// What passes that make new constants have in common.
namespace passlens::passes {

/// Keeps a pass from making the file larger, as a copy of shared weights or unpacked float16 would.
class SizeGuard {
 public:
  explicit SizeGuard(Rewriter& rewriter) : rewriter_(rewriter) {}

  /// Bytes that leave the file once `reader` no longer reads the constant, which may be packed.
  std::int64_t freed_by(TensorId constant, const Operator& reader);
  /// Whether a rewrite that saves an operator may add and free that many bytes. If not, declines `root`.
  bool require_room(const Operator& root, std::int64_t added, std::int64_t freed);

 private:
  bool shares_buffer(const Tensor& constant);

  Rewriter& rewriter_;
  /// Counted on first need, over all subgraphs.
  std::optional<std::unordered_map<const Constant::Storage*, int>> holders_;
};

/// The body of a pass that looks at one operator at a time and must not grow the file.
template <void (*Visit)(Rewriter&, SizeGuard&, const Operator&)>
void each_operator_within_size(Rewriter& rewriter) {
  SizeGuard size(rewriter);
  visit_operators(rewriter, [&](const Operator& op) { Visit(rewriter, size, op); });
}

/// The dense value of a tensor that stored_constant() accepts, computed as the runtime would.
Tensor unpacked(const Graph& graph, TensorId id);
/// Turns a computed tensor into a constant with that value. Its producer must be removed too.
void make_constant_of(Edit& edit, TensorId id, const Tensor& value);

/// Whether the tensor is a dense constant, or one DEQUANTIZE of such.
bool can_rearrange(const Graph& graph, TensorId id);
/// Adds a rearranged copy of such a tensor, packed as it was.
TensorId add_rearranged(Edit& edit, TensorId id, const std::function<Tensor(const Tensor&)>& rearrange);

/// A vector of every value that an 8-bit or 16-bit tensor can hold, encoded like it; nothing for other types.
std::optional<Tensor> every_level(const Tensor& like);
/// The first element of a constant, as a scalar.
Tensor first_element(const Tensor& constant);

}  // namespace passlens::passes
