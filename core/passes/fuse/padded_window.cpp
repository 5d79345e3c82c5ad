#include "passes/fuse/padded_window.h"

#include <algorithm>
#include <tuple>

namespace passlens::passes {
namespace {

/// Whether only layers with the same window read the tensor, so that each can take the padding in and the PAD goes.
bool is_read_alike(const Rewriter& rewriter, TensorId padded, const Operator& op) {
  constexpr std::size_t kMostReaders = 16;
  const Graph& graph = rewriter.graph();
  const auto layer = as_convolution(graph, &op);
  if (!layer || rewriter.is_visible(padded) || graph.uses(padded).size() > kMostReaders) return false;
  return std::ranges::all_of(graph.uses(padded), [&](const Use& use) {
    const auto other = as_convolution(graph, &graph[use.op]);
    const auto geometry = [](const Window& w) { return std::tie(w.kernel, w.stride, w.dilation, w.padding); };
    return use.input == 0 && other && other->form == layer->form && geometry(other->window) == geometry(layer->window);
  });
}

}  // namespace

std::optional<PaddedWindow> take_in_padding(Rewriter& rewriter, const Operator& op, TensorId input, Window window) {
  const Graph& graph = rewriter.graph();
  const auto padding = as_padding(graph, graph.producer(input));
  if (!padding) return std::nullopt;
  auto margins = padding->spatial();
  const Shape& shape = graph[padding->input].shape;
  if (!rewriter.require(margins.has_value(), op, "the PAD before it also pads the batch or the channels") ||
      !rewriter.require(same_encoding(graph[padding->input], graph[input]), op, "the PAD before it requantises") ||
      !rewriter.require(is_pure(graph, *graph.producer(input)), op, "the PAD before it reads a variable") ||
      (!is_read_alike(rewriter, input, op) && !rewriter.require_private(input, op))) {
    return std::nullopt;
  }
  for (int axis = 0; axis < 2; ++axis) {
    const auto index = static_cast<std::size_t>(axis);
    const bool is_dynamic = shape.is_dynamic(axis + 1);
    if (is_dynamic && window.mode == Window::Mode::Same && window.stride[index] > 1) {
      rewriter.decline(op, "its own padding depends on a dynamic size");
      return std::nullopt;
    }
    Margin& margin = (*margins)[index];
    margin.before += window.padding[index].before;
    margin.after += window.padding[index].after;
    // Cells past the last window are never read, and SAME does not count them.
    const int unread = (shape[axis + 1] + margin.before + margin.after - window.extent(axis)) % window.stride[index];
    if (!is_dynamic) margin.after -= std::clamp(unread, 0, margin.after);
  }
  window.set_padding(*margins, shape);
  return PaddedWindow{*padding, window, can_express(rewriter.format(), window) ? Stage::Portable : Stage::Lowering};
}

void merge_padding_into_layer(Rewriter& rewriter, const Operator& op, Convolution::Form form) {
  auto layer = as_convolution(rewriter.graph(), &op);
  if (!layer || layer->form != form) return;
  const auto merged = take_in_padding(rewriter, op, layer->input, layer->window);
  if (!merged) return;
  const int zero = is_float(rewriter.graph()[layer->input].type) ? 0 : layer->input_zero_point;
  if (!rewriter.require(merged->padding.fill == zero, op, "the PAD before it does not fill with real zero")) return;
  layer->input = merged->padding.input;
  layer->window = merged->window;
  rewriter.rewrite(op, {Exactness::Exact, merged->stage},
                   [&](Edit& edit) { edit.replace(op, operator_for(edit, *layer, &op)); });
}

void merge_padding_into_average(Rewriter& rewriter, const Operator& op, Pool pool) {
  const auto merged = take_in_padding(rewriter, op, pool.input, pool.window);
  if (!merged) return;
  const Tensor& input = rewriter.graph()[pool.input];
  const std::int64_t zero = input.is_quantized() ? input.quantization.zero_point() : pool.input_zero_point;
  if (!rewriter.require(merged->padding.fill == static_cast<double>(zero), op,
                        "the PAD before it does not fill with real zero") ||
      !rewriter.require(pool.counts_padding || !pool.window.pads(), op,
                        "the PAD's zeros count in its divisor, and its own padding does not")) {
    return;
  }
  pool.input = merged->padding.input;
  pool.window = merged->window;
  pool.counts_padding = true;
  rewriter.rewrite(op, {Exactness::Exact, Stage::Lowering},
                   [&](Edit& edit) { edit.replace(op, operator_for(edit, pool)); });
}

}  // namespace passlens::passes
