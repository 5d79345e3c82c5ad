#include <conversion_metadata_bfbs_generated.h>
#include <model_metadata_bfbs_generated.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "base/error.h"
#include "base/text.h"
#include "formats/decode.h"
#include "formats/identify.h"
#include "formats/options.h"
#include "formats/survey.h"
#include "formats/tflite/metadata.h"

namespace passlens {
namespace {

using namespace formats;
using flatbuffers::Table;

constexpr std::uint64_t kLargestDecoded = 1 << 20;
constexpr std::size_t kLongestSummary = 100;
/// The fields that say most about a model, in the order in which a summary has them.
constexpr std::array<std::string_view, 6> kHeadlines{
    "name", "version", "author", "tensorflow_version", "model_type", "model_optimization_modes"};

/// One field of a FlatBuffer that has been unfolded into an indented list.
struct Line {
  int depth = 0;
  std::string_view name;
  std::string value;
};

void unfold(const Table& table, const TableType& type, int depth, std::vector<Line>& lines);

void unfold_inner(const void* table, const TableType& type, Line heading, std::vector<Line>& lines) {
  lines.push_back(heading);
  unfold(*static_cast<const Table*>(table), type, heading.depth + 1, lines);
}

void unfold(const Table& table, const TableType& type, int depth, std::vector<Line>& lines) {
  using flatbuffers::Offset;
  using flatbuffers::Vector;
  const Attributes plain = read_attributes(&table, type);
  for (const Field& field : type.fields) {
    if (!table.CheckField(field.offset) || field.type == reflection::UType) continue;
    if (const Attribute* attribute = plain.find(field.name)) {
      const auto* text = std::get_if<std::string>(&attribute->value);
      lines.push_back({depth, field.name, text ? printable(*text) : attribute->text()});
    } else if (field.type == reflection::String) {
      for (const auto* text : items_of(table.GetPointer<const Vector<Offset<flatbuffers::String>>*>(field.offset))) {
        lines.push_back({depth, field.name, printable(text->string_view())});
      }
    } else if (field.is_vector) {
      for (const Table* item : items_of(table.GetPointer<const Vector<Offset<Table>>*>(field.offset))) {
        unfold_inner(item, *field.table, {depth, field.name, ""}, lines);
      }
    } else if (const TableType* inner =
                   field.table ? field.table : field.enumeration->table_of(union_member(table, field))) {
      unfold_inner(table.GetPointer<const void*>(field.offset), *inner,
                   {depth, field.name, field.table ? "" : std::string(inner->name)}, lines);
    }
  }
}

const Schema* schema_of(const Metadata& entry) {
  if (entry.name == lite::kInterfaceEntry) {
    static const Schema kSchema(model_metadata::ModelMetadataBinarySchema::data());
    return &kSchema;
  }
  if (entry.name == "CONVERSION_METADATA") {
    static const Schema kSchema(conversion_metadata::ConversionMetadataBinarySchema::data());
    return &kSchema;
  }
  return nullptr;
}

/// Empty unless the entry is a sound FlatBuffer of a known kind.
std::vector<Line> lines_of(const Metadata& entry) {
  const Schema* schema = schema_of(entry);
  if (!schema || !entry.data || entry.data.size() > kLargestDecoded) return {};
  const Bytes aligned(entry.data.bytes().begin(), entry.data.bytes().end());
  try {
    survey(aligned, schema->root());
  } catch (const Error&) {
    return {};
  }
  std::vector<Line> lines;
  unfold(*flatbuffers::GetRoot<Table>(aligned.data()), schema->root(), 0, lines);
  return lines;
}

/// Empty unless the entry is text, which zeros may pad.
std::string_view plain_text_of(const Metadata& entry) {
  if (entry.data.size() > kLargestDecoded) return {};
  const std::span<const std::byte> bytes = entry.data.bytes();
  const std::string_view text = lite::text_in(entry);
  const bool is_padded =
      std::ranges::all_of(bytes.subspan(text.size()), [](std::byte byte) { return byte == std::byte{}; });
  return is_padded && is_text(bytes.first(text.size())) ? text : std::string_view();
}

}  // namespace

std::string metadata_summary(const Metadata& entry) {
  const int depth = entry.name == lite::kInterfaceEntry ? 0 : 1;
  std::vector<std::string> parts;
  for (const Line& line : lines_of(entry)) {
    if (line.depth == depth && !line.value.empty() && std::ranges::count(kHeadlines, line.name) > 0)
      parts.push_back(line.value);
  }
  if (!parts.empty()) return joined(parts);
  const std::string_view text = plain_text_of(entry);
  if (text.empty()) return short_bytes(static_cast<std::int64_t>(entry.data.size()));
  return printable(text.substr(0, kLongestSummary)) + (text.size() > kLongestSummary ? "..." : "");
}

std::string metadata_text(const Metadata& entry) {
  std::vector<std::string> rows;
  for (const Line& line : lines_of(entry)) {
    rows.push_back(
        fmt::format("{:{}}{}:{}{}", "", 2 * line.depth, line.name, line.value.empty() ? "" : " ", line.value));
  }
  std::istringstream text{std::string(plain_text_of(entry))};
  for (std::string row; std::getline(text, row);) rows.push_back(printable(row.substr(0, row.find('\r'))));
  return rows.empty() ? metadata_summary(entry) : joined(rows, "\n");
}

}  // namespace passlens
