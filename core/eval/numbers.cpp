#include "eval/numbers.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "ir/values.h"

namespace passlens::eval {
namespace {

[[noreturn]] void refuse(DataType type) {
  throw Unsupported(fmt::format("there is no arithmetic for {}", name_of(type)));
}

template <typename T, typename Stored>
Array<const T> widen(Budget& budget, const Array<const std::byte>& bytes, std::int32_t offset) {
  const std::size_t count = bytes.size() / sizeof(Stored);
  if constexpr (std::is_same_v<T, Stored>) {
    if (offset == 0 && reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(T) == 0) {
      return {bytes.owner(), reinterpret_cast<const T*>(bytes.data()), count};
    }
  }
  const Array<T> numbers = budget.make<T>(static_cast<std::int64_t>(count));
  T* __restrict to = numbers.data();
  const std::byte* from = bytes.data();
  for (std::size_t index = 0; index < count; ++index) {
    Stored stored;
    std::memcpy(&stored, from + index * sizeof(Stored), sizeof(Stored));
    if constexpr (std::is_integral_v<T>) {
      to[index] =
          static_cast<T>(static_cast<std::make_unsigned_t<T>>(stored) - static_cast<std::make_unsigned_t<T>>(offset));
    } else {
      to[index] = static_cast<T>(stored) - static_cast<T>(offset);
    }
  }
  return numbers;
}

template <typename T, typename Stored>
Array<const T> widen_list(Budget& budget, std::vector<Stored> list, std::int32_t offset) {
  const auto owner = std::make_shared<std::vector<Stored>>(std::move(list));
  const std::span<const std::byte> bytes = std::as_bytes(std::span(*owner));
  return widen<T, Stored>(budget, {owner, bytes.data(), bytes.size()}, offset);
}

template <typename T>
Array<const T> decode_floats(Budget& budget, const Tensor& value, std::int32_t offset) {
  if constexpr (std::is_integral_v<T>) {
    fail("it needs integers, not {}", name_of(value.type));
  } else {
    if (value.type == DataType::Float32) return widen<T, float>(budget, bytes_of(value), offset);
    if (value.type == DataType::Float64) {
      if constexpr (std::is_same_v<T, double>) return widen<T, double>(budget, bytes_of(value), offset);
      refuse(value.type);
    }
    budget.expect_room(static_cast<double>(value.shape.elements()) * sizeof(float));
    return widen_list<T>(budget, real_values(value), offset);
  }
}

template <typename Stored, typename T>
Constant narrow(Budget& budget, const Array<const T>& numbers) {
  if constexpr (std::is_same_v<T, Stored>) {
    return {numbers.owner(), std::as_bytes(std::span(numbers))};
  } else {
    const Array<Stored> stored = budget.make<Stored>(std::ssize(numbers));
    Stored* __restrict to = stored.data();
    const T* from = numbers.data();
    for (std::size_t index = 0, count = numbers.size(); index < count; ++index)
      to[index] = static_cast<Stored>(from[index]);
    return {stored.owner(), std::as_bytes(std::span(stored))};
  }
}

/// Through the IR, which knows the packed and the short float types.
template <typename Wide, typename T>
Constant pack(const Array<const T>& numbers, DataType type) {
  if (numbers.size() > std::numeric_limits<int>::max()) refuse(type);
  const std::vector<Wide> wide(numbers.begin(), numbers.end());
  return make_constant(type, Shape{static_cast<int>(wide.size())}, wide).data;
}

}  // namespace

Array<const std::byte> bytes_of(const Tensor& value) {
  if (bits_of(value.type) == 0) refuse(value.type);
  const auto size = static_cast<std::size_t>(value.bytes());
  if (value.data.size() < size) fail("{} bytes do not fill a tensor of {}", value.data.size(), value.shape.text());
  return {value.data.storage(), value.data.bytes().data(), size};
}

template <typename T>
Array<const T> decode(Budget& budget, const Tensor& value, std::int32_t offset) {
  if (value.shape.elements() == 0) return {};
  if (is_float(value.type)) return decode_floats<T>(budget, value, offset);
  const Array<const std::byte> bytes = bytes_of(value);
  switch (value.type) {
    case DataType::Int8: return widen<T, std::int8_t>(budget, bytes, offset);
    case DataType::Bool:
    case DataType::UInt8: return widen<T, std::uint8_t>(budget, bytes, offset);
    case DataType::Int16: return widen<T, std::int16_t>(budget, bytes, offset);
    case DataType::Int32: return widen<T, std::int32_t>(budget, bytes, offset);
    case DataType::Int64:
    case DataType::Shape: return widen<T, std::int64_t>(budget, bytes, offset);
    default:
      if (!is_integer(value.type)) refuse(value.type);
      budget.expect_room(static_cast<double>(value.shape.elements()) * sizeof(std::int64_t));
      return widen_list<T>(budget, stored_integers(value), offset);
  }
}

template <typename T>
Constant encode(Budget& budget, Array<const T> numbers, DataType type) {
  if (type == DataType::Float32) return narrow<float>(budget, numbers);
  if (type == DataType::Float64) return narrow<double>(budget, numbers);
  if (is_float(type)) return pack<float>(numbers, type);
  if constexpr (std::is_integral_v<T>) {
    if (!is_integer(type) && type != DataType::Bool && type != DataType::Shape) refuse(type);
    switch (bits_of(type)) {
      case 8: return narrow<std::int8_t>(budget, numbers);
      case 16: return narrow<std::int16_t>(budget, numbers);
      case 32: return narrow<std::int32_t>(budget, numbers);
      case 64: return narrow<std::int64_t>(budget, numbers);
      default: return pack<std::int64_t>(numbers, type);
    }
  } else {
    fail("a float result does not fit an output of {}", name_of(type));
  }
}

template Array<const float> decode(Budget&, const Tensor&, std::int32_t);
template Array<const double> decode(Budget&, const Tensor&, std::int32_t);
template Array<const std::int32_t> decode(Budget&, const Tensor&, std::int32_t);
template Array<const std::int64_t> decode(Budget&, const Tensor&, std::int32_t);
template Constant encode(Budget&, Array<const float>, DataType);
template Constant encode(Budget&, Array<const double>, DataType);
template Constant encode(Budget&, Array<const std::int32_t>, DataType);
template Constant encode(Budget&, Array<const std::int64_t>, DataType);

}  // namespace passlens::eval
