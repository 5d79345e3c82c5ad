#include "base/json.h"

#include <nlohmann/json.hpp>

namespace passlens {
namespace {

nlohmann::ordered_json convert(const Json& json) {
  return std::visit(
      []<typename Type>(const Type& value) -> nlohmann::ordered_json {
        if constexpr (std::is_same_v<Type, Json::Array>) {
          auto items = nlohmann::ordered_json::array();
          for (const Json& item : value) items.push_back(convert(item));
          return items;
        } else if constexpr (std::is_same_v<Type, Json::Object>) {
          auto members = nlohmann::ordered_json::object();
          for (const auto& [key, member] : value) members[key] = convert(member);
          return members;
        } else {
          return value;
        }
      },
      json.value());
}

}  // namespace

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::int64_t value) : value_(value) {}
Json::Json(const char* text) : value_(std::string(text)) {}
Json::Json(std::string_view text) : value_(std::string(text)) {}
Json::Json(std::string text) : value_(std::move(text)) {}
Json::Json(Array items) : value_(std::move(items)) {}
Json::Json(Object members) : value_(std::move(members)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  return Object(members.begin(), members.end());
}

Json& Json::add(std::string_view key, Json value) {
  std::get<Object>(value_).emplace_back(key, std::move(value));
  return *this;
}

std::string Json::text() const {
  return convert(*this).dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace passlens
