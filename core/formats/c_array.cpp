#include "formats/c_array.h"

#include <fmt/core.h>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "base/error.h"

namespace passlens::formats {
namespace {

constexpr std::uint64_t kBytesInLine = 16;

// The same text compiles as C11 and as C++. In C++, constants need `extern` to be seen from other files.
constexpr std::string_view kPreamble = R"(// Made by Passlens.
{0}
#ifndef __cplusplus
#include <stdalign.h>
#endif
{1}
alignas(16) {2}const unsigned char {3}_data[] = {{)";

constexpr std::string_view kDeclarations = R"(
// Copy these declarations to where the model is used.
#ifdef __cplusplus
extern "C" {{
#endif
extern const unsigned char {0}_data[];
extern const unsigned int {0}_size;
#ifdef __cplusplus
}}
#endif
{1})";

constexpr std::string_view kArena = R"(
// Bytes of tensor arena that TFLite Micro needs, by estimate. Align the arena to 16 bytes.
enum {{ {0}_arena_size = {1} }};
)";

bool is_header(const Path& path) {
  return extension_of(path).starts_with(".h");
}

std::string identifier_for(const Path& path) {
  std::string name = "g_";
  for (const char letter : path.stem().string()) {
    const bool fits =
        (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
    if (fits || name.back() != '_') name += fits ? letter : '_';
  }
  return name.back() == '_' ? name + "model" : name;
}

void append_numbers(std::string& text, std::span<const std::byte> bytes, std::uint64_t position) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const std::byte byte : bytes) {
    text += position++ % kBytesInLine == 0 ? "\n  0x" : " 0x";
    text += kDigits[std::to_integer<unsigned>(byte) / kDigits.size()];
    text += kDigits[std::to_integer<unsigned>(byte) % kDigits.size()];
    text += ',';
  }
}

}  // namespace

bool is_c_source(const Path& path) {
  const std::string extension = extension_of(path);
  return extension == ".c" || extension == ".cc" || extension == ".cpp" || extension == ".cxx" || extension == ".h" ||
         extension == ".hpp";
}

void write_c_array(const Image& image, const Path& path, std::int64_t arena_bytes, const Image::Sink& sink) {
  if (image.size() > std::numeric_limits<std::int32_t>::max()) fail("a model over 2 GB cannot be a C array");
  const auto put = [&](const std::string& text) { sink(std::as_bytes(std::span(text))); };
  const std::string name = identifier_for(path);
  const std::string_view storage = is_header(path) ? "static " : "";
  // An enumerator, unlike a const int, can size an array in C as well.
  const std::string arena = arena_bytes > 0 ? fmt::format(kArena, name, arena_bytes) : "";
  put(fmt::format(kPreamble, is_header(path) ? "#pragma once\n" : "",
                  is_header(path) ? arena : fmt::format(kDeclarations, name, arena), storage, name));

  std::uint64_t position = 0;
  image.stream([&](std::span<const std::byte> part) {
    std::string text;
    append_numbers(text, part, position);
    position += part.size();
    put(text);
  });
  put(fmt::format("\n}};\n{}const unsigned int {}_size = {};\n", storage, name, image.size()));
}

}  // namespace passlens::formats
