#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/details.h"
#include "formats/options.h"

// What the TFLite reader and writer share: the meaning of the format's codes, and fields that the IR has no place for.
namespace passlens::formats::lite {

const Schema& schema();

/// DataType::Unknown for a code that is newer than the schema.
DataType type_from_code(int code);
std::optional<std::int8_t> code_of_type(DataType type);

/// An operator's options are in one of two unions, since the first ran out of numbers.
struct OptionTables {
  StoredUnion first;
  StoredUnion second;
};
const EnumType& first_union();
const EnumType& second_union();
/// The table that runtimes look for on an operator of that kind.
OptionTables option_tables_of(Kind kind);

struct TensorDetails : FileDetails {
  struct Variant {
    Ints shape;
    std::int8_t type = 0;
    bool has_rank = false;
  };

  bool has_rank = true;
  std::int8_t type_code = 0;
  std::vector<Variant> variants;

  /// The member of QuantizationDetails, and those of its fields that Quantization lacks.
  StoredUnion scheme;
  Attributes scheme_fields;
  /// The members of SparseIndexVector for the segments and the indices of each dimension.
  std::vector<std::pair<std::uint8_t, std::uint8_t>> index_types;

  /// The rest holds for this tensor alone, and not for copies that passes make of it.
  TensorId id = TensorId::None;
  std::uint32_t external_buffer = 0;
  /// The buffer of an input or of a result, which is no constant for all that.
  Constant overwritten_data;
  /// The field `shape` of a file that marks dynamic axes there, as some converters do.
  Ints open_sizes;
};

struct OperatorDetails : FileDetails {
  /// The rest holds only while the operator is of this kind.
  Kind kind = Kind::Unknown;
  int code = 0;
  int version = 1;
  std::string custom_code;
  OptionTables options;
  std::int8_t custom_options_format = 0;
  bool has_custom_options_by_offset = false;
  std::vector<std::uint8_t> mutating_variable_inputs;
  int debug_metadata_index = -1;
};

struct GraphDetails : FileDetails {
  int index = -1;
  int operator_count = 0;
  int debug_metadata_index = -1;
};

struct LiteDetails : ModelDetails {
  std::uint32_t version = 3;
  /// The field `metadata_buffer`, which came before named metadata.
  std::vector<Constant> unnamed_metadata;
  /// Every buffer, if the metadata refers to buffers by their numbers.
  std::vector<Constant> numbered_buffers;
  /// By signature key.
  std::map<std::string, std::string> signature_tags;
  std::vector<Attributes> external_groups;
  std::vector<Attributes> external_buffers;
  /// Bytes after the model that are neither weights nor a zip.
  Constant trailer;
};

}  // namespace passlens::formats::lite
