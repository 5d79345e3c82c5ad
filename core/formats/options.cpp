#include "formats/options.h"

#include <flatbuffers/reflection.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"

namespace passlens::formats {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::uoffset_t;

/// One scalar as the file stores it.
struct alignas(std::int64_t) Scalar {
  std::array<std::uint8_t, sizeof(std::int64_t)> bytes{};

  static Scalar at(const std::uint8_t* stored, const Field& field) {
    Scalar scalar;
    std::memcpy(scalar.bytes.data(), stored, field.size);
    return scalar;
  }
  static Scalar of(std::int64_t value, const Field& field) {
    Scalar scalar;
    flatbuffers::SetAnyValueI(field.type, scalar.bytes.data(), value);
    return scalar;
  }
  static Scalar of(double value, const Field& field) {
    Scalar scalar;
    flatbuffers::SetAnyValueF(field.type, scalar.bytes.data(), value);
    return scalar;
  }
  static Scalar default_of(const Field& field) {
    return field.is_real() ? of(field.default_real, field) : of(field.default_integer, field);
  }

  std::int64_t integer(const Field& field) const { return flatbuffers::GetAnyValueI(field.type, bytes.data()); }
  double real(const Field& field) const { return flatbuffers::GetAnyValueF(field.type, bytes.data()); }
  bool operator==(const Scalar&) const = default;
};

Attribute::Value scalar_value(const Scalar& scalar, const Field& field) {
  if (field.is_real()) return scalar.real(field);
  const std::int64_t number = scalar.integer(field);
  if (field.type == reflection::Bool) return number != 0;
  if (const EnumType::Member* member = field.enumeration ? field.enumeration->find(number) : nullptr) {
    return Symbol{member->name};
  }
  return number;
}

/// Numbers stay numbers if any is newer than the enumeration.
Attribute::Value named_if_possible(std::vector<std::int64_t> numbers, const EnumType& enumeration) {
  std::vector<Symbol> symbols;
  for (const std::int64_t number : numbers) {
    const EnumType::Member* member = enumeration.find(number);
    if (!member) return numbers;
    symbols.push_back({member->name});
  }
  return symbols;
}

Attribute::Value vector_value(const flatbuffers::VectorOfAny& stored, const Field& field) {
  if (field.type == reflection::UByte) {
    const auto bytes = std::as_bytes(std::span(stored.Data(), stored.size()));
    return Bytes(bytes.begin(), bytes.end());
  }
  std::vector<double> reals;
  std::vector<std::int64_t> integers;
  for (std::size_t index = 0; index < stored.size(); ++index) {
    const Scalar scalar = Scalar::at(stored.Data() + index * field.size, field);
    field.is_real() ? reals.push_back(scalar.real(field)) : integers.push_back(scalar.integer(field));
  }
  if (field.is_real()) return reals;
  return field.enumeration ? named_if_possible(std::move(integers), *field.enumeration) : std::move(integers);
}

std::optional<Scalar> encode(std::int64_t number, const Field& field) {
  const Scalar scalar = Scalar::of(number, field);
  return field.is_real() || scalar.integer(field) == number ? std::optional(scalar) : std::nullopt;
}

std::optional<Scalar> encode(double number, const Field& field) {
  return field.is_real() ? std::optional(Scalar::of(number, field)) : std::nullopt;
}

std::optional<Scalar> encode(Symbol symbol, const Field& field) {
  const EnumType::Member* member = field.enumeration ? field.enumeration->find(symbol.name) : nullptr;
  return member ? encode(member->value, field) : std::nullopt;
}

std::optional<Scalar> encode_scalar(const Attribute::Value& value, const Field& field) {
  if (const auto* flag = std::get_if<bool>(&value)) return encode(std::int64_t{*flag}, field);
  if (const auto* number = std::get_if<std::int64_t>(&value)) return encode(*number, field);
  if (const auto* number = std::get_if<double>(&value)) return encode(*number, field);
  if (const auto* symbol = std::get_if<Symbol>(&value)) return encode(*symbol, field);
  return std::nullopt;
}

template <typename Item>
std::optional<Bytes> encode_items(const std::vector<Item>& items, const Field& field) {
  Bytes bytes(items.size() * field.size);
  for (std::size_t index = 0; index < items.size(); ++index) {
    const std::optional<Scalar> scalar = encode(items[index], field);
    if (!scalar) return std::nullopt;
    std::memcpy(&bytes[index * field.size], scalar->bytes.data(), field.size);
  }
  return bytes;
}

std::optional<Bytes> encode_vector(const Attribute::Value& value, const Field& field) {
  if (const auto* items = std::get_if<std::vector<std::int64_t>>(&value)) return encode_items(*items, field);
  if (const auto* items = std::get_if<std::vector<double>>(&value)) return encode_items(*items, field);
  if (const auto* items = std::get_if<std::vector<Symbol>>(&value)) return encode_items(*items, field);
  if (const auto* bytes = std::get_if<Bytes>(&value); bytes && field.size == 1) return *bytes;
  return std::nullopt;
}

/// A field's content: a scalar, or the offset of a string or vector that the builder already holds.
struct Encoded {
  const Field* field = nullptr;
  Scalar scalar{};
  uoffset_t offset = 0;
};

std::optional<Encoded> encode_field(FlatBufferBuilder& builder, const Attribute::Value& value, const Field& field) {
  if (field.is_vector) {
    const std::optional<Bytes> bytes = encode_vector(value, field);
    if (!bytes) return std::nullopt;
    // TOSA keeps numbers of up to 64 bits in vectors of bytes.
    if (field.size == 1 && !bytes->empty()) builder.ForceVectorAlignment(bytes->size(), 1, sizeof(std::int64_t));
    builder.StartVector(bytes->size() / field.size, field.size);
    builder.PushBytes(reinterpret_cast<const std::uint8_t*>(bytes->data()), bytes->size());
    return Encoded{.field = &field, .offset = builder.EndVector(bytes->size() / field.size)};
  }
  if (field.type == reflection::String) {
    const auto* text = std::get_if<std::string>(&value);
    return text ? std::optional(Encoded{.field = &field, .offset = builder.CreateString(*text).o}) : std::nullopt;
  }
  const std::optional<Scalar> scalar = encode_scalar(value, field);
  return scalar ? std::optional(Encoded{.field = &field, .scalar = *scalar}) : std::nullopt;
}

void add_field(FlatBufferBuilder& builder, const Encoded& content) {
  const Field& field = *content.field;
  if (content.offset != 0) {
    builder.AddOffset(field.offset, flatbuffers::Offset<void>(content.offset));
  } else if (content.scalar != Scalar::default_of(field)) {
    builder.Align(field.size);
    builder.PushBytes(content.scalar.bytes.data(), field.size);
    builder.TrackField(field.offset, builder.GetSize());
  }
}

}  // namespace

Attributes read_attributes(const void* stored_table, const TableType& type) {
  const auto& table = *static_cast<const flatbuffers::Table*>(stored_table);
  Attributes attributes;
  for (const Field& field : type.fields) {
    const std::uint8_t* stored = table.GetAddressOf(field.offset);
    const bool is_scalar = !field.is_vector && flatbuffers::IsScalar(field.type);
    if (field.holds_records() || (!stored && (!is_scalar || field.is_deprecated))) continue;
    if (is_scalar) {
      attributes.set({field.name, scalar_value(stored ? Scalar::at(stored, field) : Scalar::default_of(field), field)});
    } else if (field.is_vector) {
      attributes.set(
          {field.name, vector_value(*table.GetPointer<const flatbuffers::VectorOfAny*>(field.offset), field)});
    } else {
      attributes.set({field.name, text_of(table.GetPointer<const flatbuffers::String*>(field.offset))});
    }
  }
  return attributes;
}

flatbuffers::Offset<void> write_attributes(FlatBufferBuilder& builder, const Attributes& attributes,
                                           const TableType& type) {
  std::vector<Encoded> fields;
  for (const Attribute& attribute : attributes) {
    const auto field = std::ranges::find(type.fields, attribute.name, &Field::name);
    if (field == type.fields.end()) fail("{} has no option {}", type.name, attribute.name);
    const std::optional<Encoded> content = encode_field(builder, attribute.value, *field);
    if (!content) fail("{}.{} cannot be {}", type.name, attribute.name, attribute.text());
    fields.push_back(*content);
  }
  // The order of the attributes must not show in the file.
  std::ranges::sort(fields, {}, &Encoded::field);
  const uoffset_t start = builder.StartTable();
  for (const Encoded& content : fields) add_field(builder, content);
  return builder.EndTable(start);
}

StoredUnion read_union(std::uint8_t type, const void* table, const EnumType& members, Attributes& attributes) {
  if (const TableType* known = table ? members.table_of(type) : nullptr) {
    attributes = read_attributes(table, *known);
  }
  return {type, type != 0 && table != nullptr};
}

flatbuffers::Offset<void> write_union(FlatBufferBuilder& builder, StoredUnion stored, const EnumType& members,
                                      const Attributes& attributes) {
  const TableType* known = members.table_of(stored.type);
  if (!known && !attributes.empty()) fail("it takes no options, yet has {}", attributes.begin()->name);
  if (!stored.has_table && attributes.empty()) return {};
  return write_attributes(builder, attributes, known ? *known : TableType());
}

}  // namespace passlens::formats
