#include "formats/tosa/vocabulary.h"

#include <tosa_bfbs_generated.h>

#include <algorithm>
#include <array>

namespace passlens::formats::tosa_file {
namespace {

/// By their code in DType.
constexpr std::array kTypes{
    DataType::Unknown,    DataType::Bool,       DataType::Int4,       DataType::Int8,       DataType::Int16,
    DataType::Int32,      DataType::Int48,      DataType::Float32,    DataType::Float16,    DataType::BFloat16,
    DataType::Shape,      DataType::Float8E4M3, DataType::Float8E5M2, DataType::Float6E2M3, DataType::Float6E3M2,
    DataType::Float4E2M1, DataType::Float8E8M0, DataType::Int64,      DataType::MxInt8,
};

}  // namespace

const Schema& schema() {
  static const Schema kSchema(tosa::TosaGraphBinarySchema::data());
  return kSchema;
}

const EnumType& attribute_union() {
  static const EnumType& kUnion = schema().enumeration("Attribute");
  return kUnion;
}

DataType type_from_code(std::uint32_t code) {
  return code < kTypes.size() ? kTypes.at(code) : DataType::Unknown;
}

std::optional<std::uint32_t> code_of_type(DataType type) {
  const auto* found = std::ranges::find(kTypes, type);
  return found == kTypes.end() ? std::nullopt : std::optional(static_cast<std::uint32_t>(found - kTypes.begin()));
}

}  // namespace passlens::formats::tosa_file
