#include "ir/encoding.h"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"
#include "ir/values.h"

namespace passlens {
namespace {

static_assert(std::endian::native == std::endian::little);

void require_bytes(DataType type, std::span<const std::byte> bytes, std::int64_t count) {
  if (std::ssize(bytes) * 8 < count * bits_of(type)) {
    fail("{} bytes are too few for {} {} values", bytes.size(), count, name_of(type));
  }
}

template <typename Result, typename Stored>
std::vector<Result> load(std::span<const std::byte> bytes, std::int64_t count) {
  std::vector<Result> values(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(static_cast<void*>(&stored), bytes.data() + i * sizeof(Stored), sizeof(Stored));
    values[i] = static_cast<Result>(stored);  // NOLINT(bugprone-signed-char-misuse): int8 holds numbers
  }
  return values;
}

template <typename Stored>
Bytes store(std::span<const float> values) {
  Bytes bytes(values.size() * sizeof(Stored));
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto stored = static_cast<Stored>(values[i]);
    std::memcpy(bytes.data() + i * sizeof(Stored), &stored, sizeof(Stored));
  }
  return bytes;
}

/// For widths that C++ has no type for.
std::vector<std::int64_t> load_packed(DataType type, std::span<const std::byte> bytes, std::int64_t count) {
  const auto bits = static_cast<std::size_t>(bits_of(type));
  const bool is_signed = range_of(type).lowest < 0;
  std::vector<std::int64_t> values(count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + i * bits / 8, (bits + 7) / 8);
    word = word >> (i * bits % 8) << (64 - bits);
    values[i] =
        is_signed ? static_cast<std::int64_t>(word) >> (64 - bits) : static_cast<std::int64_t>(word >> (64 - bits));
  }
  return values;
}

void require_integers(DataType type) {
  if (!is_integer(type) && type != DataType::Bool) fail("{} values are not integers", name_of(type));
}

}  // namespace

std::vector<std::int64_t> decode_integers(DataType type, std::span<const std::byte> bytes, std::int64_t count) {
  require_integers(type);
  require_bytes(type, bytes, count);
  switch (type) {
    case DataType::Int8: return load<std::int64_t, std::int8_t>(bytes, count);
    case DataType::UInt8:
    case DataType::Bool: return load<std::int64_t, std::uint8_t>(bytes, count);
    case DataType::Int16: return load<std::int64_t, std::int16_t>(bytes, count);
    case DataType::Int32: return load<std::int64_t, std::int32_t>(bytes, count);
    default: return load_packed(type, bytes, count);
  }
}

std::vector<float> decode_floats(DataType type, std::span<const std::byte> bytes, std::int64_t count) {
  require_bytes(type, bytes, count);
  switch (type) {
    case DataType::Float32: return load<float, float>(bytes, count);
    case DataType::Float16: return load<float, Eigen::half>(bytes, count);
    case DataType::BFloat16: return load<float, Eigen::bfloat16>(bytes, count);
    case DataType::Float64: return load<float, double>(bytes, count);
    default: fail("{} values cannot be read as numbers", name_of(type));
  }
}

Bytes encode_integers(DataType type, std::span<const std::int64_t> values) {
  require_integers(type);
  const auto bits = static_cast<std::size_t>(bits_of(type));
  const IntegerRange range = range_of(type);
  Bytes bytes((values.size() * bits + 7) / 8);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto word = static_cast<std::uint64_t>(std::clamp(values[i], range.lowest, range.highest));
    if (bits <= 8) {
      bytes[i * bits / 8] |= static_cast<std::byte>((word & ((1U << bits) - 1)) << (i * bits % 8));
    } else {
      std::memcpy(&bytes[i * bits / 8], &word, bits / 8);
    }
  }
  return bytes;
}

Bytes encode_floats(DataType type, std::span<const float> values) {
  switch (type) {
    case DataType::Float32: return store<float>(values);
    case DataType::Float16: return store<Eigen::half>(values);
    case DataType::BFloat16: return store<Eigen::bfloat16>(values);
    case DataType::Float64: return store<double>(values);
    default: fail("numbers cannot be stored as {}", name_of(type));
  }
}

float half_to_float(std::uint16_t bits) {
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
}

std::uint16_t float_to_half(float value) {
  return Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(value));
}

}  // namespace passlens
