//   A -> float tensor with a range -> B   =>   A -> QUANTIZE_DEQUANTIZE -> B

#include <cmath>
#include <optional>
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

/// The levels that a float tensor's quantisation stands for: its range if stated, else that of int8.
std::optional<Attributes> levels_of(const Quantization& quantization) {
  const bool has_range = quantization.minimums.size() == 1 && quantization.maximums.size() == 1;
  if (quantization.is_per_channel() || (!has_range && quantization.scales.empty())) return std::nullopt;
  const auto real = [&](int stored) {
    return quantization.scale() * (stored - static_cast<double>(quantization.zero_point()));
  };
  const double low = has_range ? quantization.minimums.front() : real(-128);
  const double high = has_range ? quantization.maximums.front() : real(127);
  const double scale = quantization.scales.empty() ? (high - low) / 255 : quantization.scale();
  if (!(scale > 0 && low < high && std::isfinite(high - low))) return std::nullopt;
  return Attributes{{"min", low}, {"max", high}, {"scale", scale}};
}

void adjust(Rewriter& rewriter, const Operator& op, TensorId id) {
  const Graph& graph = rewriter.graph();
  if (id == TensorId::None || graph[id].type != DataType::Float32 || graph.uses(id).empty()) return;
  const auto levels = levels_of(graph[id].quantization);
  if (!levels || !rewriter.require(!rewriter.is_visible(id), op, "its result is also a model output")) return;
  rewriter.rewrite(op, {Exactness::Lossy, Stage::Lowering}, [&](Edit& edit) {
    Tensor plain = graph[id];
    plain.quantization = {};
    edit.update(std::move(plain));
    edit.place_before(graph.next(op.id));
    edit.forward(id, edit.emit(Operator{.kind = Kind::QuantizeDequantize, .inputs = {id}, .attributes = *levels}));
  });
}

void visit(Rewriter& rewriter, const Operator& op) {
  for (const TensorId id : op.outputs) adjust(rewriter, op, id);
}

const Registration kPass({"add-quant-adjustments",
                          "Round float tensors to their recorded quantisation, to emulate an integer model",
                          each_operator<visit>, Exactness::Lossy, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
