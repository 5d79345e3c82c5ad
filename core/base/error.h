#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace passlens {

/// A fault in what the user gave us. Its text is one line, and is shown as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail_with(fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fail_with(format, fmt::make_format_args(arguments...));
}

}  // namespace passlens
