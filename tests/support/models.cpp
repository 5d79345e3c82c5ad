#include "tests/support/models.h"

#include <random>
#include <sstream>

#include "ir/values.h"
#include "ir/verifier.h"
#include "rewrite/check.h"

namespace passlens::test {

TensorId add_random(Builder& builder, const Shape& shape, DataType type) {
  std::mt19937 random(builder.graph().tensor_slots());
  std::vector<float> values(shape.elements());
  for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
  Tensor like{.type = type};
  if (is_integer(type)) like.quantization = Quantization::uniform(1.0F / 127, type == DataType::UInt8 ? 128 : 0);
  Tensor constant = with_real_values(like, shape, values);
  if (builder.format() == Format::Tosa) constant.quantization = {};
  return builder.add(std::move(constant));
}

TensorId add_floats(Builder& builder, const Shape& shape, const std::vector<float>& values) {
  return builder.add(make_constant(DataType::Float32, shape, values));
}

TensorId add_signal(GraphBuilder& builder, const Shape& shape, DataType type) {
  const bool quantized = is_integer(type) && builder.format() == Format::Tflite;
  return builder.add_input(fmt::format("input_{}", builder.graph().inputs.size()), shape, type,
                           quantized ? Quantization::uniform(0.05F, type == DataType::Int16 ? 0 : 3) : Quantization());
}

TensorId add_layer(GraphBuilder& builder, Convolution layer, int output_channels) {
  const Tensor input = builder.graph()[layer.input];
  const bool tosa = builder.format() == Format::Tosa;
  const auto [height, width] = layer.window.kernel;
  const int depth = input.shape[-1];
  Shape shape{output_channels, height, width, depth / layer.groups};
  if (layer.form == Convolution::Form::Dense) shape = {output_channels, depth};
  if (layer.form == Convolution::Form::Depthwise) {
    shape = tosa ? Shape{height, width, depth, output_channels / depth} : Shape{1, height, width, output_channels};
  }
  layer.weights = add_random(builder, shape, input.type == DataType::Int16 ? DataType::Int8 : input.type);
  if (is_float(input.type)) {
    layer.bias = add_random(builder, {output_channels}, input.type);
    return builder.emit(layer);
  }

  Ints offsets(output_channels);
  for (int channel = 0; channel < output_channels; ++channel) offsets[channel] = channel * 7919 % 2001 - 1000;
  const DataType wide = tosa ? DataType::Int48 : DataType::Int64;
  Tensor bias = make_ints(offsets, input.type == DataType::Int16 ? wide : DataType::Int32);
  if (!tosa) bias.quantization = Quantization::uniform(input.quantization.scale() / 127, 0);
  layer.bias = builder.add(std::move(bias));
  const TensorId result = builder.emit(layer);
  if (!tosa)
    return builder.quantize_as(result, input.type,
                               Quantization::uniform(2 * input.quantization.scale(), input.quantization.zero_point()));
  const TensorId narrow = builder.add_like(layer.input, builder.graph()[result].shape, "/rescale");
  return builder.emit(Rescale{.input = result, .output = narrow, .multipliers = {1 << 30}, .shifts = {38}});
}

History run(Model model, const std::string& passes, const Context& context) {
  Recipe recipe{.context = context};
  std::istringstream names(passes);
  for (std::string name; std::getline(names, name, ',');) recipe.entries.push_back({&find_pass(name)});
  History history = run_passes(admit(std::move(model)), std::move(recipe));
  if (!history.failure.empty()) fail("{}", history.failure);
  for (const auto& step : history.steps) {
    if (!step->rolled_back.empty()) fail("{} was rolled back: {}", step->name(), step->rolled_back.front().reason);
  }
  return history;
}

std::string types_of(const Model& model) {
  std::string types;
  for (const Operator* op : model.main().operators()) types.append(types.empty() ? "" : " ").append(op->type_name());
  return types;
}

bool same_outputs(const Model& a, const Model& b) {
  const Verdict verdict = check_equivalence(a, b, {.tolerance = {0, 1e-4}});
  // Outputs that never vary were still compared.
  return verdict.outcome <= Verdict::Outcome::Close || verdict.reason == kNeverVaries;
}

}  // namespace passlens::test
