#pragma once

#include <concepts>

namespace passlens {

/// How many units cover a value that is not negative.
constexpr auto divide_up(std::integral auto value, std::integral auto unit) {
  return (value + unit - 1) / unit;
}

/// The least multiple of `unit` that covers it.
constexpr auto round_up(std::integral auto value, std::integral auto unit) {
  return divide_up(value, unit) * unit;
}

}  // namespace passlens
