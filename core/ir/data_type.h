#pragma once

#include <cstdint>
#include <string_view>

namespace passlens {

/// Element types of both formats. TOSA's SHAPE values are stored as 64-bit integers.
enum class DataType : std::uint8_t {
  Float32,
  Float16,
  BFloat16,
  Float64,
  Float8E4M3,
  Float8E5M2,
  Float8E8M0,
  Float6E2M3,
  Float6E3M2,
  Float4E2M1,
  Int2,
  Int4,
  Int8,
  Int16,
  Int32,
  Int48,
  Int64,
  UInt4,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  MxInt8,
  Bool,
  Complex64,
  Complex128,
  String,
  Resource,
  Variant,
  Shape,
  Unknown,
};

/// "float32", "int8".
std::string_view name_of(DataType type);
/// Bits that one element takes in a file; 0 where that is not fixed.
int bits_of(DataType type);
bool is_float(DataType type);
bool is_integer(DataType type);

struct IntegerRange {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};
IntegerRange range_of(DataType type);

}  // namespace passlens
