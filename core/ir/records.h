#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/attributes.h"
#include "ir/constant.h"
#include "ir/data_type.h"
#include "ir/kind.h"
#include "ir/shape.h"

namespace passlens {

/// Ids count from 0 within one graph. They are stable across edits and never reused. On reading a .tflite they
/// equal the indices in the file.
enum class TensorId : std::int32_t { None = -1 };
enum class OperatorId : std::int32_t { None = -1 };
using TensorIds = std::vector<TensorId>;
using OperatorIds = std::vector<OperatorId>;

/// For tables indexed by id.
constexpr std::size_t slot(TensorId id) {
  return static_cast<std::size_t>(id);
}
constexpr std::size_t slot(OperatorId id) {
  return static_cast<std::size_t>(id);
}

/// Fields of a file that mean nothing outside its format. The reader derives from this; the writer puts them back.
struct FileDetails {
  virtual ~FileDetails() = default;
};

/// Labelled remarks, such as an NPU block type, for the inspector and the dumps. No file holds them.
using Notes = std::vector<std::pair<std::string, std::string>>;

/// real = scale * (stored - zero_point), for the whole tensor or for each index along `axis`.
struct Quantization {
  /// Scales and zero points for blocks of elements, held in other tensors.
  struct Blocks {
    TensorId scales = TensorId::None;
    TensorId zero_points = TensorId::None;
    int size = 0;
    bool operator==(const Blocks&) const = default;
  };

  std::vector<float> scales{};
  std::vector<std::int64_t> zero_points{};
  /// As in the file, so possibly out of range; channel_axis() in values.h is safe.
  int axis = 0;
  /// The observed range, which runtimes ignore.
  std::vector<float> minimums{};
  std::vector<float> maximums{};
  std::optional<Blocks> blocks{};

  static Quantization uniform(float scale, std::int64_t zero_point) { return {{scale}, {zero_point}}; }

  bool empty() const { return scales.empty() && !blocks; }
  bool is_per_channel() const { return scales.size() > 1; }
  /// A single value serves every channel. Without any, the scale is 1 and the zero point 0.
  float scale(std::size_t channel = 0) const {
    return scales.empty() ? 1.0F : scales[channel < scales.size() ? channel : 0];
  }
  std::int64_t zero_point(std::size_t channel = 0) const {
    return zero_points.empty() ? 0 : zero_points[channel < zero_points.size() ? channel : 0];
  }
  /// Whether stored values stand for the same real values under both.
  bool means_the_same_as(const Quantization& other) const;
  bool operator==(const Quantization&) const = default;
};

/// How the values of a sparse constant are laid out, as in TFLite.
struct Sparsity {
  struct Dimension {
    bool is_dense = true;
    int dense_size = 0;
    Ints segments;
    Ints indices;
    bool operator==(const Dimension&) const = default;
  };

  Ints traversal_order;
  Ints block_map;
  std::vector<Dimension> dimensions;
  bool operator==(const Sparsity&) const = default;
};

struct Tensor {
  TensorId id = TensorId::None;
  std::string name{};
  DataType type = DataType::Float32;
  Shape shape{};
  Quantization quantization{};
  /// Set for a constant, which has no producer in either format.
  Constant data{};
  std::shared_ptr<const Sparsity> sparsity{};
  /// State that operators update in place and that lasts from call to call.
  bool is_variable = false;
  /// The file's shape signature where `shape` cannot restate it: it has no dynamic axis, or contradicts the sizes.
  /// The rewriter clears it when the shape changes.
  Ints stored_signature{};
  Notes notes{};
  std::shared_ptr<const FileDetails> details{};

  bool is_constant() const { return static_cast<bool>(data) && !is_variable; }
  bool is_quantized() const { return is_integer(type) && !quantization.empty(); }
  /// Bytes of the dense tensor at its stored shape.
  std::int64_t bytes() const { return (shape.elements() * bits_of(type) + 7) / 8; }
};

/// Whether a stored value means the same in both: equal type and quantisation.
bool same_encoding(const Tensor& a, const Tensor& b);
/// Whether one can stand in for the other: equal encoding and shape.
bool same_form(const Tensor& a, const Tensor& b);

/// Why an operator's kind is Kind::Doubtful, and what the file says that it is.
struct Doubt {
  Kind kind = Kind::Unknown;
  std::string reason;
};

struct Operator {
  OperatorId id = OperatorId::None;
  Kind kind = Kind::Unknown;
  /// An absent optional input is TensorId::None.
  TensorIds inputs{};
  TensorIds outputs{};
  Attributes attributes{};
  /// Tensors that only carry the quantisation of inner values, as in an integer LSTM.
  TensorIds intermediates{};
  /// The name of a custom operator, or a label for an unknown one.
  std::string custom_name{};
  Constant custom_options{};
  /// The version in the file. The rewriter sets 0 on what it touches, and the writer then works out what is needed.
  int version = 0;
  /// The position in the file as loaded, or -1 for an operator that a pass made.
  int file_index = -1;
  /// The file_index of every operator that this one came from, sorted.
  Ints origins{};
  /// Operators that a pass made as one unit, such as a strip, share a label and are drawn as a group.
  std::string group{};
  Notes notes{};
  std::shared_ptr<const Doubt> doubt{};
  std::shared_ptr<const FileDetails> details{};

  /// TensorId::None past the end.
  TensorId input(std::size_t index = 0) const { return index < inputs.size() ? inputs[index] : TensorId::None; }
  TensorId output(std::size_t index = 0) const { return index < outputs.size() ? outputs[index] : TensorId::None; }
  /// The kind that the file states, even if it is doubted. For writing, showing and running.
  Kind declared_kind() const { return doubt ? doubt->kind : kind; }
  /// The declared kind's name, such as "CONV_2D" or "CUSTOM".
  std::string_view type_name() const { return info_of(declared_kind()).name; }
  /// The type name, or the name that the file gives a custom or composite operator.
  std::string_view title() const;
  /// "CONV_2D #12", for messages.
  std::string label() const;
};

/// Indices of the subgraphs that an operator calls. For TOSA the reader lists them in the option `subgraphs`.
Ints called_subgraphs(const Operator& op);

}  // namespace passlens
