#pragma once

#include <array>
#include <optional>

#include "ir/graph.h"

// A view is what an operator means, with its format's spelling removed. as_x() returns nothing for a null operator,
// another kind, or options that are not constant. builders.h turns a view back into an operator.
namespace passlens {

enum class Activation : std::uint8_t { None, Relu, ReluN1To1, Relu6, Tanh, SignBit };

/// The option `fused_activation_function`; None if there is no such option, as always in TOSA.
Activation fused_activation(const Operator& op);
Symbol symbol_of(Activation activation);

/// Limits on real values, infinite where there is none.
struct Bounds {
  float low = 0;
  float high = 0;
  bool operator==(const Bounds&) const = default;
};
/// Nothing for Tanh and SignBit.
std::optional<Bounds> bounds_of(Activation activation);

/// RELU and its variants, or TOSA's CLAMP, whose integer bounds are stored values.
struct Clamp {
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  Bounds bounds{};
};
std::optional<Clamp> as_clamp(const Graph& graph, const Operator* op);

/// Cells added at each end of one axis.
struct Margin {
  int before = 0;
  int after = 0;
  bool operator==(const Margin&) const = default;
};

/// A kernel sliding over the height (index 0) and width (index 1) of an NHWC tensor.
struct Window {
  /// A TFLite operator with Explicit padding is lowered: its option `padding` is EXPLICIT, and `explicit_padding`
  /// holds top, bottom, left and right. TOSA's padding is always Explicit.
  enum class Mode : std::uint8_t { Valid, Same, Explicit };

  std::array<int, 2> kernel{1, 1};
  std::array<int, 2> stride{1, 1};
  std::array<int, 2> dilation{1, 1};
  Mode mode = Mode::Valid;
  /// What the mode comes to at the stored input size. For a transposed convolution, the cells cropped from the full
  /// result, which may be negative. Builders read it only if the mode is Explicit.
  std::array<Margin, 2> padding{};

  /// The dilated kernel size.
  int extent(int axis) const { return (kernel.at(axis) - 1) * dilation.at(axis) + 1; }
  bool pads() const { return padding != std::array<Margin, 2>{}; }
  /// What SAME adds to an input of that size.
  Margin same_margin(int axis, int input_size) const;
  /// Takes explicit padding, as Valid or Same if that is what it equals for this NHWC input.
  void set_padding(const std::array<Margin, 2>& margins, const Shape& input);
};

/// Any linear layer. Its weights may be computed; see stored_constant().
struct Convolution {
  enum class Form : std::uint8_t { Plain, Depthwise, Transposed, Dense };

  Form form = Form::Plain;
  TensorId input = TensorId::None;
  /// Plain and Transposed: [out, h, w, in / groups]. Dense: [out, in].
  /// Depthwise: [1, h, w, out] in TFLite and [h, w, in, out / in] in TOSA, which is the same order of elements.
  TensorId weights = TensorId::None;
  /// May be None. In TOSA it may hold one value for all channels.
  TensorId bias = TensorId::None;
  /// In integer TOSA this is the wide accumulator, which a RESCALE reads.
  TensorId output = TensorId::None;
  Window window{};
  Activation activation = Activation::None;
  /// Dense only: the input's outer axes stay, rather than being flattened.
  bool keeps_dimensions = false;
  /// From the quantisation in TFLite; operands in TOSA, and only there read by the builder.
  int input_zero_point = 0;
  int weight_zero_point = 0;

  // Derived from the shapes; the builder ignores them. A Dense layer's input channels are its weights' columns.
  int input_channels = 0;
  int output_channels = 0;
  int groups = 1;

  /// The channels that the weight at a flat index connects.
  int output_channel_of(std::int64_t weight) const;
  int input_channel_of(std::int64_t weight) const;
};
std::optional<Convolution> as_convolution(const Graph& graph, const Operator* op);

struct Pool {
  enum class Form : std::uint8_t { Max, Average, L2 };

  Form form = Form::Max;
  TensorId input = TensorId::None;
  TensorId output = TensorId::None;
  Window window{};
  Activation activation = Activation::None;
  /// Lowered only, as the option `counts_padding`: padded cells are real zeros that count in an average's divisor.
  bool counts_padding = false;
  /// Operands of TOSA's average pool.
  int input_zero_point = 0;
  int output_zero_point = 0;
};
std::optional<Pool> as_pool(const Graph& graph, const Operator* op);

}  // namespace passlens
