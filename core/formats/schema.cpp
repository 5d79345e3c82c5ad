#include "formats/schema.h"

#include <flatbuffers/reflection.h>

#include <algorithm>

#include "base/error.h"

namespace passlens::formats {
namespace {

std::string_view unqualified(const flatbuffers::String* name) {
  const std::string_view text = name->string_view();
  return text.substr(text.rfind('.') + 1);
}

}  // namespace

const EnumType::Member* EnumType::find(std::int64_t value) const {
  const auto found = std::ranges::lower_bound(members, value, {}, &Member::value);
  return found != members.end() && found->value == value ? &*found : nullptr;
}

const EnumType::Member* EnumType::find(std::string_view name) const {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found != members.end() ? &*found : nullptr;
}

const TableType* EnumType::table_of(std::int64_t value) const {
  const Member* member = find(value);
  return member ? member->table : nullptr;
}

Schema::Schema(const std::uint8_t* binary)
    : source_(reflection::GetSchema(binary)), tables_(source_->objects()->size()), enums_(source_->enums()->size()) {
  for (unsigned index = 0; index < enums_.size(); ++index) {
    for (const reflection::EnumVal* member : *source_->enums()->Get(index)->values()) {
      const reflection::Type* type = member->union_type();
      const bool is_table = type && type->base_type() == reflection::Obj;
      enums_[index].members.push_back(
          {member->name()->string_view(), member->value(), is_table ? &tables_[type->index()] : nullptr});
    }
  }
  for (unsigned index = 0; index < tables_.size(); ++index) {
    const reflection::Object* object = source_->objects()->Get(index);
    tables_[index].name = unqualified(object->name());
    tables_[index].fields.resize(object->fields()->size());
    for (const reflection::Field* field : *object->fields()) tables_[index].fields[field->id()] = make_field(*field);
  }
  root_ = &table(unqualified(source_->root_table()->name()));
}

Field Schema::make_field(const reflection::Field& source) const {
  const reflection::Type& type = *source.type();
  Field field{.name = source.name()->string_view(),
              .offset = source.offset(),
              .is_vector = type.base_type() == reflection::Vector,
              .is_deprecated = source.deprecated(),
              .default_integer = source.default_integer(),
              .default_real = source.default_real()};
  field.type = field.is_vector ? type.element() : type.base_type();
  field.size = flatbuffers::GetTypeSize(field.type);
  if (field.type == reflection::Obj) {
    field.table = &tables_[type.index()];
  } else if (type.index() >= 0) {
    field.enumeration = &enums_[type.index()];
  }
  return field;
}

const TableType& Schema::table(std::string_view name) const {
  const auto found = std::ranges::find(tables_, name, &TableType::name);
  if (found == tables_.end()) fail("the schema has no table {}", name);
  return *found;
}

const EnumType& Schema::enumeration(std::string_view name) const {
  for (unsigned index = 0; index < enums_.size(); ++index) {
    if (unqualified(source_->enums()->Get(index)->name()) == name) return enums_[index];
  }
  fail("the schema has no enumeration {}", name);
}

}  // namespace passlens::formats
