#include "ir/builder.h"

#include "base/error.h"
#include "base/text.h"
#include "ir/shape_inference.h"
#include "ir/values.h"
#include "ir/verifier.h"

namespace passlens {
namespace {

/// The operand whose type and name a result takes after.
TensorId main_input(const Graph& graph, const Operator& op) {
  if (op.kind == Kind::TransposeConv) return op.input(2);
  const bool prefers_second =
      has_trait(op.kind, kBroadcasts) && op.input(1) != TensorId::None && graph[op.input()].is_constant();
  return op.input(prefers_second ? 1 : 0);
}

}  // namespace

TensorId Builder::add_like(TensorId like, const Shape& shape, std::string_view suffix) {
  const Tensor& model = graph()[like];
  // Names would otherwise grow with every operator of a chain.
  constexpr std::size_t kLongestStem = 120;
  const std::size_t stem =
      model.name.size() > kLongestStem ? model.name.find_last_of("/;", kLongestStem) : model.name.size();
  return add(Tensor{.name = model.name.substr(0, stem).append(suffix),
                    .type = model.type,
                    .shape = shape,
                    .quantization = model.quantization});
}

TensorId Builder::add_indices(const Ints& values, std::string name) {
  Tensor tensor = make_ints(values, format() == Format::Tosa ? DataType::Shape : DataType::Int32);
  tensor.name = std::move(name);
  return add(std::move(tensor));
}

TensorId Builder::emit(Operator op, TensorId like) {
  if (op.output() == TensorId::None) {
    op.outputs = {TensorId::None};
    const auto shapes = infer_shapes(op, operands_of(graph(), op));
    if (!shapes) fail("the shape of a new {} cannot be inferred", op.type_name());
    const TensorId model = like == TensorId::None ? main_input(graph(), op) : like;
    op.outputs = {add_like(model, shapes->at(0), "/" + lower_case(op.type_name()))};
  }
  const TensorId output = op.output();
  add(std::move(op));
  return output;
}

TensorId GraphBuilder::add(Tensor tensor) {
  if (tensor.name.empty()) tensor.name = fmt::format("tensor_{}", graph_.tensor_slots());
  return graph_.add(std::move(tensor));
}

OperatorId GraphBuilder::add(Operator op) {
  op.file_index = graph_.operator_count();
  op.origins = {op.file_index};
  return graph_.add(std::move(op));
}

TensorId GraphBuilder::add_input(std::string name, const Shape& shape, DataType type, Quantization quantization) {
  graph_.inputs.push_back(
      add(Tensor{.name = std::move(name), .type = type, .shape = shape, .quantization = std::move(quantization)}));
  return graph_.inputs.back();
}

TensorId GraphBuilder::rename(TensorId id, std::string name) {
  auto tensor = std::make_shared<Tensor>(graph_[id]);
  tensor->name = std::move(name);
  graph_.put(std::move(tensor));
  return id;
}

TensorId GraphBuilder::quantize_as(TensorId id, DataType type, Quantization quantization) {
  auto tensor = std::make_shared<Tensor>(graph_[id]);
  tensor->type = type;
  tensor->quantization = std::move(quantization);
  graph_.put(std::move(tensor));
  return id;
}

Model GraphBuilder::finish(TensorIds outputs) {
  graph_.set_outputs(std::move(outputs));
  verify_structure(graph_);
  for (const Operator* op : graph_.operators()) {
    if (const auto cause = find_inconsistency(graph_, *op)) fail("{}: {}", op->label(), *cause);
  }
  return {.format = format_, .graphs = {std::make_shared<const Graph>(graph_)}};
}

}  // namespace passlens
