#include "formats/survey.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/error.h"

namespace passlens::formats {
namespace {

using flatbuffers::ReadScalar;
using flatbuffers::Table;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;

constexpr std::size_t kLargestBuffer = FLATBUFFERS_MAX_BUFFER_SIZE - 1;
constexpr uoffset_t kDeepest = 64;

// Many references may share one object, so a small file could otherwise unfold to any size.
constexpr std::uint64_t kUnfoldingFactor = 16;
constexpr std::uint64_t kUnfoldingAllowance = 16 << 20;
constexpr std::uint64_t kCostOfTable = 64;

class Surveyor {
 public:
  explicit Surveyor(std::span<const std::byte> bytes)
      : start_(reinterpret_cast<const std::uint8_t*>(bytes.data())),
        verifier_(start_, std::min(bytes.size(), kLargestBuffer), kDeepest, std::numeric_limits<uoffset_t>::max()),
        budget_(kUnfoldingFactor * std::min(bytes.size(), kLargestBuffer) + kUnfoldingAllowance) {}

  Survey run(const TableType& root) {
    place_ = {root.name, "root"};
    visit_table(follow(start_), root);
    return std::move(result_);
  }

 private:
  struct Place {
    std::string_view table;
    std::string_view field;
  };

  void require(bool holds) const {
    if (!holds) fail("the file is cut short or damaged, at {}.{}", place_.table, place_.field);
  }

  void spend(std::uint64_t bytes) {
    if (bytes > budget_) fail("the file is damaged: it refers to the same content over and over");
    budget_ -= bytes;
  }

  void reach(const std::uint8_t* at, std::size_t size) {
    result_.end = std::max(result_.end, static_cast<std::size_t>(at - start_) + size);
  }

  void note_unknown(std::string what) {
    if (result_.unknown.empty()) result_.unknown = std::move(what);
  }

  const std::uint8_t* follow(const std::uint8_t* reference) const {
    const uoffset_t distance = verifier_.VerifyOffset(static_cast<std::size_t>(reference - start_));
    require(distance != 0);
    return reference + distance;
  }

  const Table& enter(const std::uint8_t* at) {
    require(verifier_.VerifyTableStart(at));
    spend(kCostOfTable);
    const auto& table = *reinterpret_cast<const Table*>(at);
    reach(at, sizeof(uoffset_t));
    reach(table.GetVTable(), ReadScalar<voffset_t>(table.GetVTable()));
    return table;
  }

  void visit_table(const std::uint8_t* at, const TableType& type) {
    const Table& table = enter(at);
    for (const Field& field : type.fields) {
      const voffset_t position = table.GetOptionalFieldOffset(field.offset);
      if (position == 0) continue;
      place_ = {type.name, field.name};
      const std::size_t size = field.is_vector ? sizeof(uoffset_t) : field.size;
      require(verifier_.VerifyFieldStruct(at, position, size, size));
      reach(at + position, size);
      if (field.is_vector) {
        visit_vector(follow(at + position), field);
      } else if (field.type == reflection::Union) {
        visit_union(table, field);
      } else {
        visit_value(at + position, field);
      }
    }
    check_for_newer_fields(table, type.fields.size(), type.name);
    verifier_.EndTable();
  }

  void check_for_newer_fields(const Table& table, std::size_t known, std::string_view name) {
    spend(ReadScalar<voffset_t>(table.GetVTable()));
    if (has_fields_after(table, known)) note_unknown(fmt::format("a field of {}", name));
  }

  void visit_union(const Table& table, const Field& field) {
    const std::uint8_t member = union_member(table, field);
    const std::uint8_t* value = follow(table.GetAddressOf(field.offset));
    if (member == 0) return;
    if (const TableType* type = field.enumeration->table_of(member)) {
      visit_table(value, *type);
      return;
    }
    check_for_newer_fields(enter(value), 0, fmt::format("{} of type {}", field.name, member));
    verifier_.EndTable();
  }

  void visit_value(const std::uint8_t* at, const Field& field) {
    if (field.type == reflection::Obj) {
      visit_table(follow(at), *field.table);
    } else if (field.type == reflection::String) {
      const auto* text = reinterpret_cast<const flatbuffers::String*>(follow(at));
      require(verifier_.VerifyString(text));
      spend(text->size());
      reach(text->Data(), text->size() + 1);
    }
  }

  void visit_vector(const std::uint8_t* at, const Field& field) {
    require(verifier_.VerifyVectorOrString(at, field.size));
    const std::size_t count = ReadScalar<uoffset_t>(at);
    const std::uint8_t* items = at + sizeof(uoffset_t);
    spend(count * field.size);
    reach(items, count * field.size);
    if (field.type != reflection::Obj && field.type != reflection::String) return;
    const Place place = place_;
    for (std::size_t index = 0; index < count; ++index) {
      place_ = place;
      visit_value(items + index * field.size, field);
    }
  }

  const std::uint8_t* start_;
  flatbuffers::Verifier verifier_;
  std::uint64_t budget_;
  Place place_;
  Survey result_;
};

}  // namespace

bool has_fields_after(const Table& table, std::size_t known) {
  const std::uint8_t* slots = table.GetVTable();
  const std::size_t size = ReadScalar<voffset_t>(slots);
  for (std::size_t at = flatbuffers::FieldIndexToOffset(static_cast<voffset_t>(known)); at < size;
       at += sizeof(voffset_t)) {
    if (ReadScalar<voffset_t>(slots + at) != 0) return true;
  }
  return false;
}

Survey survey(std::span<const std::byte> bytes, const TableType& root) {
  return Surveyor(bytes).run(root);
}

}  // namespace passlens::formats
