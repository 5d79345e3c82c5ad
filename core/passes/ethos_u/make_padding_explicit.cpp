// CONV_2D or MAX_POOL_2D, SAME, stride above 3   becomes   PAD -> the same, VALID
//
// The NPU takes long strides, and large average pools, only with VALID padding.

#include "passes/each_operator.h"
#include "passes/ethos_u/layers.h"
#include "passes/ethos_u/pricing.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

void visit(Rewriter& rewriter, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto layer = op.kind == Kind::TransposeConv ? std::nullopt : as_convolution(graph, &op);
  const auto pool = as_pool(graph, &op);
  if (!layer && !pool) return;
  const Window& window = layer ? layer->window : pool->window;
  const Tensor& input = graph[op.input()];
  if (window.mode != Window::Mode::Same || !is_feature_map(input) || !falls_back(rewriter, op)) return;
  if (!rewriter.require(layer || pool->form == Pool::Form::Max || !window.pads(), op,
                        "explicit padding would count in the average"))
    return;
  rewrite_if_it_pays(rewriter, op, {}, [&](Edit& edit) {
    Operator valid = op;
    valid.attributes.set({"padding", Symbol{"VALID"}});
    if (window.pads()) {
      const std::int64_t neutral = layer ? input.quantization.zero_point() : range_of(input.type).lowest;
      valid.inputs[0] = edit.emit(Padding{.input = input.id,
                                          .margins = {{}, window.padding[0], window.padding[1], {}},
                                          .fill = static_cast<double>(neutral)});
    }
    edit.update(std::move(valid));
  });
}

const Registration kPass({"make-padding-explicit", "Pad separately where the NPU refuses SAME padding",
                          each_operator<visit>});

}  // namespace
}  // namespace passlens::passes
