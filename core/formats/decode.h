#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "ir/model.h"

// What a file holds, for people to read.
namespace passlens {

/// A FlexBuffer, as in custom options and composite attributes, as JSON-like text; nothing if the bytes are not one.
std::optional<std::string> flexbuffer_text(std::span<const std::byte> bytes);

/// The members of a FlexBuffers map as names and texts; empty if the bytes are not such a map.
Notes flexbuffer_members(std::span<const std::byte> bytes);

/// One line about a metadata entry: its text, the model's name and author, or its size.
std::string metadata_summary(const Metadata& entry);
/// The whole entry where its kind is known, over several lines; otherwise the summary.
std::string metadata_text(const Metadata& entry);

/// "TFLite, schema 3" or "TOSA 1.1.0 draft".
std::string format_text(const Model& model);
/// Why the model cannot be exported, such as fields that are newer than our schema; empty if it can.
std::string export_obstacle(const Model& model);

/// Like count_types(), but as the file counts: in TOSA each constant is an operator too.
std::map<std::string, int> count_file_types(Format format, const Graph& graph);

}  // namespace passlens
