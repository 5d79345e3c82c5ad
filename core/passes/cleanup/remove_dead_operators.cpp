//   x -> A -> output          x -> A -> output
//   x -> B -> C         =>

#include <algorithm>
#include <vector>

#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

bool is_needed(const Rewriter& rewriter, TensorId tensor) {
  return tensor != TensorId::None && (!rewriter.graph().uses(tensor).empty() || rewriter.is_visible(tensor));
}

void remove_if_dead(Rewriter& rewriter, const Operator& op) {
  if (std::any_of(op.outputs.begin(), op.outputs.end(), [&](TensorId id) { return is_needed(rewriter, id); })) return;
  if (!is_removable(rewriter.graph(), op)) {
    if (!op.outputs.empty()) rewriter.decline(op, "it may have effects besides its unused result");
    return;
  }
  rewriter.rewrite(op, {}, [&](Edit& edit) {
    edit.remove(op);
    edit.proved_by_structure();
  });
}

TensorIds unused_tensors(const Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::vector<bool> is_held(graph.tensor_slots());
  const auto hold = [&](const TensorIds& ids) {
    for (const TensorId id : ids) {
      if (graph.has(id)) is_held[slot(id)] = true;
    }
  };
  hold(graph.inputs);
  for (const Operator* op : graph.operators()) {
    hold(op->outputs);
    hold(op->intermediates);
  }
  const std::vector<const Tensor*> tensors = graph.tensors();
  for (const Tensor* tensor : tensors) {
    if (const auto& blocks = tensor->quantization.blocks) hold({blocks->scales, blocks->zero_points});
  }
  TensorIds unused;
  for (const Tensor* tensor : tensors) {
    if (!is_held[slot(tensor->id)] && !is_needed(rewriter, tensor->id)) unused.push_back(tensor->id);
  }
  return unused;
}

void run(Rewriter& rewriter) {
  rewriter.for_each_operator([&](const Operator& op) { remove_if_dead(rewriter, op); });
  // Unused block-quantised weights hold their scales, which then go in a second round.
  for (TensorIds unused = unused_tensors(rewriter); !unused.empty(); unused = unused_tensors(rewriter)) {
    const bool removed = rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
      for (const TensorId id : unused) edit.remove(id);
      edit.proved_by_structure();
    });
    if (!removed) return;
  }
}

const Registration kPass({"remove-dead-operators", "Remove operators and tensors that no output depends on", run});

}  // namespace
}  // namespace passlens::passes
