#pragma once

#include <flatbuffers/reflection_generated.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace passlens::formats {

struct TableType;

/// An enumeration, or a union, whose members are then tables.
struct EnumType {
  struct Member {
    std::string_view name;
    std::int64_t value = 0;
    const TableType* table = nullptr;
  };

  std::vector<Member> members;

  /// Null if there is no such member.
  const Member* find(std::int64_t value) const;
  const Member* find(std::string_view name) const;
  /// The table of a union's member; null for NONE and for a member that is newer than the schema.
  const TableType* table_of(std::int64_t value) const;
};

struct Field {
  std::string_view name;
  flatbuffers::voffset_t offset = 0;
  bool is_vector = false;
  bool is_deprecated = false;
  /// Of the elements, for a vector.
  reflection::BaseType type = reflection::None;
  std::size_t size = 0;
  std::int64_t default_integer = 0;
  double default_real = 0;
  const EnumType* enumeration = nullptr;
  const TableType* table = nullptr;

  /// A table, a union, or a vector of tables or of strings.
  bool holds_records() const { return table || type == reflection::Union || (is_vector && type == reflection::String); }
  bool is_real() const { return type == reflection::Float || type == reflection::Double; }
};

/// Which member a union holds. The field with that number comes just before the union's own.
inline std::uint8_t union_member(const flatbuffers::Table& table, const Field& field) {
  return table.GetField<std::uint8_t>(
      static_cast<flatbuffers::voffset_t>(field.offset - sizeof(flatbuffers::voffset_t)), 0);
}

struct TableType {
  std::string_view name;
  /// In the order of their slots.
  std::vector<Field> fields;
};

/// A binary schema, indexed for fast walks. Its bytes must last as long as the program, since names point into them.
class Schema {
 public:
  explicit Schema(const std::uint8_t* binary);
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  const TableType& root() const { return *root_; }
  /// By its name without the namespace.
  const TableType& table(std::string_view name) const;
  const EnumType& enumeration(std::string_view name) const;

 private:
  Field make_field(const reflection::Field& source) const;

  const reflection::Schema* source_;
  std::vector<TableType> tables_;
  std::vector<EnumType> enums_;
  const TableType* root_ = nullptr;
};

}  // namespace passlens::formats
