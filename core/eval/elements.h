#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "eval/kernel.h"
#include "eval/strided.h"

namespace passlens::eval {

/// Elements that a kernel moves without looking at them. Types of less than a byte are widened for the while.
template <typename Byte>
struct ElementsOf {
  Array<Byte> bytes;
  std::size_t width = 1;

  Byte* at(std::int64_t index) const { return bytes.data() + index * static_cast<std::int64_t>(width); }
};
using Elements = ElementsOf<const std::byte>;
using MutableElements = ElementsOf<std::byte>;

/// An input, which must have the type of the first output.
Elements read_elements(const Call& call, std::size_t index = 0);
/// Room for elements of the first output's type.
MutableElements make_elements(const Call& call, std::int64_t count);
void write_elements(Call& call, const MutableElements& elements, std::size_t output = 0);
/// Writes what a walk visits, starting at element `first`.
void write_walk(Call& call, const Elements& from, const Walk& walk, std::int64_t first = 0, std::size_t output = 0);

/// Copies `count` elements.
void copy_elements(const MutableElements& to, std::int64_t to_index, const Elements& from, std::int64_t from_index,
                   std::int64_t count = 1);
/// Elements that all equal the first of `value`.
MutableElements filled_elements(const Call& call, std::int64_t count, const Elements& value);
/// One element that stands for real zero in the first output.
Elements zero_element(const Call& call);

/// Writes the first input with the listed indices taken along each axis.
void write_picked(Call& call, std::span<const std::vector<std::int64_t>> indices);

/// The product of the sizes from axis `first` up to `end`.
std::int64_t size_between(const Shape& shape, int first, int end);

}  // namespace passlens::eval
