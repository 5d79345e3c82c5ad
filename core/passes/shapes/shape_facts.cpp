#include "passes/shapes/shape_facts.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "ir/shape_inference.h"
#include "ir/values.h"

namespace passlens::passes {
namespace {

constexpr std::int64_t kLongestList = 64;

bool is_short_list(const Tensor& tensor) {
  return (tensor.type == DataType::Int32 || tensor.type == DataType::Int64) && !tensor.is_quantized() &&
         !tensor.is_variable && tensor.shape.is_static() && tensor.shape.elements() <= kLongestList;
}

bool is_size(const Extent& extent) {
  return !extent.is_known() || (extent.offset >= 0 && extent.offset <= std::numeric_limits<int>::max());
}

}  // namespace

ShapeFacts::ShapeFacts(const Graph& graph) : graph_(graph) {
  reads_shapes_ = std::ranges::count(graph.operators(), Kind::Shape, &Operator::kind) > 0;
  for (const Tensor* tensor : graph.tensors()) {
    if (graph.producer(tensor->id) == nullptr) learn_sizes(tensor->id, {}, nullptr);
  }
  for (const Operator* op : graph.operators()) learn(*op);
}

Extents ShapeFacts::sizes(TensorId id) const {
  if (const auto found = sizes_.find(id); found != sizes_.end()) return found->second;
  Extents extents;
  for (const int size : graph_[id].shape.sizes()) extents.push_back(Extent::of(size));
  return extents;
}

std::optional<Extents> ShapeFacts::values(TensorId id) const {
  if (const auto found = values_.find(id); found != values_.end()) return found->second;
  if (id == TensorId::None || !is_short_list(graph_[id])) return std::nullopt;
  if (graph_[id].shape.elements() == 0) return Extents{};
  if (!graph_[id].is_constant()) return std::nullopt;
  Extents extents;
  for (const std::int64_t number : stored_integers(graph_[id])) extents.push_back(Extent::of(number));
  return extents;
}

Shape ShapeFacts::refined_shape(TensorId id) const {
  Shape shape = graph_[id].shape;
  const Extents extents = sizes(id);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const Extent& extent = extents[axis];
    if (shape.is_dynamic(axis) && extent.is_known()) shape = shape.with(axis, static_cast<int>(extent.offset));
  }
  return shape;
}

void ShapeFacts::learn(const Operator& op) {
  const auto is_open = [&](TensorId id) { return id != TensorId::None && !graph_[id].shape.is_static(); };
  const auto has_facts = [&](TensorId id) { return sizes_.contains(id) || values_.contains(id); };
  const bool is_understood = family_of(op.kind) == Family::Tflite && !op.inputs.empty() && !op.outputs.empty() &&
                             info_of(op.kind).category != Category::Custom;
  const bool matters = op.kind == Kind::Shape || std::any_of(op.inputs.begin(), op.inputs.end(), has_facts) ||
                       std::any_of(op.outputs.begin(), op.outputs.end(), is_open);
  if (!matters && !reads_shapes_) return;

  const auto inferred = is_understood ? inferred_shapes(op) : std::nullopt;
  if (!matters && inferred) return;
  const Guesses guesses = is_understood ? guess_sizes(op) : Guesses{};
  const std::vector<Guesses> values = is_understood ? guess_values(op) : std::vector<Guesses>{};
  for (std::size_t index = 0; index < op.outputs.size(); ++index) {
    const TensorId output = op.outputs[index];
    if (output == TensorId::None) continue;
    learn_sizes(output, guesses, inferred && index < inferred->size() ? &(*inferred)[index] : nullptr);
    if (!is_short_list(graph_[output])) continue;
    Guesses list = index < values.size() ? values[index] : Guesses{};
    if (std::ssize(list) != graph_[output].shape.elements()) list.assign(graph_[output].shape.elements(), std::nullopt);
    Extents& extents = values_[output];
    for (const auto& guess : list) extents.push_back(guess ? *guess : new_unknown());
  }
}

void ShapeFacts::learn_sizes(TensorId id, const Guesses& guesses, const Shape* inferred) {
  const Shape& stated = graph_[id].shape;
  if (inferred != nullptr && inferred->rank() != stated.rank()) inferred = nullptr;
  const bool has_guesses = std::ssize(guesses) == stated.rank();
  // Some tools mark only the model's inputs as dynamic, so inference counts for more than what a tensor states.
  const Shape& trusted = inferred != nullptr ? *inferred : stated;
  // Older files mark no axis as dynamic, even after a custom operator, or one whose result's size depends on values.
  const bool is_unproved = reads_shapes_ && inferred == nullptr && stated.is_static() && graph_.producer(id) != nullptr;
  if (stated.is_static() && trusted.is_static() && !has_guesses && !is_unproved) return;
  Extents extents;
  for (int axis = 0; axis < stated.rank(); ++axis) {
    const auto guess = has_guesses ? guesses[axis] : std::nullopt;
    if (guess && is_size(*guess)) {
      extents.push_back(*guess);
    } else {
      extents.push_back(is_unproved || trusted.is_dynamic(axis) ? new_unknown() : Extent::of(trusted[axis]));
    }
  }
  sizes_[id] = std::move(extents);
}

Extent ShapeFacts::new_unknown() {
  return {1, {unknowns_++}};
}

Tensor ShapeFacts::refined(TensorId id) const {
  Tensor tensor = graph_[id];
  const Extents extents = sizes(id);
  for (int axis = 0; axis < tensor.shape.rank(); ++axis) {
    const bool is_known = extents[axis].is_known();
    const int size = is_known ? static_cast<int>(extents[axis].offset) : tensor.shape[axis];
    tensor.shape = tensor.shape.with(axis, size, !is_known);
  }
  const auto found = values_.find(id);
  if (const auto numbers = found == values_.end() ? std::nullopt : known_numbers(found->second)) {
    tensor.data = with_stored_integers(tensor, tensor.shape, *numbers).data;
  }
  return tensor;
}

std::optional<std::vector<Shape>> ShapeFacts::inferred_shapes(const Operator& op) const {
  try {
    std::vector<Tensor> tensors(op.inputs.size());
    std::vector<const Tensor*> operands(op.inputs.size());
    for (std::size_t index = 0; index < op.inputs.size(); ++index) {
      if (op.inputs[index] != TensorId::None) operands[index] = &(tensors[index] = refined(op.inputs[index]));
    }
    return infer_shapes(op, operands);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace passlens::passes
