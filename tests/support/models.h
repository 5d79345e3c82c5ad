#pragma once

#include <string>

#include "ir/builder.h"
#include "rewrite/history.h"

namespace passlens::test {

/// A seeded constant with real values in [-1, 1]. An integer type gets a scale and a zero point of 0.
TensorId add_random(Builder& builder, const Shape& shape, DataType type = DataType::Float32);
TensorId add_floats(Builder& builder, const Shape& shape, const std::vector<float>& values);
/// A graph input; an integer one is quantised with scale 0.05 and zero point 3.
TensorId add_signal(GraphBuilder& builder, const Shape& shape, DataType type = DataType::Float32);

/// A layer with seeded weights and bias that fit its input, in the input's type. The window gives the kernel size.
TensorId add_layer(GraphBuilder& builder, Convolution layer, int output_channels);

/// Runs passes, named with commas between them, and throws if one breaks the graph or is rolled back.
History run(Model model, const std::string& passes, const Context& context = {});
/// The main graph's operator types in order, such as "CONV_2D RELU".
std::string types_of(const Model& model);
/// Whether both main graphs give the same outputs on seeded inputs: integers exactly, floats but for rounding.
bool same_outputs(const Model& a, const Model& b);

}  // namespace passlens::test
