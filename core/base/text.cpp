#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace passlens {
namespace {

/// The length of the well-formed UTF-8 sequence that starts the text, or 0.
std::size_t sequence_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1 : 0) + (lead >= 0xF0 ? 1 : 0);
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80) return 0;
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3FU);
  }
  constexpr std::array<unsigned, 5> kSmallest{0, 0, 0xA0, 0x800, 0x10000};
  const bool barred_from_xml = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code < kSmallest.at(length) || code > 0x10FFFF || barred_from_xml ? 0 : length;
}

std::string three_digits(double number) {
  const double size = std::abs(number);
  return fmt::format("{:.{}f}", number, (size < 99.95 ? 1 : 0) + (size < 9.995 ? 1 : 0));
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t substituted = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({substituted, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string quoted(std::string_view text, char quote, std::string_view escaped_quote) {
  std::string result(1, quote);
  for (const char c : text) result += c == quote ? escaped_quote : std::string_view(&c, 1);
  return result + quote;
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80; });
}

}  // namespace

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > sign + 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string short_count(double number) {
  if (std::abs(number) < 999.5) return fmt::format("{:.0f}", number);
  for (const char unit : {'k', 'M', 'G'}) {
    number /= 1000;
    if (std::abs(number) < 999.5) return three_digits(number) + unit;
  }
  return three_digits(number / 1000) + 'T';
}

std::string short_bytes(std::int64_t bytes) {
  auto size = static_cast<double>(bytes);
  if (std::abs(size) < 1024) return fmt::format("{} B", bytes);
  for (const char* unit : {" KiB", " MiB"}) {
    size /= 1024;
    if (std::abs(size) < 1024) return three_digits(size) + unit;
  }
  return three_digits(size / 1024) + " GiB";
}

std::string counted(std::int64_t number, std::string_view noun) {
  const std::string_view plural = noun.ends_with('s') || noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : plural);
}

std::int64_t parse_bytes(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 11> kUnits{{{"", 1},
                                                                        {"b", 1},
                                                                        {"k", 0x1p10},
                                                                        {"kib", 0x1p10},
                                                                        {"kb", 1e3},
                                                                        {"m", 0x1p20},
                                                                        {"mib", 0x1p20},
                                                                        {"mb", 1e6},
                                                                        {"g", 0x1p30},
                                                                        {"gib", 0x1p30},
                                                                        {"gb", 1e9}}};
  std::string compact = lower_case(text);
  std::erase(compact, ' ');
  double number = 0;
  const auto parsed = std::from_chars(compact.data(), compact.data() + compact.size(), number);
  for (const auto& [unit, factor] : kUnits) {
    const double bytes = number * factor;
    if (parsed.ec == std::errc() && unit == parsed.ptr && bytes >= 1 && bytes < 0x1p60) return std::llround(bytes);
  }
  fail("'{}' is not a size; write it like 262144, 256KiB or 1.5MiB", printable(text));
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead < 0x20 || lead == 0x7F ? 0 : sequence_length(text);
    if (length > 0) {
      result += text.substr(0, length);
    } else {
      result += lead == '\n' ? "\\n" : fmt::format("\\x{:02x}", lead);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string csv_cell(std::string_view text) {
  std::string cell = printable(text);
  if (const auto first = cell.find_first_not_of(' ');
      first != std::string::npos && first == cell.find_first_of("=+-@")) {
    cell.insert(0, 1, '\'');
  }
  return cell.find_first_of(",;\"") == std::string::npos ? cell : quoted(cell, '"', "\"\"");
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.,/:=+@";
  const bool plain = !text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos;
  return plain ? std::string(text) : quoted(text, '\'', "'\\''");
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string joined(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::string joined(std::span<const int> numbers, std::string_view separator) {
  std::string text;
  for (const int number : numbers) text.append(text.empty() ? "" : separator).append(std::to_string(number));
  return text;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  const auto best = std::ranges::min_element(candidates, {}, [&](const auto& c) { return edit_distance(word, c); });
  return best == candidates.end() ? "" : *best;
}

std::string text_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths.at(i) = std::max(widths.at(i), display_width(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - display_width(row[i]), ' ');
      line.append(alignment[i] == 'r' ? gap + row[i] : row[i] + gap).append("  ");
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

}  // namespace passlens
