#include "formats/tflite/vocabulary.h"

#include <tflite_bfbs_generated.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace passlens::formats::lite {
namespace {

/// By their code in TensorType.
constexpr std::array kTypes{
    DataType::Float32, DataType::Float16,    DataType::Int32,      DataType::UInt8,     DataType::Int64,
    DataType::String,  DataType::Bool,       DataType::Int16,      DataType::Complex64, DataType::Int8,
    DataType::Float64, DataType::Complex128, DataType::UInt64,     DataType::Resource,  DataType::Variant,
    DataType::UInt32,  DataType::UInt16,     DataType::Int4,       DataType::BFloat16,  DataType::Int2,
    DataType::UInt4,   DataType::Float8E4M3, DataType::Float8E5M2,
};

/// Most tables are named after their operator, as Conv2DOptions is after CONV_2D. These are the others.
std::string_view table_stem_of(Kind kind) {
  switch (kind) {
    case Kind::AveragePool2D:
    case Kind::L2Pool2D:
    case Kind::MaxPool2D: return "Pool2D";
    case Kind::Mean:
    case Kind::Sum:
    case Kind::ReduceProd:
    case Kind::ReduceMax:
    case Kind::ReduceMin:
    case Kind::ReduceAny:
    case Kind::ReduceAll: return "Reducer";
    case Kind::Maximum:
    case Kind::Minimum: return "MaximumMinimum";
    case Kind::RandomStandardNormal:
    case Kind::RandomUniform:
    case Kind::Multinomial: return "Random";
    case Kind::L2Normalization: return "L2Norm";
    case Kind::UnidirectionalSequenceRnn: return "SequenceRNN";
    case Kind::Conv3DTranspose: return "Conv3D";
    default: return info_of(kind).name;
  }
}

std::string without_case_or_underscores(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, '_');
  return letters;
}

std::vector<OptionTables> index_option_tables() {
  std::map<std::string, OptionTables> by_name;
  for (const EnumType::Member& member : first_union().members) {
    by_name[without_case_or_underscores(member.name)].first = {static_cast<std::uint8_t>(member.value), true};
  }
  for (const EnumType::Member& member : second_union().members) {
    by_name[without_case_or_underscores(member.name)].second = {static_cast<std::uint8_t>(member.value), true};
  }
  std::vector<OptionTables> by_code;
  for (const EnumType::Member& member : schema().enumeration("BuiltinOperator").members) {
    const Kind kind = kind_from_code(Format::Tflite, member.value);
    by_code.push_back(by_name[without_case_or_underscores(table_stem_of(kind)) + "options"]);
  }
  return by_code;
}

}  // namespace

const Schema& schema() {
  static const Schema kSchema(tflite::ModelBinarySchema::data());
  return kSchema;
}

DataType type_from_code(int code) {
  return code >= 0 && code < std::ssize(kTypes) ? kTypes.at(code) : DataType::Unknown;
}

std::optional<std::int8_t> code_of_type(DataType type) {
  const auto* found = std::ranges::find(kTypes, type);
  return found == kTypes.end() ? std::nullopt : std::optional(static_cast<std::int8_t>(found - kTypes.begin()));
}

const EnumType& first_union() {
  static const EnumType& kUnion = schema().enumeration("BuiltinOptions");
  return kUnion;
}

const EnumType& second_union() {
  static const EnumType& kUnion = schema().enumeration("BuiltinOptions2");
  return kUnion;
}

OptionTables option_tables_of(Kind kind) {
  static const std::vector<OptionTables> kTables = index_option_tables();
  return family_of(kind) == Family::Tflite ? kTables.at(code_of(kind)) : OptionTables();
}

}  // namespace passlens::formats::lite
