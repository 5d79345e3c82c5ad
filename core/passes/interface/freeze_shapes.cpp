// input ?x49x10 -> ...   becomes   input 1x49x10 -> ...
//
// TFLite Micro and Vela cannot resize, so their pipelines do this without being asked.

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "eval/evaluator.h"
#include "ir/shape_inference.h"
#include "ir/values.h"
#include "passes/interface/ports.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// Carries fixed sizes, and the short lists that are computed from them, through the graph.
class Propagation {
 public:
  explicit Propagation(Edit& edit) : edit_(edit), graph_(edit.graph()) {}

  void freeze(TensorId id, const Shape& shape) {
    if (graph_[id].shape == shape) return;
    Tensor tensor = graph_[id];
    sizes_changed_ = sizes_changed_ || tensor.shape.sizes() != shape.sizes();
    tensor.shape = shape;
    edit_.update(std::move(tensor));
  }

  void visit(const Operator& op) {
    if (family_of(op.kind) == Family::Opaque) return;
    std::vector<const Tensor*> operands = operands_of(graph_, op);
    for (const Tensor*& operand : operands) {
      if (operand != nullptr && values_.contains(operand->id)) operand = &values_.at(operand->id);
    }
    const auto shapes = infer_shapes(op, operands);
    if (!shapes || shapes->size() != op.outputs.size() || !std::ranges::all_of(*shapes, &Shape::is_static)) return;
    for (std::size_t i = 0; i < shapes->size(); ++i) freeze(op.outputs[i], (*shapes)[i]);
    learn_value(op, operands);
  }

  bool sizes_changed() const { return sizes_changed_; }

 private:
  void learn_value(const Operator& op, const std::vector<const Tensor*>& operands) {
    if (op.outputs.size() != 1 || !is_pure(graph_, op) || graph_[op.output()].shape.elements() > limits::kRank) return;
    if (op.kind == Kind::Shape) {
      if (operands.front()->shape.is_static())
        values_[op.output()] = make_ints(operands.front()->shape.sizes(), graph_[op.output()].type);
    } else if (std::ranges::all_of(
                   operands, [](const Tensor* operand) { return operand != nullptr && operand->is_constant(); })) {
      try {
        values_[op.output()] = eval::evaluate(graph_, op, operands).front();
      } catch (const eval::Unsupported&) {
        // What depends on it stays dynamic.
      }
    }
  }

  Edit& edit_;
  const Graph& graph_;
  std::unordered_map<TensorId, Tensor> values_;
  bool sizes_changed_ = false;
};

bool has_open_batch(const Shape& shape) {
  return shape.rank() > 0 && shape.is_dynamic(0) && shape[0] > 0;
}

void freeze_batch(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const auto open = std::ranges::find_if(graph.inputs, [&](TensorId id) { return has_open_batch(graph[id].shape); });
  if (open == graph.inputs.end()) return;
  const int batch = graph[*open].shape[0];
  const Claim claim{.exactness = rewriter.context().runtime == Runtime::Any ? Exactness::Interface : Exactness::Exact,
                    .gain = fmt::format("it would fix the batch at {}", batch)};
  rewriter.rewrite(nullptr, claim, [&](Edit& edit) {
    Propagation propagation(edit);
    for (const TensorId input : graph.inputs) {
      const Shape& shape = graph[input].shape;
      if (has_open_batch(shape)) propagation.freeze(input, shape.with(0, shape[0]));
    }
    for (const Operator* op : graph.operators()) propagation.visit(*op);
    if (!propagation.sizes_changed()) edit.proved_by_structure();
    edit.tell_user(fmt::format("The batch is now fixed at {}.", batch));
  });
}

bool gives_same_shape(const Graph& graph, const Operator& a, const Operator& b) {
  return b.kind == Kind::TransposeConv && graph[b.output()].shape.is_static() &&
         graph[a.output()].shape == graph[b.output()].shape;
}

/// An input that only tells a transposed convolution the shape that the file has stored anyway.
void freeze_shape_input(Rewriter& rewriter, TensorId id) {
  const Graph& graph = rewriter.graph();
  const Operator* reader = common_reader(rewriter, id, gives_same_shape);
  if (reader == nullptr) return;
  const Shape& shape = graph[reader->output()].shape;
  rewriter.rewrite(*reader,
                   {.exactness = Exactness::Interface, .gain = "it would fix the output shape at " + shape.text()},
                   [&](Edit& edit) {
                     Tensor constant = graph[id];
                     constant.data = make_ints(shape.sizes(), constant.type).data;
                     edit.tell_user(fmt::format("Input '{}' is gone: the shape that it gave is fixed at {}.",
                                                printable(constant.name), shape.text()));
                     edit.update(std::move(constant));
                     TensorIds inputs = graph.inputs;
                     std::erase(inputs, id);
                     edit.set_interface(std::move(inputs), graph.outputs());
                     edit.proved_by_structure();
                   });
}

void freeze_shapes(Rewriter& rewriter) {
  if (!is_entry_point(rewriter)) return;
  freeze_batch(rewriter);
  for (const TensorId input : TensorIds(rewriter.graph().inputs)) freeze_shape_input(rewriter, input);
}

const Registration kPass({"freeze-shapes", "Fix a dynamic batch, or a shape given as an input, at its stored size",
                          freeze_shapes, Exactness::Interface});

}  // namespace
}  // namespace passlens::passes
