#include "ir/data_type.h"

#include <array>
#include <limits>

namespace passlens {
namespace {

enum class Number : std::uint8_t { Float, Signed, Unsigned, Other };

struct TypeInfo {
  std::string_view name;
  int bits;
  Number number;
};

const TypeInfo& info_of(DataType type) {
  using enum Number;
  static constexpr std::array<TypeInfo, static_cast<std::size_t>(DataType::Unknown) + 1> kTypes{{
      {"float32", 32, Float},    {"float16", 16, Float},     {"bfloat16", 16, Float},   {"float64", 64, Float},
      {"float8_e4m3", 8, Float}, {"float8_e5m2", 8, Float},  {"float8_e8m0", 8, Float}, {"float6_e2m3", 6, Float},
      {"float6_e3m2", 6, Float}, {"float4_e2m1", 4, Float},  {"int2", 2, Signed},       {"int4", 4, Signed},
      {"int8", 8, Signed},       {"int16", 16, Signed},      {"int32", 32, Signed},     {"int48", 48, Signed},
      {"int64", 64, Signed},     {"uint4", 4, Unsigned},     {"uint8", 8, Unsigned},    {"uint16", 16, Unsigned},
      {"uint32", 32, Unsigned},  {"uint64", 64, Unsigned},   {"mxint8", 8, Other},      {"bool", 8, Other},
      {"complex64", 64, Other},  {"complex128", 128, Other}, {"string", 0, Other},      {"resource", 0, Other},
      {"variant", 0, Other},     {"shape", 64, Signed},      {"unknown", 0, Other},
  }};
  return kTypes.at(static_cast<std::size_t>(type));
}

}  // namespace

std::string_view name_of(DataType type) {
  return info_of(type).name;
}

int bits_of(DataType type) {
  return info_of(type).bits;
}

bool is_float(DataType type) {
  return info_of(type).number == Number::Float;
}

bool is_integer(DataType type) {
  return info_of(type).number == Number::Signed || info_of(type).number == Number::Unsigned;
}

IntegerRange range_of(DataType type) {
  if (!is_integer(type)) return {0, type == DataType::Bool ? 1 : 0};
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const int bits = bits_of(type);
  if (info_of(type).number == Number::Unsigned) return {0, bits == 64 ? kMost : kMost >> (63 - bits)};
  const std::int64_t highest = kMost >> (64 - bits);
  return {-highest - 1, highest};
}

}  // namespace passlens
