// TRANSPOSE_CONV with stride s   becomes   PAD -> CONV_2D with s times the channels -> RESHAPE -> SLICE
//
// Output cell s*i + p gets input cell i - j through tap p + s*j, so each phase p is a plain convolution. The phases of
// the width stand side by side in the channels. Those of the height get a convolution each, joined along the width.

#include <algorithm>

#include "base/rounding.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// The old taps of the plain convolution for one phase.
Ints taps_of(const Convolution& layer, std::array<int, 2> kernel, int row_phase, int column_phase) {
  const Window& window = layer.window;
  Ints taps;
  for (int y = kernel[0] - 1; y >= 0; --y) {
    for (int x = kernel[1] - 1; x >= 0; --x) {
      const int row = row_phase + y * window.stride[0];
      const int column = column_phase + x * window.stride[1];
      const bool exists = row < window.kernel[0] && column < window.kernel[1];
      for (int c = 0; c < layer.input_channels; ++c)
        taps.push_back(exists ? (row * window.kernel[1] + column) * layer.input_channels + c : -1);
    }
  }
  return taps;
}

void convert(Edit& edit, const Operator& op, const Convolution& layer) {
  const Window& window = layer.window;
  const Shape input = edit.graph()[layer.input].shape;
  const Shape output = edit.graph()[layer.output].shape;
  std::array<int, 2> kernel{};
  std::array<int, 2> cells{};
  std::array<Margin, 2> padding{};
  for (int axis = 0; axis < 2; ++axis) {
    kernel.at(axis) = divide_up(window.kernel.at(axis), window.stride.at(axis));
    cells.at(axis) =
        std::max(divide_up(window.padding.at(axis).before + output[axis + 1], window.stride.at(axis)), input[axis + 1]);
    padding.at(axis) = {kernel.at(axis) - 1, cells.at(axis) - input[axis + 1]};
  }
  const TensorId bias = add_repeated_bias(edit, layer, window.stride[1]);
  TensorIds rows;
  for (int row_phase = 0; row_phase < window.stride[0]; ++row_phase) {
    std::vector<Ints> taps(window.stride[1]);
    for (int phase = 0; phase < window.stride[1]; ++phase) taps[phase] = taps_of(layer, kernel, row_phase, phase);
    const Convolution plain{
        .input = layer.input,
        .weights = add_restrided_weights(edit, layer, taps, {kernel[0], kernel[1], layer.input_channels}),
        .bias = bias,
        .window = {.kernel = kernel},
        .activation = layer.activation};
    rows.push_back(emit_padded(edit, plain, padding, layer.output, op));
  }
  const TensorId joined = rows.size() == 1 ? rows.front() : edit.emit(Concatenation{.inputs = rows, .axis = 2});
  const Shape full{output[0], cells[0] * window.stride[0], cells[1] * window.stride[1], output[3]};
  const TensorId whole = edit.emit(ReshapeTo{joined, full, full == output ? layer.output : TensorId::None});
  if (full != output)
    edit.emit(Slice{whole, layer.output, {0, window.padding[0].before, window.padding[1].before, 0}, output.sizes()});
}

void visit(Rewriter& rewriter, const Operator& op) {
  constexpr int kLargestStride = 10;
  const Graph& graph = rewriter.graph();
  const auto layer = op.kind == Kind::TransposeConv ? as_convolution(graph, &op) : std::nullopt;
  if (!layer || !is_feature_map(graph[layer->input]) || !is_feature_map(graph[layer->output])) return;
  const bool has_bias = layer->bias != TensorId::None;
  if (!rewriter.require(graph[op.input()].is_constant(), op, "its output shape is given at run time") ||
      !rewriter.require(graph[layer->weights].is_constant() && (!has_bias || graph[layer->bias].is_constant()), op,
                        "its weights are computed") ||
      !rewriter.require(std::ranges::max(layer->window.stride) <= kLargestStride, op,
                        "its stride would need too many convolutions")) {
    return;
  }
  rewrite_the_best_way(rewriter, op, {}, {[&](Edit& edit) {
                         Convolution biased = *layer;
                         if (!has_bias) biased.bias = add_zero_bias(edit, biased);
                         convert(edit, op, biased);
                       }});
}

const Registration kPass({"convert-strided-transpose-conv",
                          "Compute a transposed convolution as plain ones, a phase at a time", each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
