#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/details.h"
#include "formats/options.h"

// What the TOSA reader and writer share: the meaning of the format's codes, and fields that the IR has no place for.
namespace passlens::formats::tosa_file {

/// The option in which the reader lists the graphs that an operator names. No file holds it.
constexpr std::string_view kSubgraphsOption = "subgraphs";
/// What converters write for an operator that has no source position.
constexpr std::string_view kUnknownLocation = "loc(unknown)";

const Schema& schema();
/// The union of the operators' options. Each member has the number of its operator.
const EnumType& attribute_union();

/// DataType::Unknown for a code that is newer than the schema.
DataType type_from_code(std::uint32_t code);
std::optional<std::uint32_t> code_of_type(DataType type);

struct OperatorDetails : FileDetails {
  /// The code and the options hold only while the operator is of this kind.
  Kind kind = Kind::Unknown;
  std::uint32_t code = 0;
  StoredUnion options;
  std::optional<std::string> location{kUnknownLocation};
};

struct TensorDetails : FileDetails {
  std::uint32_t type_code = 0;
  bool is_unranked = false;
  /// The type and block shape of the scales of a block-scaled tensor, and the scales.
  std::uint32_t scale_type = 0;
  std::uint32_t block_shape = 0;
  Constant scales;

  /// The rest holds for this tensor alone, and not for copies that passes make of it.
  TensorId id = TensorId::None;
  /// It has the type SHAPE, yet is among the tensors and not among the shapes.
  bool is_shape_among_tensors = false;
  std::string variable_name;
  /// The file's bytes, which are padded, and the part of them that became the tensor's data.
  Constant stored;
  Constant data;
  /// The CONST or CONST_SHAPE that made it, and its position among the operators.
  std::shared_ptr<const OperatorDetails> maker;
  int maker_index = -1;
};

struct GraphDetails : FileDetails {
  std::size_t region = 0;
};

struct TosaDetails : ModelDetails {
  Attributes version{
      {"_major", std::int64_t{1}}, {"_minor", std::int64_t{0}}, {"_patch", std::int64_t{0}}, {"_draft", false}};
  std::optional<Attributes> software_version;
  std::optional<Attributes> min_reader_version;
  /// Set if the file has the table `compatibility`.
  std::optional<std::uint64_t> features;
  std::vector<std::string> regions{"main"};
};

}  // namespace passlens::formats::tosa_file
