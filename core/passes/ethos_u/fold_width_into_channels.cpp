// HxWx1 -> CONV_2D, stride 2   becomes   RESHAPE to Hx(W/2)x2 -> CONV_2D, stride 1 across
//
// The NPU works on channels eight or sixteen at a time, so a layer with few leaves most multipliers idle. Neighbouring
// pixels lie next to each other in memory, and can be read as more channels at no cost. Folding by a multiple of the
// stride also computes that many neighbouring results as channels of one.

#include <algorithm>

#include "base/rounding.h"
#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr int kThin = 8;
constexpr int kMostFoldedChannels = 64;

/// Makes the layer read `results * stride` pixels as one.
void fold(Edit& edit, const Operator& op, const Convolution& layer, int results) {
  const Window& window = layer.window;
  const Shape input = edit.graph()[layer.input].shape;
  const Shape output = edit.graph()[layer.output].shape;
  const int pixels = results * window.stride[1];
  const int depth = layer.input_channels;
  const int left = divide_up(window.padding[1].before, pixels);
  // Where the first result's window starts within the first folded pixel.
  const int shift = left * pixels - window.padding[1].before;
  const int needed = divide_up(shift + (results - 1) * window.stride[1] + window.kernel[1], pixels);
  const int spare = input[2] / pixels + left - (output[2] / results - 1);
  // Taps of zero cost less than a PAD or a crop: enough of them make the padding SAME, or use up the width.
  const int width = std::max({needed, spare, left > 0 && output[2] / results == input[2] / pixels ? 2 * left + 1 : 0});

  std::vector<Ints> taps(results);
  for (int result = 0; result < results; ++result) {
    for (int tap = 0; tap < window.kernel[0] * width * pixels * depth; ++tap) {
      const int row = tap / (width * pixels * depth);
      const int column = tap / depth % (width * pixels) - shift - result * window.stride[1];
      taps[result].push_back(
          column >= 0 && column < window.kernel[1] ? (row * window.kernel[1] + column) * depth + tap % depth : -1);
    }
  }
  Convolution folded = layer;
  folded.input = edit.emit(ReshapeTo{layer.input, {input[0], input[1], input[2] / pixels, pixels * depth}});
  folded.weights = add_restrided_weights(edit, layer, taps, {window.kernel[0], width, pixels * depth});
  folded.bias = add_repeated_bias(edit, layer, results);
  folded.output = results == 1 ? layer.output : TensorId::None;
  folded.window.kernel[1] = width;
  folded.window.stride[1] = 1;
  const TensorId result = emit_padded(edit, folded, {window.padding[0], Margin{left, width - spare}}, layer.output, op);
  if (results > 1) edit.emit(ReshapeTo{result, output, layer.output});
}

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = op.kind == Kind::Conv2D ? as_convolution(graph, &op) : std::nullopt;
  if (!layer || layer->input_channels > kThin || layer->groups != 1 || layer->window.dilation[1] != 1 ||
      !is_feature_map(graph[layer->input]))
    return;
  if (!graph[layer->weights].is_constant() || (layer->bias != TensorId::None && !graph[layer->bias].is_constant()))
    return;
  std::vector<Body> ways;
  for (int results = 1;
       results * layer->window.stride[1] * layer->input_channels <= kMostFoldedChannels && results <= kThin;
       ++results) {
    const int pixels = results * layer->window.stride[1];
    if (pixels > 1 && graph[layer->input].shape[2] % pixels == 0 && graph[layer->output].shape[2] % results == 0) {
      ways.emplace_back([&, results](Edit& edit) { fold(edit, op, *layer, results); });
    }
  }
  rewrite_the_best_way(rewriter, op, {}, ways);
}

const Registration kPass({"fold-width-into-channels", "Read neighbouring pixels of a thin layer as more channels",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
