#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/data_type.h"
#include "ir/kind.h"

namespace passlens::npu {

/// One NPU operation of an expanded SOFTMAX. It works on stored integers, and saturates to its type.
struct SoftmaxStep {
  /// An operand is the index of an earlier step, or one of these.
  static constexpr int kInput = -1;
  static constexpr int kConstant = -2;
  static constexpr int kAbsent = -3;
  enum class Table : std::uint8_t { None, Exponential, Reciprocal };

  std::string_view name;
  Kind kind = Kind::Unknown;
  int left = kAbsent;
  int right = kAbsent;
  /// The value of the kConstant operand, a scalar.
  std::int32_t constant = 0;
  /// The result is divided by 2 to this power, rounding as TFLite's fixed-point product does.
  int shift = 0;
  /// Then it is looked up in this table.
  Table table = Table::None;
  DataType type = DataType::Int32;
  /// The result has one element for each row of the input, rather than one for each element.
  bool per_row = false;
};

/// The steps in order: 31 for int8 and uint8, 14 for int16, and none for other types. The last gives the result.
/// `input_step` is beta times the input's scale; it changes one constant and not the steps.
std::vector<SoftmaxStep> softmax_recipe(DataType type, double input_step = 1);

}  // namespace passlens::npu
