#include <flatbuffers/flexbuffers.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/text.h"
#include "formats/decode.h"

namespace passlens {
namespace {

using flexbuffers::Reference;

constexpr std::size_t kLargestDecoded = 16 << 20;
/// Values may be shared, so a small buffer can stand for any amount of text.
constexpr std::size_t kLongestText = 1 << 16;
constexpr std::size_t kMostMembers = 1000;
constexpr std::size_t kLongestKey = 200;

/// A verified copy. It is aligned, and its final zeros end any key that damage has left open.
class FlexBuffer {
 public:
  explicit FlexBuffer(std::span<const std::byte> bytes) : size_(bytes.size()) {
    if (bytes.empty() || bytes.size() > kLargestDecoded) return;
    copy_.resize(size_ + sizeof(std::uint64_t));
    std::memcpy(copy_.data(), bytes.data(), size_);
    if (!flexbuffers::VerifyBuffer(copy_.data(), size_)) copy_.clear();
  }

  /// Null if the bytes are no FlexBuffer.
  Reference root() const { return copy_.empty() ? Reference() : flexbuffers::GetRoot(copy_.data(), size_); }

 private:
  std::size_t size_;
  std::vector<std::uint8_t> copy_;
};

std::size_t member_count(const flexbuffers::Map& map) {
  return std::min({map.size(), map.Keys().size(), kMostMembers});
}

std::string key_of(const flexbuffers::Map& map, std::size_t index) {
  return printable(std::string_view(map.Keys()[index].AsKey()).substr(0, kLongestKey));
}

void append(std::string& text, const Reference& value);

template <typename List>
void append_items(std::string& text, const List& items) {
  text += '[';
  for (std::size_t index = 0; index < items.size() && text.size() < kLongestText; ++index) {
    if (index > 0) text += ", ";
    append(text, items[index]);
  }
  text += ']';
}

void append_members(std::string& text, const flexbuffers::Map& map) {
  text += '{';
  for (std::size_t index = 0; index < member_count(map) && text.size() < kLongestText; ++index) {
    text += fmt::format("{}{}: ", index > 0 ? ", " : "", key_of(map, index));
    append(text, map.Values()[index]);
  }
  text += '}';
}

std::string scalar_text(const Reference& value) {
  if (value.IsBool()) return value.AsBool() ? "true" : "false";
  if (value.IsInt()) return std::to_string(value.AsInt64());
  if (value.IsUInt()) return std::to_string(value.AsUInt64());
  if (value.IsFloat()) return fmt::format("{:.7g}", value.AsDouble());
  if (value.IsBlob()) return counted(static_cast<std::int64_t>(value.AsBlob().size()), "byte");
  if (!value.IsString() && !value.IsKey()) return "null";
  const std::string_view text =
      value.IsKey() ? value.AsKey() : std::string_view(value.AsString().c_str(), value.AsString().size());
  return fmt::format("\"{}\"", printable(text.substr(0, kLongestText)));
}

// The library's ToString() has no bound on its length, and prints blobs raw.
void append(std::string& text, const Reference& value) {
  if (value.IsMap()) {
    append_members(text, value.AsMap());
  } else if (value.IsVector()) {
    append_items(text, value.AsVector());
  } else if (value.IsTypedVector()) {
    append_items(text, value.AsTypedVector());
  } else if (value.IsFixedTypedVector()) {
    append_items(text, value.AsFixedTypedVector());
  } else {
    text += scalar_text(value);
  }
}

std::string value_text(const Reference& value) {
  std::string text;
  append(text, value);
  return text.size() < kLongestText ? text : text + "...";
}

}  // namespace

std::optional<std::string> flexbuffer_text(std::span<const std::byte> bytes) {
  const FlexBuffer buffer(bytes);
  // Almost any three bytes pass for a lone scalar.
  return buffer.root().IsAnyVector() ? std::optional(value_text(buffer.root())) : std::nullopt;
}

Notes flexbuffer_members(std::span<const std::byte> bytes) {
  const FlexBuffer buffer(bytes);
  if (!buffer.root().IsMap()) return {};
  const flexbuffers::Map map = buffer.root().AsMap();
  Notes members;
  for (std::size_t index = 0; index < member_count(map); ++index)
    members.emplace_back(key_of(map, index), value_text(map.Values()[index]));
  return members;
}

}  // namespace passlens
