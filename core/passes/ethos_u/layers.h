#pragma once

#include <vector>

#include "rewrite/rewriter.h"

// What passes that restate an operator as quantised convolutions have in common.
namespace passlens::passes {

bool is_8_bit(DataType type);
/// Whether it is a static NHWC tensor of 8 or 16 bits with one scale, as a TFLite convolution takes.
bool is_feature_map(const Tensor& tensor);

/// Adds weights with those integer values and one scale, in the type that suits the input.
/// Declines if a value does not fit.
TensorId add_weights(Edit& edit, TensorId input, const Shape& shape, std::vector<std::int64_t> values, float scale);
/// LiteRT refuses a quantised convolution without a bias.
TensorId add_zero_bias(Edit& edit, const Convolution& layer);
/// Adds the layer with such a bias, and returns its output.
TensorId emit_unbiased(Edit& edit, Convolution layer);
/// Writes `output` with a 1x1 convolution in which channel i is channel sources[i] of `input`, or zero for -1.
void emit_channel_selection(Edit& edit, TensorId input, const Ints& sources, TensorId output);

/// Adds the layer with a PAD before it if TFLite cannot express its padding, and returns its output.
TensorId emit_padded(Edit& edit, Convolution layer, const std::array<Margin, 2>& padding, TensorId like,
                     const Operator& base);
/// The layer's bias, repeated for that many copies of its output channels; None if it has none.
TensorId add_repeated_bias(Edit& edit, const Convolution& layer, int copies);
/// The weights with each output channel repeated likewise, and the taps of each copy rearranged: element
/// [copy][tap] names the old tap, as a flat index over height, width and input channels, or -1 for zero.
TensorId add_restrided_weights(Edit& edit, const Convolution& layer, const std::vector<Ints>& taps,
                               std::array<int, 3> kernel);

/// Runs two chains of elementwise operators on all 256 levels of each channel, and declines unless their last results
/// are equal. The chains read `old_input` and `new_input`.
void require_same_on_every_level(Edit& edit, TensorId old_input, const std::vector<const Operator*>& old_chain,
                                 TensorId new_input, const std::vector<const Operator*>& new_chain);

}  // namespace passlens::passes
