#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "ir/builder.h"

namespace passlens::samples {

/// The real values that a quantised result is given room for.
struct Range {
  float low = -4;
  float high = 4;
};
constexpr Range kRelu6Range{0, 6};

struct Layer {
  Convolution::Form form = Convolution::Form::Plain;
  /// Of the result; 0 keeps those of the input.
  int channels = 0;
  int kernel = 1;
  int stride = 1;
  Window::Mode padding = Window::Mode::Valid;
  Activation activation = Activation::None;
  Range range{};
};

/// Builds a network with seeded weights, scaled so that signals keep their strength from layer to layer.
/// The type of its input decides whether it is float or int8.
class Network : public GraphBuilder {
 public:
  using GraphBuilder::GraphBuilder;

  /// Names what is added from now on, as in "features/3".
  void enter(std::string scope) { scope_ = std::move(scope); }

  using GraphBuilder::add;
  /// Puts the constants that the builders make, such as permutations, in the scope.
  TensorId add(Tensor tensor) override;

  TensorId input(std::string name, const Shape& shape, DataType type);
  /// Adds the operator for a view, and names its result within the scope.
  template <typename View>
  TensorId apply(std::string_view name, const View& view) {
    return named(emit(view), name);
  }
  /// Gives a quantised result room for another range.
  TensorId ranged(TensorId result, Range range);

  /// Float values spread evenly over an interval.
  TensorId noise(std::string_view name, const Shape& shape, float low, float high);
  TensorId scalar(std::string_view name, float value) { return noise(name, {}, value, value); }

  /// On an NHWC input, or a matrix if the layer is dense. In TOSA a RESCALE follows.
  TensorId layer(std::string_view name, TensorId x, const Layer& layer);
  /// Pads height and width with real zeros. They are the two axes from `first_axis` on.
  TensorId pad(TensorId x, Margin margin, int first_axis = 1);
  TensorId to_nhwc(TensorId x) { return apply("to_nhwc", Permutation{.input = x, .order = {0, 2, 3, 1}}); }
  TensorId to_nchw(TensorId x) { return apply("to_nchw", Permutation{.input = x, .order = {0, 3, 1, 2}}); }
  TensorId reshape(std::string_view name, TensorId x, const Shape& shape) { return apply(name, ReshapeTo{x, shape}); }
  TensorId softmax(TensorId x);

  const Shape& shape_of(TensorId x) const { return graph()[x].shape; }
  /// The model with that output, as a reader would give it.
  Model model(TensorId output, std::string name);

 private:
  TensorId named(TensorId id, std::string_view name);
  std::vector<float> draw(std::int64_t count, float low, float high);
  void add_parameters(Convolution& view, const Layer& layer, std::string_view name);

  std::string scope_;
  // The engine's sequence, unlike a distribution's, is the same on every platform.
  std::mt19937 random_{1};
};

Model make_float_classifier();
Model make_int8_classifier();
Model make_tosa_classifier();

}  // namespace passlens::samples
