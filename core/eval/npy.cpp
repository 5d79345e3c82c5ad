#include "eval/npy.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "eval/numbers.h"
#include "eval/strided.h"
#include "ir/values.h"

namespace passlens::eval {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kAlignment = 64;

struct Code {
  DataType type;
  std::string_view text;
};
constexpr std::array<Code, 14> kCodes{{
    {DataType::Bool, "b1"},
    {DataType::Int8, "i1"},
    {DataType::Int16, "i2"},
    {DataType::Int32, "i4"},
    {DataType::Int64, "i8"},
    {DataType::UInt8, "u1"},
    {DataType::UInt16, "u2"},
    {DataType::UInt32, "u4"},
    {DataType::UInt64, "u8"},
    {DataType::Float16, "f2"},
    {DataType::Float32, "f4"},
    {DataType::Float64, "f8"},
    {DataType::Complex64, "c8"},
    {DataType::Complex128, "c16"},
}};

Tensor in_numpy_type(const Tensor& tensor) {
  if (std::ranges::find(kCodes, tensor.type, &Code::type) != kCodes.end())
    return tensor.sparsity ? densified(tensor) : tensor;
  if (is_float(tensor.type)) return make_constant(DataType::Float32, tensor.shape, real_values(tensor));
  if (!is_integer(tensor.type)) fail("a .npy file cannot hold {}", name_of(tensor.type));
  return make_constant(bits_of(tensor.type) < 8 ? DataType::Int8 : DataType::Int64, tensor.shape,
                       stored_integers(tensor));
}

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header from the value of a key on.
std::string_view field(std::string_view header, std::string_view key) {
  const std::size_t at = header.find(key);
  if (at == std::string_view::npos) fail("its header has no '{}'", key);
  header.remove_prefix(at + key.size());
  skip(header, "'\": ");
  return header;
}

Ints parse_sizes(std::string_view text) {
  Ints sizes;
  for (skip(text, "( "); !text.starts_with(')'); skip(text, "L, ")) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), sizes.emplace_back());
    if (error != std::errc()) fail("its shape cannot be read");
    text.remove_prefix(end - text.data());
  }
  return sizes;
}

/// Removes the header from the bytes.
std::string_view take_header(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic) || bytes.size() < 12) fail("it is not a .npy file");
  const std::size_t width = bytes[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[8], width);
  bytes.remove_prefix(8 + width);
  if (length > bytes.size()) fail("its header is cut short");
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(length);
  return header;
}

}  // namespace

std::string npy_bytes(const Tensor& tensor) {
  const Tensor value = in_numpy_type(tensor);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  bits_of(value.type) == 8 ? '|' : '<', std::ranges::find(kCodes, value.type, &Code::type)->text,
                  joined(value.shape.sizes()), value.shape.rank() == 1 ? "," : "");
  header.append(kAlignment - 1 - (kMagic.size() + 4 + header.size()) % kAlignment, ' ').push_back('\n');
  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  const Array<const std::byte> bytes = bytes_of(value);
  return std::move(file.append(header).append(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

void save_npy(const Tensor& tensor, const Path& path) {
  write_file(path, npy_bytes(tensor));
}

Tensor parse_npy(std::string_view bytes) {
  const std::string_view header = take_header(bytes);
  std::string_view type = field(header, "descr");
  type = type.substr(0, type.find_first_of("'\""));
  const bool is_big_endian = type.starts_with('>');
  skip(type, "<>|=");
  const auto* code = std::ranges::find(kCodes, type, &Code::text);
  if (code == kCodes.end()) fail("its type '{}' is not a plain number", printable(type));
  Tensor value{.type = code->type, .shape = Shape(parse_sizes(field(header, "shape")))};
  if (std::cmp_less(bytes.size(), value.bytes())) fail("it has {} bytes of data, not {}", bytes.size(), value.bytes());

  Walk walk = walk_of(value.shape);
  if (field(header, "fortran_order").starts_with("True")) {
    walk = walk_of(Shape(Ints(value.shape.sizes().rbegin(), value.shape.sizes().rend())));
    std::ranges::reverse(walk);
  }
  const int width = bits_of(value.type) / 8;
  Bytes data(value.bytes());
  gather_strided(data.data(), bytes.data(), walk, width);
  const int part = type.starts_with('c') ? width / 2 : width;
  for (auto at = data.begin(); is_big_endian && at != data.end(); at += part) std::reverse(at, at + part);
  value.data = Constant(std::move(data));
  return value;
}

Tensor load_npy(const Path& path) {
  const std::string bytes = read_file(path);
  try {
    return parse_npy(bytes);
  } catch (const Error& error) {
    fail("{}: {}", printable(path.string()), error.what());
  }
}

}  // namespace passlens::eval
