#include "samples/network.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "formats/model_file.h"
#include "ir/values.h"

namespace passlens::samples {
namespace {

using Form = Convolution::Form;

constexpr float kLargestWeight = 127;
constexpr float kLargestBias = 0.2F;
/// TOSA has no scales, so every activation is taken to have this one.
constexpr float kTosaScale = 1.0F / 32;

Quantization quantization_for(Range range) {
  const float scale = (range.high - range.low) / 255;
  return Quantization::uniform(scale, std::lround(-128 - range.low / scale));
}

Shape weight_shape(Format format, const Layer& layer, int inputs, int outputs) {
  const int kernel = layer.kernel;
  if (layer.form == Form::Dense) return {outputs, inputs};
  if (layer.form != Form::Depthwise) return {outputs, kernel, kernel, inputs};
  return format == Format::Tosa ? Shape{kernel, kernel, inputs, 1} : Shape{1, kernel, kernel, outputs};
}

/// Uniform weights up to this keep the variance of a signal, allowing for the half that a ReLU removes.
float weight_limit(const Layer& layer, int inputs) {
  const int fan_in = layer.kernel * layer.kernel * (layer.form == Form::Depthwise ? 1 : inputs);
  return std::sqrt(4.5F / static_cast<float>(fan_in));
}

Rescale rescale_by(double scale, TensorId input, TensorId output) {
  int exponent = 0;
  const double fraction = std::frexp(scale, &exponent);
  return {input, output, {static_cast<int>(std::ldexp(fraction, 31))}, {31 - exponent}};
}

}  // namespace

TensorId Network::add(Tensor tensor) {
  if (tensor.data) tensor.name = fmt::format("{}/{}_{}", scope_, tensor.name, graph().tensor_slots());
  return GraphBuilder::add(std::move(tensor));
}

TensorId Network::named(TensorId id, std::string_view name) {
  return rename(id, fmt::format("{}/{}", scope_, name));
}

std::vector<float> Network::draw(std::int64_t count, float low, float high) {
  constexpr unsigned kSteps = 10'000;
  std::vector<float> values(count);
  for (float& value : values) value = low + (high - low) * static_cast<float>(random_() % (kSteps + 1)) / kSteps;
  return values;
}

TensorId Network::input(std::string name, const Shape& shape, DataType type) {
  return ranged(add_input(std::move(name), shape, type), {-2, 2});
}

TensorId Network::ranged(TensorId result, Range range) {
  const bool has_scales = format() == Format::Tflite && is_integer(graph()[result].type);
  return has_scales ? quantize_as(result, graph()[result].type, quantization_for(range)) : result;
}

TensorId Network::noise(std::string_view name, const Shape& shape, float low, float high) {
  return named(add(make_constant(DataType::Float32, shape, draw(shape.elements(), low, high))), name);
}

void Network::add_parameters(Convolution& view, const Layer& layer, std::string_view name) {
  const Tensor& input = graph()[view.input];
  const int inputs = input.shape[-1];
  const int outputs = layer.channels == 0 ? inputs : layer.channels;
  const Shape shape = weight_shape(format(), layer, inputs, outputs);
  const float limit = weight_limit(layer, inputs);
  Tensor weights{.type = input.type};
  Tensor bias{.type = is_float(input.type) ? input.type : DataType::Int32};
  if (is_integer(input.type)) {
    const bool is_per_channel = format() == Format::Tflite && layer.form != Form::Dense;
    const float least = limit / kLargestWeight;
    weights.quantization.scales = is_per_channel ? draw(outputs, least, 1.2F * least) : std::vector{least};
    weights.quantization.zero_points.resize(weights.quantization.scales.size());
    bias.quantization = weights.quantization;
    for (float& scale : bias.quantization.scales)
      scale *= input.is_quantized() ? input.quantization.scale() : kTosaScale;
    weights.quantization.axis = is_per_channel && layer.form == Form::Depthwise ? 3 : 0;
  }
  weights = with_real_values(weights, shape, draw(shape.elements(), -limit, limit));
  bias = with_real_values(bias, {outputs}, draw(outputs, -kLargestBias, kLargestBias));
  if (format() == Format::Tosa) weights.quantization = bias.quantization = {};
  view.weights = named(add(std::move(weights)), fmt::format("{}.weight", name));
  view.bias = named(add(std::move(bias)), fmt::format("{}.bias", name));
}

TensorId Network::layer(std::string_view name, TensorId x, const Layer& layer) {
  Convolution view{
      .form = layer.form,
      .input = x,
      .window = {.kernel = {layer.kernel, layer.kernel}, .stride = {layer.stride, layer.stride}, .mode = layer.padding},
      .activation = layer.activation};
  add_parameters(view, layer, name);
  const TensorId result = ranged(apply(name, view), layer.range);
  if (graph()[result].type == graph()[x].type) return result;
  const TensorId narrow = add_like(x, shape_of(result), "");
  return apply(fmt::format("{}/rescale", name),
               rescale_by(weight_limit(layer, shape_of(x)[-1]) / kLargestWeight, result, narrow));
}

TensorId Network::pad(TensorId x, Margin margin, int first_axis) {
  Padding view{
      .input = x, .margins = std::vector<Margin>(4), .fill = static_cast<double>(graph()[x].quantization.zero_point())};
  std::fill_n(view.margins.begin() + first_axis, 2, margin);
  return apply("pad", view);
}

TensorId Network::softmax(TensorId x) {
  const TensorId result =
      apply("softmax", Operator{.kind = Kind::Softmax, .inputs = {x}, .attributes = {{"beta", 1.0}}});
  // The kernel demands exactly this scale.
  return graph()[x].is_quantized() ? quantize_as(result, DataType::Int8, Quantization::uniform(1.0F / 256, -128))
                                   : result;
}

Model Network::model(TensorId output, std::string name) {
  Model built = finish({rename(output, std::move(name))});
  if (format() == Format::Tflite) {
    const TensorId input = built.main().inputs.front();
    built.description = "A Passlens sample with untrained weights.";
    built.signatures = {{"serving_default", 0, {{graph()[input].name, input}}, {{graph()[output].name, output}}}};
    built.metadata = {{"min_runtime_version", Constant(Bytes(16))}};
  }
  return *parse_model(serialize_model(built));
}

}  // namespace passlens::samples
