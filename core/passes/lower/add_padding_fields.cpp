//   CONV_2D 3x3, SAME   =>   the same, noted "top 1, left 1, bottom 1, right 1"

#include <array>
#include <string>
#include "passes/each_operator.h"
#include "passes/lower/lowering.h"

namespace passlens::passes {
namespace {

std::string text_of(const std::array<Margin, 2>& margins) {
  return fmt::format("top {}, left {}, bottom {}, right {}", margins[0].before, margins[1].before, margins[0].after,
                     margins[1].after);
}

void note_window(Rewriter& rewriter, const Operator& op, const Window& window, TensorId input) {
  if (!runs_on_npu(rewriter, op)) return;
  // A stripe of the result reads past its own rows by as much as SAME would pad.
  std::array<Margin, 2> halo = window.padding;
  for (int axis = 0; axis < 2; ++axis) {
    const Margin same = window.same_margin(axis, rewriter.graph()[input].shape[axis + 1]);
    Margin& margin = halo[static_cast<std::size_t>(axis)];
    margin.after = same.before + same.after - margin.before;
  }
  annotate(rewriter, op, {{"NPU padding", text_of(window.padding)}, {"Stripe halo", text_of(halo)}});
}

void visit(Rewriter& rewriter, const Operator& op) {
  const auto layer = as_convolution(rewriter.graph(), &op);
  if (const auto pool = as_pool(rewriter.graph(), &op)) {
    note_window(rewriter, op, pool->window, pool->input);
  } else if (op.kind == Kind::UpscaledConv) {
    const Ints cells = op.attributes.integers("explicit_padding");
    const std::string text = text_of({Margin{cells.at(0), cells.at(1)}, Margin{cells.at(2), cells.at(3)}});
    annotate(rewriter, op, {{"NPU padding", text}, {"Stripe halo", text}});
  } else if (layer && layer->form == Convolution::Form::Transposed) {
    rewriter.decline(op, "it has not become a unit-stride convolution");
  } else if (layer && layer->form != Convolution::Form::Dense) {
    note_window(rewriter, op, layer->window, layer->input);
  }
}

const Registration kPass({"add-padding-fields",
                          "Note each NPU window's padding, and the halo that a stripe of it needs",
                          each_operator<visit>, Exactness::Exact, Stage::Lowering});

}  // namespace
}  // namespace passlens::passes
