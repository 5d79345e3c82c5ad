//   CONCATENATION(zeros, x, zeros)   =>   PAD(x)

#include <algorithm>
#include <utility>

#include "ir/values.h"
#include "passes/each_operator.h"

namespace passlens::passes {
namespace {

/// What every TFLite runtime's PAD takes.
bool runtimes_can_pad(const Tensor& tensor) {
  constexpr DataType kTypes[] = {DataType::Float32, DataType::Int8, DataType::UInt8, DataType::Int16, DataType::Int32};
  return tensor.shape.rank() <= 4 && std::find(std::begin(kTypes), std::end(kTypes), tensor.type) != std::end(kTypes);
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto joined = as_concatenation(graph, &op);
  if (!joined || joined->inputs.size() < 2) return;

  const Tensor& result = graph[joined->output];
  Padding padding{.output = joined->output, .fill = static_cast<double>(result.quantization.zero_point())};
  if (!result.is_quantized()) padding.fill = 0;
  Margin margin;
  std::vector<const Tensor*> blocks;
  for (const TensorId id : joined->inputs) {
    if (const Tensor* block = stored_constant(graph, id)) {
      blocks.push_back(block);
      (padding.input == TensorId::None ? margin.before : margin.after) += graph[id].shape[joined->axis];
    } else if (std::exchange(padding.input, id) != TensorId::None) {
      return;
    }
  }
  if (padding.input == TensorId::None) return;

  const auto is_zero = [](const Tensor* block) { return uniform_value(*block) == 0.0F; };
  if (!rewriter.require(rewriter.format() == Format::Tosa || runtimes_can_pad(result), op,
                        "PAD does not take its type or rank") ||
      !rewriter.require(std::all_of(blocks.begin(), blocks.end(), is_zero), op, "its constant is not real zero") ||
      !rewriter.require(joined->activation == Activation::None, op, "it also applies an activation") ||
      !rewriter.require(same_encoding(graph[padding.input], result) && !result.quantization.is_per_channel(), op,
                        "it also changes the quantisation")) {
    return;
  }
  padding.margins.resize(static_cast<std::size_t>(result.shape.rank()));
  padding.margins[static_cast<std::size_t>(joined->axis)] = margin;
  rewriter.rewrite(op, {}, [&](Edit& edit) { edit.replace(op, operator_for(edit, padding)); });
}

const Registration kPass({"make-padding-from-concat", "Turn a concatenation with constant zeros into padding",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
