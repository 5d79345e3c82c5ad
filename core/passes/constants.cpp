#include "passes/constants.h"

#include <array>
#include <numeric>
#include <vector>

#include "base/text.h"
#include "eval/evaluator.h"
#include "ir/values.h"

namespace passlens::passes {

std::int64_t SizeGuard::freed_by(TensorId constant, const Operator& reader) {
  const Graph& graph = rewriter_.graph();
  if (constant == TensorId::None || !rewriter_.is_private(constant, reader)) return 0;
  if (const Operator* unpacker = graph.producer(constant)) return freed_by(unpacker->input(), *unpacker);
  return shares_buffer(graph[constant]) ? 0 : static_cast<std::int64_t>(graph[constant].data.size());
}

bool SizeGuard::require_room(const Operator& root, std::int64_t added, std::int64_t freed) {
  // The least that an operator's own record takes in a file.
  constexpr std::int64_t kOperatorBytes = 64;
  // Beside an NPU, an operator that stays also costs a hand-over to the CPU.
  constexpr std::int64_t kHandOverBytes = 4096;
  const std::int64_t worth = rewriter_.context().runtime == Runtime::EthosU ? kHandOverBytes : kOperatorBytes;
  if (added <= freed + worth || rewriter_.context().allow_growth) return true;
  rewriter_.decline(root, fmt::format("the file would grow by {}, as its constants are shared, packed or smaller than "
                                      "the result (--allow growth)",
                                      short_bytes(added - freed)));
  return false;
}

bool SizeGuard::shares_buffer(const Tensor& constant) {
  if (!holders_) {
    holders_.emplace();
    for (const auto& graph : rewriter_.model().graphs) {
      for (const Tensor* tensor : graph->tensors()) ++(*holders_)[tensor->data.storage().get()];
    }
  }
  const auto found = holders_->find(constant.data.storage().get());
  return found != holders_->end() && found->second > 1;
}

Tensor unpacked(const Graph& graph, TensorId id) {
  const Operator* unpacker = graph.producer(id);
  if (!unpacker) return graph[id].sparsity ? densified(graph[id]) : graph[id];
  const Tensor packed = unpacked(graph, unpacker->input());
  if (unpacker->kind == Kind::Densify) return packed;
  return eval::evaluate(graph, *unpacker, std::array{&packed}).at(0);
}

void make_constant_of(Edit& edit, TensorId id, const Tensor& value) {
  Tensor tensor = edit.graph()[id];
  tensor.shape = value.shape;
  tensor.data = value.data;
  tensor.sparsity = nullptr;
  edit.update(std::move(tensor));
}

bool can_rearrange(const Graph& graph, TensorId id) {
  const Operator* unpacker = graph.producer(id);
  const Tensor& stored = graph[unpacker && unpacker->kind == Kind::Dequantize ? unpacker->input() : id];
  return stored.is_constant() && !stored.sparsity && !stored.quantization.blocks;
}

TensorId add_rearranged(Edit& edit, TensorId id, const std::function<Tensor(const Tensor&)>& rearrange) {
  const bool is_packed = !edit.graph()[id].is_constant();
  Tensor copy = rearrange(*stored_constant(edit.graph(), id));
  const TensorId stored = edit.add(std::move(copy));
  return is_packed ? edit.emit(Operator{.kind = Kind::Dequantize, .inputs = {stored}}, id) : stored;
}

std::optional<Tensor> every_level(const Tensor& like) {
  if (!is_integer(like.type) || bits_of(like.type) > 16 || like.quantization.is_per_channel()) return std::nullopt;
  const IntegerRange range = range_of(like.type);
  std::vector<std::int64_t> levels(static_cast<std::size_t>(range.highest - range.lowest + 1));
  std::iota(levels.begin(), levels.end(), range.lowest);
  return with_stored_integers(like, {static_cast<int>(levels.size())}, levels);
}

Tensor first_element(const Tensor& constant) {
  return with_stored_integers(constant, {}, std::array{stored_integers(constant).at(0)});
}

}  // namespace passlens::passes
