//   (x * a) * b   =>   x * ab               (x + a) + b   =>   x + (a + b)
//   (x + a) * b   =>   x * b + ab, where that brings either next to its like
//   CONV * b      =>   CONV

#include <algorithm>

#include "ir/values.h"
#include "passes/fuse/affine.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

using Form = ConstantStep::Form;

/// Whether the smaller constant simply repeats along the larger.
bool repeats_along(const Shape& smaller, const Shape& larger) {
  const Ints& sizes = smaller.sizes();
  const auto first = std::find_if(sizes.begin(), sizes.end(), [](int size) { return size != 1; });
  return smaller.elements() > 0 && sizes.end() - first <= larger.rank() &&
         std::equal(sizes.rbegin(), std::make_reverse_iterator(first), larger.sizes().rbegin());
}

/// Whether, with the factor moved ahead of the addend, one of them could merge further.
bool gains_by_swapping(const Rewriter& rewriter, const ConstantStep& shift, const ConstantStep& scale) {
  const Graph& graph = rewriter.graph();
  const auto after = as_constant_step(graph, rewriter.sole_reader(scale.output));
  if (after && after->form == Form::Shift && scale.activation == Activation::None) return true;
  const Operator* source = graph.producer(shift.input);
  if (!source || fused_activation(*source) != Activation::None || !rewriter.is_private(shift.input, *shift.op)) {
    return false;
  }
  const auto before = as_constant_step(graph, source);
  const auto layer = as_convolution(graph, source);
  return (before && before->form == Form::Scale) || (layer && graph[layer->weights].is_constant());
}

Operator step_for(Edit& edit, Form form, TensorId input, Tensor constant, const ConstantStep& last) {
  const auto operation = form == Form::Scale ? Arithmetic::Form::Mul : Arithmetic::Form::Add;
  return operator_for(edit, Arithmetic{operation, input, edit.add(std::move(constant)), last.output, last.activation});
}

void fuse(Rewriter& rewriter, SizeGuard& size, const ConstantStep& first, const ConstantStep& second) {
  const Graph& graph = rewriter.graph();
  const Operator& root = *second.op;
  const bool swaps = first.form != second.form;
  if (swaps && (first.form == Form::Scale || !gains_by_swapping(rewriter, first, second))) return;

  const Tensor* smaller = &graph[first.constant];
  const Tensor* larger = &graph[second.constant];
  if (smaller->shape.elements() > larger->shape.elements()) std::swap(smaller, larger);
  // A swap keeps the factor, unless it has to be inverted.
  const bool keeps_factor = swaps && !second.is_inverse;
  if (!require_foldable(rewriter, root, first) || !require_foldable(rewriter, root, second) ||
      !rewriter.require(first.activation == Activation::None, root, "an activation lies between the two") ||
      !rewriter.require(repeats_along(smaller->shape, larger->shape), root, "the constants run along different axes") ||
      !rewriter.require_private(first.output, root) ||
      !size.require_room(
          root, larger->bytes() + (swaps && !keeps_factor ? graph[second.constant].bytes() : 0),
          size.freed_by(first.constant, *first.op) + (keeps_factor ? 0 : size.freed_by(second.constant, root)))) {
    return;
  }

  const std::vector<float> a = first.values(graph);
  const std::vector<float> b = second.values(graph);
  std::vector<float> merged(std::max(a.size(), b.size()));
  for (std::size_t i = 0; i < merged.size(); ++i) {
    merged[i] = second.form == Form::Scale ? a[i % a.size()] * b[i % b.size()] : a[i % a.size()] + b[i % b.size()];
  }
  if (first.form == Form::Shift && !require_moderate(rewriter, root, a)) return;
  if (!require_finite(rewriter, root, merged)) return;

  const auto floats = [](const Tensor& like, const std::vector<float>& values) {
    return with_real_values(like, like.shape, values);
  };
  rewriter.rewrite(root, {Exactness::Rounding}, [&](Edit& edit) {
    TensorId input = first.input;
    if (swaps) {
      const TensorId factor = keeps_factor ? second.constant : edit.add(floats(graph[second.constant], b));
      input = edit.emit(Arithmetic{Arithmetic::Form::Mul, input, factor}, second.output);
    }
    edit.replace(root, step_for(edit, first.form, input, floats(*larger, merged), second));
  });
}

void visit(Rewriter& rewriter, SizeGuard& size, const Operator& op) {
  const Graph& graph = rewriter.graph();
  const auto second = as_constant_step(graph, &op);
  if (!second) return;
  if (const auto first = as_constant_step(graph, graph.producer(second->input))) {
    fuse(rewriter, size, *first, *second);
  } else {
    merge_layer_with_factor(rewriter, size, op);
  }
}

const Registration kPass({"fuse-arithmetic-ops", "Reduce a chain of constant factors and addends to one of each",
                          each_operator_within_size<visit>, Exactness::Rounding});

}  // namespace
}  // namespace passlens::passes
