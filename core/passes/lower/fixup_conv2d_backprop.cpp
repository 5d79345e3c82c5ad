//   TRANSPOSE_CONV(shape, w, x), stride 2   =>   UPSCALED_CONV(x, flipped w), stride 1, with zeros inserted into x

#include <algorithm>
#include <array>
#include <numeric>
#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

Tensor flipped(const Tensor& weights) {
  Tensor result = weights;
  for (const int axis : {1, 2}) {
    Ints indices(static_cast<std::size_t>(weights.shape[axis]));
    std::iota(indices.rbegin(), indices.rend(), 0);
    result = gathered(result, axis, indices);
  }
  return result;
}

bool npu_can_upscale(const Window& window, const Shape& input) {
  const bool is_one_row = input[1] == 1 && window.kernel[0] == 1;
  return window.stride == std::array{1, 1} || window.stride == std::array{2, 2} ||
         (window.stride == std::array{1, 2} && is_one_row);
}

/// Top, bottom, left and right, around an input that has zeros only between its cells.
Ints padding_for(const Window& window, const Shape& input, const Shape& output) {
  Ints padding;
  for (int axis = 0; axis < 2; ++axis) {
    const auto index = static_cast<std::size_t>(axis);
    const int before = window.kernel[index] - 1 - window.padding[index].before;
    const int upscaled = (input[axis + 1] - 1) * window.stride[index] + 1;
    padding.insert(padding.end(), {before, output[axis + 1] + window.kernel[index] - 1 - upscaled - before});
  }
  return padding;
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = op.kind == Kind::TransposeConv ? as_convolution(graph, &op) : std::nullopt;
  if (!layer) return;
  const Tensor& input = graph[layer->input];
  const Shape& output = graph[layer->output].shape;
  const Ints padding = padding_for(layer->window, input.shape, output);
  if (!rewriter.require(npu_can_upscale(layer->window, input.shape), op, "zero insertion cannot give its stride") ||
      !rewriter.require(input.shape.is_static() && output.is_static() && graph[op.input()].is_constant(), op,
                        "its shape is known only at run time") ||
      !rewriter.require(can_rearrange(graph, layer->weights), op, "its weights are not a dense constant") ||
      !rewriter.require(is_float(input.type) == is_float(graph[layer->weights].type), op, "it is hybrid") ||
      !rewriter.require(*std::min_element(padding.begin(), padding.end()) >= 0, op, "it crops its result")) {
    return;
  }
  rewriter.rewrite(
      op, {is_float(input.type) ? Exactness::Rounding : Exactness::Exact, Stage::Lowering}, [&](Edit& edit) {
        edit.replace(op, {.kind = Kind::UpscaledConv,
                          .inputs = {input.id, add_rearranged(edit, layer->weights, flipped), layer->bias},
                          .attributes = {{"upscale", Ints{layer->window.stride[0], layer->window.stride[1]}},
                                         {"explicit_padding", padding},
                                         {"fused_activation_function", symbol_of(layer->activation)}}});
      });
}

const Registration kPass({"fixup-conv2d-backprop",
                          "Turn a transposed convolution into zero insertion and a unit-stride convolution",
                          each_operator<visit>, Exactness::Rounding, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
