#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "formats/schema.h"
#include "ir/attributes.h"

// Flat tables as Attributes and back, by reflection, so that no operator needs code of its own.
namespace passlens::formats {

/// Every scalar of a verified table, and each string and vector that is present. Inner tables are left out.
Attributes read_attributes(const void* stored_table, const TableType& type);

/// Throws Error for an attribute that the table has no field for, or a value that its field cannot hold.
flatbuffers::Offset<void> write_attributes(flatbuffers::FlatBufferBuilder& builder, const Attributes& attributes,
                                           const TableType& type);

/// One member of a union of options, as a file has it.
struct StoredUnion {
  std::uint8_t type = 0;
  /// Some files state a type and no table.
  bool has_table = false;
};

/// Sets `attributes` from the table of a union, if it has one that the schema knows.
StoredUnion read_union(std::uint8_t type, const void* table, const EnumType& members, Attributes& attributes);
/// The table of a union, or a null offset if there is none.
flatbuffers::Offset<void> write_union(flatbuffers::FlatBufferBuilder& builder, StoredUnion stored,
                                      const EnumType& members, const Attributes& attributes);

inline std::string text_of(const flatbuffers::String* text) {
  return text ? text->str() : std::string();
}

/// An absent vector counts as empty. Many files do not align 64-bit elements, hence the copy by bytes.
template <typename Number>
std::vector<Number> numbers_of(const flatbuffers::Vector<Number>* stored) {
  std::vector<Number> numbers(stored ? stored->size() : 0);
  if (!numbers.empty()) std::memcpy(numbers.data(), stored->Data(), numbers.size() * sizeof(Number));
  return numbers;
}

/// The tables or strings of a vector, which may be absent.
template <typename Item>
std::vector<const Item*> items_of(const flatbuffers::Vector<flatbuffers::Offset<Item>>* stored) {
  std::vector<const Item*> items(stored ? stored->size() : 0);
  for (unsigned index = 0; index < items.size(); ++index) items[index] = stored->Get(index);
  return items;
}

/// A vector that is left out of its table when empty.
template <typename Item>
auto unless_empty(flatbuffers::FlatBufferBuilder& builder, const std::vector<Item>& items) {
  return items.empty() ? flatbuffers::Offset<flatbuffers::Vector<Item>>() : builder.CreateVector(items);
}

}  // namespace passlens::formats
