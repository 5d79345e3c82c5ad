#pragma once

#include <cstdint>
#include <string_view>

namespace passlens::diagram {

enum class Font : std::uint8_t { Title, Body, Small };

constexpr double size_of(Font font) {
  return font == Font::Title ? 12 : (font == Font::Body ? 11 : 10);
}

/// Measures UTF-8 text in the font that will draw it. It may be called from any thread.
class TextMetrics {
 public:
  virtual ~TextMetrics() = default;
  virtual double width(std::string_view text, Font font) const = 0;
};

}  // namespace passlens::diagram
