#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/constant.h"
#include "ir/shape.h"

namespace passlens {

/// A value of one of a schema's enumerations, such as SAME or RELU6. The text must outlive every model.
struct Symbol {
  std::string_view name;
  bool operator==(const Symbol&) const = default;
};

/// One option of an operator, named as in its format's schema. The name must outlive every model.
struct Attribute {
  using Value = std::variant<bool, std::int64_t, double, Symbol, std::string, std::vector<std::int64_t>,
                             std::vector<double>, std::vector<Symbol>, Bytes>;

  Attribute(std::string_view key, Value content);
  Attribute(std::string_view key, const Ints& numbers);
  Attribute(const Attribute& other);
  Attribute(Attribute&& other) noexcept;
  Attribute& operator=(const Attribute& other);
  Attribute& operator=(Attribute&& other) noexcept;
  ~Attribute();

  /// The value for people to read.
  std::string text() const;
  bool operator==(const Attribute& other) const;

  std::string_view name;
  Value value;
};

/// An operator's options. A reader lists every scalar of the options table, defaults included; a writer gives
/// absent ones the schema's default. A getter returns `fallback` if the option is absent or of another type.
class Attributes {
 public:
  Attributes() = default;
  Attributes(std::initializer_list<Attribute> items) : items_(items) {}

  const Attribute* find(std::string_view name) const;
  bool flag(std::string_view name, bool fallback = false) const;
  int integer(std::string_view name, int fallback = 0) const;
  double real(std::string_view name, double fallback = 0) const;
  std::string_view symbol(std::string_view name, std::string_view fallback = {}) const;
  std::string_view string(std::string_view name) const;
  Ints integers(std::string_view name) const;
  std::span<const std::byte> bytes(std::string_view name) const;

  /// Replaces the option of that name, or appends it.
  void set(Attribute attribute);
  void erase(std::string_view name);

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  bool empty() const { return items_.empty(); }
  /// The order of the options does not count.
  bool operator==(const Attributes& other) const;

 private:
  std::vector<Attribute> items_;
};

}  // namespace passlens
