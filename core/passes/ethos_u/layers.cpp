#include "passes/ethos_u/layers.h"

#include <algorithm>
#include <map>

#include "eval/evaluator.h"
#include "ir/shape_inference.h"
#include "ir/values.h"

namespace passlens::passes {
namespace {

Ints repeated_indices(int count, int copies) {
  Ints indices(static_cast<std::size_t>(count) * copies);
  for (int i = 0; i < std::ssize(indices); ++i) indices[i] = i % count;
  return indices;
}

Tensor result_on_every_level(const Graph& graph, TensorId input, const std::vector<const Operator*>& chain) {
  constexpr int kLevels = 256;
  const Tensor& form = graph[input];
  const int channels = form.shape.rank() == 0 ? 1 : form.shape[-1];
  std::vector<std::int64_t> levels(static_cast<std::size_t>(kLevels) * channels);
  for (std::int64_t i = 0; i < std::ssize(levels); ++i) levels[i] = range_of(form.type).lowest + i / channels;
  std::map<TensorId, Tensor> values{{input, with_stored_integers(form, {1, kLevels, 1, channels}, levels)}};
  for (const Operator* op : chain) {
    std::vector<const Tensor*> operands = operands_of(graph, *op);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (values.contains(op->inputs[i])) operands[i] = &values.at(op->inputs[i]);
    }
    values[op->output()] = eval::evaluate(graph, *op, operands).front();
  }
  return values.at(chain.back()->output());
}

}  // namespace

bool is_8_bit(DataType type) {
  return type == DataType::Int8 || type == DataType::UInt8;
}

bool is_feature_map(const Tensor& tensor) {
  return tensor.shape.rank() == 4 && tensor.shape.is_static() && tensor.shape.elements() > 0 && !tensor.data &&
         (is_8_bit(tensor.type) || tensor.type == DataType::Int16) && tensor.quantization.scales.size() == 1;
}

TensorId add_weights(Edit& edit, TensorId input, const Shape& shape, std::vector<std::int64_t> values, float scale) {
  const bool is_unsigned = edit.graph()[input].type == DataType::UInt8;
  const auto [lowest, highest] = std::ranges::minmax(values);
  const std::int64_t zero_point = is_unsigned ? -std::min<std::int64_t>(lowest, 0) : 0;
  if (is_unsigned ? highest + zero_point > 255 : std::max(-lowest, highest) > 127)
    edit.decline("the factors do not fit 8-bit weights");
  for (std::int64_t& value : values) value += zero_point;
  const Tensor like{.name = edit.graph()[input].name + "/weights",
                    .type = is_unsigned ? DataType::UInt8 : DataType::Int8,
                    .quantization = Quantization::uniform(scale, zero_point)};
  return edit.add(with_stored_integers(like, shape, values));
}

TensorId add_zero_bias(Edit& edit, const Convolution& layer) {
  const Tensor& input = edit.graph()[layer.input];
  const Tensor& weights = edit.graph()[layer.weights];
  Tensor bias = make_ints(Ints(weights.shape[layer.form == Convolution::Form::Depthwise ? 3 : 0]),
                          input.type == DataType::Int16 ? DataType::Int64 : DataType::Int32);
  bias.name = input.name + "/bias";
  for (const float scale : weights.quantization.scales)
    bias.quantization.scales.push_back(input.quantization.scale() * scale);
  bias.quantization.zero_points.resize(bias.quantization.scales.size());
  return edit.add(std::move(bias));
}

TensorId emit_unbiased(Edit& edit, Convolution layer) {
  layer.bias = add_zero_bias(edit, layer);
  return edit.emit(layer);
}

void emit_channel_selection(Edit& edit, TensorId input, const Ints& sources, TensorId output) {
  constexpr std::int64_t kMostWeights = 1 << 20;
  const Shape shape{static_cast<int>(sources.size()), 1, 1, edit.graph()[input].shape[3]};
  if (shape.elements() > kMostWeights) edit.decline("there are too many channels to select with a convolution");
  std::vector<std::int64_t> one_hot(shape.elements());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (sources[i] >= 0) one_hot[i * shape[3] + sources[i]] = 1;
  }
  emit_unbiased(edit,
                {.input = input, .weights = add_weights(edit, input, shape, std::move(one_hot), 1), .output = output});
}

TensorId emit_padded(Edit& edit, Convolution layer, const std::array<Margin, 2>& padding, TensorId like,
                     const Operator& base) {
  const Tensor& input = edit.graph()[layer.input];
  layer.window.set_padding(padding, input.shape);
  if (!can_express(edit.format(), layer.window)) {
    layer.input = edit.emit(Padding{.input = input.id,
                                    .margins = {{}, padding[0], padding[1], {}},
                                    .fill = static_cast<double>(input.quantization.zero_point())});
    layer.window.set_padding({}, input.shape);
  }
  return edit.emit(operator_for(edit, layer, &base), like);
}

TensorId add_repeated_bias(Edit& edit, const Convolution& layer, int copies) {
  if (layer.bias == TensorId::None || copies == 1) return layer.bias;
  return edit.add(gathered(edit.graph()[layer.bias], 0, repeated_indices(layer.output_channels, copies)));
}

TensorId add_restrided_weights(Edit& edit, const Convolution& layer, const std::vector<Ints>& taps,
                               std::array<int, 3> kernel) {
  const Tensor& weights = edit.graph()[layer.weights];
  const int channels = layer.output_channels;
  const Tensor rows = reshaped(weights, {channels, static_cast<int>(weights.shape.elements() / channels)});
  std::vector<std::int64_t> values;
  for (const Ints& sources : taps)
    std::ranges::copy(stored_integers(gathered(rows, 1, sources)), std::back_inserter(values));
  const Tensor like = gathered(rows, 0, repeated_indices(channels, static_cast<int>(taps.size())));
  return edit.add(with_stored_integers(like, {like.shape[0], kernel[0], kernel[1], kernel[2]}, values));
}

void require_same_on_every_level(Edit& edit, TensorId old_input, const std::vector<const Operator*>& old_chain,
                                 TensorId new_input, const std::vector<const Operator*>& new_chain) {
  const Graph& graph = edit.graph();
  if (result_on_every_level(graph, old_input, old_chain).data !=
      result_on_every_level(graph, new_input, new_chain).data) {
    edit.decline("the new form rounds some levels differently");
  }
}

}  // namespace passlens::passes
