// RESHAPE -> elementwise operators   =>   elementwise operators -> RESHAPE
//
// Only where that lets another pass go on: the reshape then meets another, or the operators meet a layer.
#include "ir/values.h"
#include "passes/constants.h"
#include "passes/each_operator.h"
#include "passes/never_worse.h"
#include "passes/permute/movement.h"

namespace passlens::passes {
namespace {

constexpr std::size_t kLongestChain = 6;

/// Whether the operator treats each element of `input` alike under either shape: it has no other operands but
/// numbers, or constants along a last axis that the reshape leaves alone.
bool ignores_shape(const Rewriter& rewriter, const Operator& op, TensorId input, const Shape& source) {
  const Graph& graph = rewriter.graph();
  const Shape& shape = graph[input].shape;
  if (op.outputs.size() != 1 || graph[op.output()].shape != shape || !is_pure(graph, op)) return false;
  if (graph[op.output()].quantization.is_per_channel() || family_of(op.kind) == Family::Lowered) return false;
  const bool keeps_last_axis = source.rank() > 0 && shape.rank() > 0 && source[-1] == shape[-1] &&
                               !source.is_dynamic(-1) && !shape.is_dynamic(-1);
  if (has_trait(op.kind, kUnary)) return keeps_last_axis || !op.attributes.flag("per_channel");
  if (op.kind == Kind::Softmax) return keeps_last_axis;
  const auto arithmetic = as_arithmetic(graph, &op);
  if (!arithmetic || arithmetic->left == arithmetic->right) return false;
  const TensorId other = arithmetic->left == input ? arithmetic->right : arithmetic->left;
  if (!is_cheap_to_rearrange(rewriter, other) || stored_constant(graph, other)->quantization.is_per_channel()) {
    return false;
  }
  const Shape& constant = graph[other].shape;
  return constant.elements() == 1 || (keeps_last_axis && constant.elements() == constant[-1]);
}

bool could_fuse(const Graph& graph, const Operator* layer, const Operator& op) {
  if (!as_convolution(graph, layer) || fused_activation(*layer) != Activation::None) return false;
  const auto arithmetic = as_arithmetic(graph, &op);
  if (!arithmetic) return as_clamp(graph, &op) && same_encoding(graph[op.input()], graph[op.output()]);
  return is_float(graph[arithmetic->output].type) &&
         (arithmetic->form == Arithmetic::Form::Add || arithmetic->form == Arithmetic::Form::Mul);
}

TensorId constant_for(Edit& edit, TensorId id, int rank) {
  const Shape& shape = edit.graph()[id].shape;
  if (shape.rank() == rank || (edit.format() == Format::Tflite && shape.rank() < rank)) return id;
  Ints sizes(static_cast<std::size_t>(rank), 1);
  if (rank > 0) sizes.back() = static_cast<int>(shape.elements());
  return add_rearranged(edit, id, [&](const Tensor& stored) { return reshaped(stored, Shape(sizes)); });
}

void hoist_chain(Edit& edit, const Movement& reshape, const std::vector<const Operator*>& chain) {
  const Graph& graph = edit.graph();
  const Shape& shape = graph[reshape.input].shape;
  TensorId old_value = reshape.output;
  TensorId value = reshape.input;
  for (const Operator* old : chain) {
    edit.place_before(old->id);
    Operator op = *old;
    for (std::size_t index = 0; index < (as_arithmetic(graph, old) ? 2U : 1U); ++index) {
      op.inputs[index] = op.inputs[index] == old_value ? value : constant_for(edit, op.inputs[index], shape.rank());
    }
    old_value = old->output();
    value = op.outputs[0] = edit.add_like(old_value, shape, "/unshaped");
    edit.update(op);
  }
  edit.replace(*reshape.op, operator_for(edit, ReshapeTo{value, graph[old_value].shape, old_value}));
  edit.move_before(reshape.op->id, graph.next(chain.back()->id));
}

void hoist(Rewriter& rewriter, const Operator& op) {
  constexpr int kHighestSafeRank = 4;
  const Graph& graph = rewriter.graph();
  const auto reshape = as_movement(graph, &op);
  if (!reshape || !reshape->only_reshapes() || !sizes_of(graph[reshape->output].shape)) return;
  const Shape& source = graph[reshape->input].shape;

  std::vector<const Operator*> chain;
  const Operator* next = rewriter.sole_reader(reshape->output);
  for (TensorId value = reshape->output; next != nullptr && chain.size() < kLongestChain;) {
    if (!ignores_shape(rewriter, *next, value, source)) break;
    chain.push_back(next);
    value = next->output();
    next = rewriter.sole_reader(value);
  }
  if (chain.empty() || source.rank() > kHighestSafeRank) return;

  const auto following = as_movement(graph, next);
  if (!following || !following->only_reshapes()) {
    const bool meets_layer =
        rewriter.is_private(reshape->input, op) && could_fuse(graph, graph.producer(reshape->input), *chain.front());
    if (!rewriter.require(meets_layer, op, "moving it would bring no two operators together")) return;
    chain.resize(1);
  }
  rewrite_unless_worse(rewriter, op, {}, [&](Edit& edit) { hoist_chain(edit, *reshape, chain); });
}

const Registration kPass({"hoist-above-reshape",
                          "Move elementwise operators before a reshape that keeps them from merging",
                          each_operator<hoist>});

}  // namespace
}  // namespace passlens::passes
