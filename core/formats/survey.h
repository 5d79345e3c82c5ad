#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "formats/schema.h"

namespace passlens::formats {

struct Survey {
  /// Just past the last byte that the FlatBuffer refers to.
  std::size_t end = 0;
  /// The first content that the schema cannot account for, such as "a field of Conv2DOptions"; else empty.
  std::string unknown;
};

/// Verifies a FlatBuffer against a schema, or throws an Error that says where it is damaged.
///
/// The library's two whole-buffer verifiers will not do: the generated one lets unions of unknown type through
/// unchecked, the reflective one rejects real files, and neither reports fields that a newer schema has added.
Survey survey(std::span<const std::byte> bytes, const TableType& root);

/// Whether a verified table sets a field past the first `known` slots.
bool has_fields_after(const flatbuffers::Table& table, std::size_t known);

}  // namespace passlens::formats
