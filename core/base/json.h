#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace passlens {

/// A JSON value to be printed. It keeps nlohmann-json, which is slow to compile, in one file.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  using Value = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string, Array, Object>;

  Json();
  Json(bool value);
  Json(double value);
  Json(std::int64_t value);
  template <std::integral Integer>
  Json(Integer value) : Json(static_cast<std::int64_t>(value)) {}
  Json(const char* text);
  Json(std::string_view text);
  Json(std::string text);
  Json(Array items);
  Json(Object members);
  Json(const Json& other);
  Json(Json&& other) noexcept;
  Json& operator=(const Json& other);
  Json& operator=(Json&& other) noexcept;
  ~Json();

  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  template <typename Range>
  static Json array(const Range& items) {
    return Array(items.begin(), items.end());
  }

  /// Appends a member to an object.
  Json& add(std::string_view key, Json value);

  const Value& value() const { return value_; }
  /// Indented text with a final newline. Bytes that are not UTF-8 are replaced.
  std::string text() const;

 private:
  Value value_;
};

}  // namespace passlens
