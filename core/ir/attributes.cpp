#include "ir/attributes.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/text.h"

namespace passlens {
namespace {

template <typename Type>
const Type* value_of(const Attributes& attributes, std::string_view name) {
  const Attribute* attribute = attributes.find(name);
  return attribute == nullptr ? nullptr : std::get_if<Type>(&attribute->value);
}

int saturated(std::int64_t number) {
  return static_cast<int>(std::clamp<std::int64_t>(number, INT_MIN, INT_MAX));
}

struct Printer {
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t number) const { return std::to_string(number); }
  std::string operator()(double number) const { return fmt::format("{:.7g}", number); }
  std::string operator()(Symbol symbol) const { return std::string(symbol.name); }
  std::string operator()(const std::string& text) const { return printable(text); }
  std::string operator()(const Bytes& bytes) const {
    constexpr std::size_t kShown = 16;
    if (bytes.empty() || bytes.size() > kShown) return counted(std::ssize(bytes), "byte");
    std::string text = "0x";
    for (const std::byte byte : bytes) text += fmt::format("{:02x}", std::to_integer<int>(byte));
    return text;
  }
  template <typename Item>
  std::string operator()(const std::vector<Item>& items) const {
    std::vector<std::string> parts;
    parts.reserve(items.size());
    for (const Item& item : items) parts.push_back((*this)(item));
    return "[" + joined(parts) + "]";
  }
};

}  // namespace

Attribute::Attribute(std::string_view key, Value content) : name(key), value(std::move(content)) {}
Attribute::Attribute(std::string_view key, const Ints& numbers)
    : name(key), value(std::vector<std::int64_t>(numbers.begin(), numbers.end())) {}
Attribute::Attribute(const Attribute& other) = default;
Attribute::Attribute(Attribute&& other) noexcept = default;
Attribute& Attribute::operator=(const Attribute& other) = default;
Attribute& Attribute::operator=(Attribute&& other) noexcept = default;
Attribute::~Attribute() = default;

std::string Attribute::text() const {
  return std::visit(Printer(), value);
}

bool Attribute::operator==(const Attribute& other) const {
  const auto is_nan = [](const Value& v) {
    return std::holds_alternative<double>(v) && std::isnan(std::get<double>(v));
  };
  return name == other.name && (value == other.value || (is_nan(value) && is_nan(other.value)));
}

const Attribute* Attributes::find(std::string_view name) const {
  const auto found = std::ranges::find(items_, name, &Attribute::name);
  return found == items_.end() ? nullptr : &*found;
}

bool Attributes::flag(std::string_view name, bool fallback) const {
  const auto* value = value_of<bool>(*this, name);
  return value == nullptr ? fallback : *value;
}

int Attributes::integer(std::string_view name, int fallback) const {
  const auto* value = value_of<std::int64_t>(*this, name);
  return value == nullptr ? fallback : saturated(*value);
}

double Attributes::real(std::string_view name, double fallback) const {
  const auto* value = value_of<double>(*this, name);
  return value == nullptr ? fallback : *value;
}

std::string_view Attributes::symbol(std::string_view name, std::string_view fallback) const {
  const auto* value = value_of<Symbol>(*this, name);
  return value == nullptr ? fallback : value->name;
}

std::string_view Attributes::string(std::string_view name) const {
  const auto* value = value_of<std::string>(*this, name);
  return value == nullptr ? std::string_view() : *value;
}

Ints Attributes::integers(std::string_view name) const {
  const auto* values = value_of<std::vector<std::int64_t>>(*this, name);
  if (values == nullptr) return {};
  Ints result(values->size());
  std::ranges::transform(*values, result.begin(), saturated);
  return result;
}

std::span<const std::byte> Attributes::bytes(std::string_view name) const {
  const auto* value = value_of<Bytes>(*this, name);
  return value == nullptr ? std::span<const std::byte>() : *value;
}

void Attributes::set(Attribute attribute) {
  const auto found = std::ranges::find(items_, attribute.name, &Attribute::name);
  if (found == items_.end()) {
    items_.push_back(std::move(attribute));
  } else {
    *found = std::move(attribute);
  }
}

void Attributes::erase(std::string_view name) {
  std::erase_if(items_, [&](const Attribute& item) { return item.name == name; });
}

bool Attributes::operator==(const Attributes& other) const {
  return std::ranges::is_permutation(items_, other.items_);
}

}  // namespace passlens
