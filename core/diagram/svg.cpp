#include "diagram/svg.h"

#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

#include "diagram/legend.h"
#include "diagram/measures.h"

namespace passlens::diagram {
namespace {

struct Paint {
  Colour colour;
};

struct Escaped {
  std::string_view text;
};

class SvgSurface : public Surface {
 public:
  /// Coordinates count from `origin`.
  SvgSurface(AtomicFile& file, Point origin) : file_(file), origin_(origin) {}

  template <typename... Parts>
  void write(const Parts&... parts) {
    (append(parts), ...);
  }

  void flush(bool only_if_large = false) {
    constexpr std::size_t kLarge = 1 << 16;
    if (only_if_large && text_.size() < kLarge) return;
    file_.write(text_);
    text_.clear();
  }

  void plate(const Rect& box, const Plate& plate) override {
    const bool banded = plate.head_height > 0;
    rectangle(box, plate.radius);
    write(" fill=\"", Paint{plate.body}, "\"");
    if (banded) {
      write("/>");
      band(box, box.top, plate.head_height, plate.radius, plate.head);
      if (plate.foot_height > 0) band(box, box.bottom, -plate.foot_height, -plate.radius, plate.foot);
      rectangle(box, plate.radius);
      write(" fill=\"none\"");
    }
    write(plate.outline, "/>");
  }

  void text(Point anchor, std::string_view text, const TextStyle& style) override {
    if (text.empty()) return;
    write("<text x=\"", anchor.x - origin_.x, "\" y=\"", anchor.y - origin_.y, "\" fill=\"", Paint{style.colour}, "\"");
    if (style.font != Font::Small) write(" font-size=\"", size_of(style.font), "\"");
    if (style.font == Font::Title) write(" font-weight=\"600\"");
    if (style.align == TextStyle::Align::Centre) write(" text-anchor=\"middle\"");
    if (style.align == TextStyle::Align::Right) write(" text-anchor=\"end\"");
    if (style.struck) write(" text-decoration=\"line-through\"");
    write(">", Escaped{text}, "</text>");
  }

  void arrow(std::span<const Point> route, Direction direction, const Stroke& stroke) override {
    write("<path fill=\"none\"", stroke, " d=\"M", route.front());
    for (std::size_t point = 1; point + 1 < route.size(); ++point) {
      const Curve curve = curve_between(route[point - 1], route[point], direction);
      if (curve.straight()) {
        write("L", curve.end);
      } else {
        write("C", curve.first_control, " ", curve.second_control, " ", curve.end);
      }
    }
    const auto [tip, left, right] = arrowhead(route.back(), direction, stroke.width);
    write("L", shaft_end(tip, direction), "\"/><path fill=\"", Paint{stroke.colour}, "\" d=\"M", tip, " ", left, " ",
          right, "z\"/>");
  }

 private:
  void rectangle(const Rect& box, double radius) {
    write("<rect x=\"", box.left - origin_.x, "\" y=\"", box.top - origin_.y, "\" width=\"", box.width(),
          "\" height=\"", box.height(), "\" rx=\"", radius, "\"");
  }

  /// From the top edge down, or with negative height and radius, from the bottom edge up.
  void band(const Rect& box, double edge, double height, double radius, Colour colour) {
    const double round = std::abs(radius);
    const std::string_view flags = radius > 0 ? " 0 0 1 " : " 0 0 0 ";
    write("<path fill=\"", Paint{colour}, "\" d=\"M", Point{box.left, edge + height}, "v", radius - height, "a", round,
          " ", round, flags, round, " ", -radius, "h", box.width() - 2 * round, "a", round, " ", round, flags, round,
          " ", radius, "v", height - radius, "z\"/>");
  }

  void append(std::string_view text) { text_ += text; }

  /// To a tenth of a pixel, in every locale.
  void append(double number) {
    const long long tenths = std::llround(std::abs(number) * 10);
    std::array<char, 24> digits{};
    if (number < 0) text_ += '-';
    text_.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), tenths / 10).ptr);
    if (tenths % 10 != 0) text_.append({'.', static_cast<char>('0' + tenths % 10)});
  }

  void append(Point point) { write(point.x - origin_.x, ",", point.y - origin_.y); }
  void append(Paint paint) { text_ += hex(paint.colour); }

  void append(const Stroke& stroke) {
    write(" stroke=\"", Paint{stroke.colour}, "\"");
    if (stroke.width != 1) write(" stroke-width=\"", stroke.width, "\"");
    if (stroke.dashed) write(" stroke-dasharray=\"4 3\"");
  }

  void append(Escaped escaped) {
    for (const char letter : escaped.text) {
      switch (letter) {
        case '<': text_ += "&lt;"; break;
        case '>': text_ += "&gt;"; break;
        case '&': text_ += "&amp;"; break;
        case '\xBE':
        case '\xBF':
          // U+FFFE and U+FFFF are not allowed in XML; U+FFFD is.
          text_ += text_.ends_with("\xEF\xBF") ? '\xBD' : letter;
          break;
        default: text_ += letter;
      }
    }
  }

  AtomicFile& file_;
  Point origin_;
  std::string text_;
};

std::string_view class_of(Role role) {
  constexpr std::array<std::string_view, 5> kClasses{"operator", "input", "output", "block", "stub"};
  return kClasses.at(static_cast<std::size_t>(role));
}

std::string_view class_of(Change change) {
  constexpr std::array<std::string_view, 4> kClasses{"", " changed", " added", " removed"};
  return kClasses.at(static_cast<std::size_t>(change));
}

void write_head(SvgSurface& svg, const Rect& bounds, const Theme& theme, const EmbeddedFonts& fonts) {
  svg.write(R"(<?xml version="1.0" encoding="UTF-8"?>)", "\n", R"(<svg xmlns="http://www.w3.org/2000/svg" width=")",
            bounds.width(), "\" height=\"", bounds.height(), R"(" viewBox="0 0 )", bounds.width(), " ", bounds.height(),
            R"(" font-family="Inter, Helvetica, Arial, sans-serif" font-size=")", size_of(Font::Small),
            "\">\n<style>\ntext { font-kerning: none; font-variant-ligatures: none; white-space: pre }\n");
  for (const auto& [weight, data] : {std::pair("400", &fonts.regular), std::pair("600", &fonts.semi_bold)}) {
    if (data->empty()) continue;
    svg.write("@font-face { font-family: Inter; font-weight: ", weight, "; src: url(data:font/otf;base64,", *data,
              ") }\n");
  }
  svg.write("</style>\n", R"(<rect width="100%" height="100%" fill=")", Paint{theme.background}, "\"/>\n");
}

}  // namespace

void write_svg(AtomicFile& file, const Scene& scene, const Appearance& appearance, const TextMetrics& metrics,
               const EmbeddedFonts& fonts, const Progress& progress) {
  const Artist artist(scene, appearance);
  const Sheet sheet(scene, artist, metrics);
  // Half a pixel off, so that lines on whole coordinates come out sharp.
  SvgSurface svg(file, {sheet.bounds.left - 0.5, sheet.bounds.top - 0.5});
  write_head(svg, sheet.bounds, appearance.theme, fonts);
  const auto group = [&](std::string_view name, Change change, const auto& draw) {
    if (!artist.shows(change)) return;
    svg.write("<g class=\"", name, class_of(change), "\">");
    draw();
    svg.write("</g>\n");
    svg.flush(true);
    progress.poll();
  };
  for (const Frame& frame : scene.frames) group("frame", frame.change, [&] { artist.draw(svg, frame); });
  for (const Edge& edge : scene.edges) group("edge", edge.change, [&] { artist.draw(svg, edge); });
  for (const Card& card : scene.cards) {
    group(class_of(card.role), card.change, [&] {
      artist.draw(svg, card);
      artist.draw_labels(svg, card);
    });
  }
  if (sheet.legend) {
    group("legend", Change::Unchanged, [&] { draw_legend(svg, sheet.legend_box, *sheet.legend, appearance.theme); });
  }
  svg.write("</svg>\n");
  svg.flush();
}

}  // namespace passlens::diagram
