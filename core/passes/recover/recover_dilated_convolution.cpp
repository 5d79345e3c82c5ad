// SPACE_TO_BATCH_ND -> convolution -> BATCH_TO_SPACE_ND   =>   a dilated convolution, after a PAD if it needs one
#include <array>
#include <optional>

#include "ir/values.h"
#include "memory/micro_support.h"
#include "passes/never_worse.h"
#include "passes/shapes/shape_facts.h"
#include "rewrite/pass.h"
#include "rewrite/pattern.h"

namespace passlens::passes {
namespace {

/// The padding that is not cropped again. Both amounts may be computed from the image's size, if they differ by a
/// constant.
std::optional<std::array<Margin, 2>> net_padding(const ShapeFacts& facts, TensorId paddings, TensorId crops) {
  const auto added = facts.values(paddings);
  const auto removed = facts.values(crops);
  if (!added || !removed || added->size() != 4 || removed->size() != 4) return std::nullopt;
  Ints net;
  for (std::size_t side = 0; side < 4; ++side) {
    const auto cells = difference((*added)[side], (*removed)[side]);
    if (!cells || !cells->is_known() || cells->offset < 0) return std::nullopt;
    net.push_back(static_cast<int>(cells->offset));
  }
  return std::array{Margin{net[0], net[1]}, Margin{net[2], net[3]}};
}

void dilate(Edit& edit, const Operator& op, Convolution layer, const std::array<Margin, 2>& margins) {
  Window& window = layer.window;
  // At stride 1, what SAME adds does not depend on the size.
  const bool is_same = margins == std::array{window.same_margin(0, 1), window.same_margin(1, 1)};
  window.mode = is_same ? Window::Mode::Same : Window::Mode::Valid;
  if (!is_same && margins != std::array<Margin, 2>{}) {
    const auto zero = static_cast<double>(edit.graph()[layer.input].quantization.zero_point());
    layer.input = edit.emit(Padding{.input = layer.input, .margins = {{}, margins[0], margins[1], {}}, .fill = zero});
  }
  edit.remove(*edit.graph().producer(layer.output));
  edit.replace(op, operator_for(edit, layer, &op));
}

Claim claim_for(const Rewriter& rewriter, const Tensor& input, const std::array<Margin, 2>& margins) {
  if (is_float(input.type)) return {Exactness::Rounding};
  const bool pads_with_zero_point = input.quantization.zero_point() != 0 && margins != std::array<Margin, 2>{};
  if (pads_with_zero_point && rewriter.context().runtime != Runtime::EthosU && memory::micro_runs(rewriter.model())) {
    return {.exactness = Exactness::Lossy,
            .gain = "only on TFLite Micro, whose SPACE_TO_BATCH_ND pads with another value"};
  }
  return {};
}

void recover(Rewriter& rewriter, const ShapeFacts& facts, const pattern::Match& found) {
  const Graph& graph = rewriter.graph();
  const Operator& gather = *found.operators().front();
  const Operator& scatter = *found.op("scattered");
  const Operator& op = *found.op("convolved");
  auto layer = as_convolution(graph, &op);
  if (!layer || (layer->form != Convolution::Form::Plain && layer->form != Convolution::Form::Depthwise)) return;

  const auto block = constant_ints(graph, scatter.input(1));
  const auto margins = net_padding(facts, scatter.input(2), gather.input(2));
  const bool is_plain = layer->window.stride == std::array{1, 1} && layer->window.dilation == std::array{1, 1} &&
                        layer->window.mode == Window::Mode::Valid;
  const bool is_hybrid = is_float(graph[layer->input].type) && !is_float(graph[layer->weights].type);
  const bool keeps_encoding = same_encoding(graph[scatter.input()], graph[scatter.output()]) &&
                              same_encoding(graph[gather.input()], graph[gather.output()]);
  if (!rewriter.require(block && block->size() == 2 && block == constant_ints(graph, gather.input(1)), gather,
                        "the two block shapes differ") ||
      !rewriter.require(is_plain, gather, "the convolution has a stride, dilation or padding of its own") ||
      !rewriter.require(!is_hybrid, gather, "a hybrid convolution quantises each batch by its own range") ||
      !rewriter.require(keeps_encoding, gather, "the quantisation changes") ||
      !rewriter.require(margins.has_value(), gather, "the padding that is not cropped again is not a constant") ||
      !found.require_exclusive(rewriter) || !block || !margins) {
    return;
  }

  layer->input = scatter.input();
  layer->output = gather.output();
  layer->window.dilation = {(*block)[0], (*block)[1]};
  rewrite_unless_worse(rewriter, op, claim_for(rewriter, graph[layer->input], *margins), [&](Edit& edit) {
    if (is_integer(graph[layer->input].type)) edit.tolerate(0);
    dilate(edit, op, *layer, *margins);
  });
}

void run(Rewriter& rewriter) {
  using namespace pattern;
  static const Pattern kDilated =
      op({Kind::BatchToSpaceNd}, {convolution(op({Kind::SpaceToBatchNd}, {any("x")}).as("scattered")).as("convolved")});
  std::optional<ShapeFacts> facts;
  rewriter.for_each_operator([&](const Operator& root) {
    const auto found = root.kind == Kind::BatchToSpaceNd ? match(rewriter.graph(), root, kDilated) : std::nullopt;
    if (!found) return;
    if (!facts) facts.emplace(rewriter.graph());
    recover(rewriter, *facts, *found);
  });
}

const Registration kPass({"recover-dilated-convolution",
                          "Make a convolution between SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND a dilated one", run,
                          Exactness::Lossy});

}  // namespace
}  // namespace passlens::passes
