#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace passlens {

/// 1234567 as "1,234,567", in every locale.
std::string with_commas(std::int64_t number);
/// "950", "12.3k", "4.10M".
std::string short_count(double number);
/// "512 B", "72.0 KiB", "3.88 MiB".
std::string short_bytes(std::int64_t bytes);
/// "1 operator", "2 operators".
std::string counted(std::int64_t number, std::string_view noun);
/// Reads "4096", "256KiB", "256 k" or "1.5MB". K, M and G alone are powers of 1024. Throws Error.
std::int64_t parse_bytes(std::string_view text);

/// Valid UTF-8 on one line: control characters and stray bytes become visible escapes.
std::string printable(std::string_view text);
/// One CSV cell, quoted as needed, that a spreadsheet will not take for a formula.
std::string csv_cell(std::string_view text);
/// One word for a POSIX shell.
std::string shell_word(std::string_view text);
std::string lower_case(std::string_view text);

std::string joined(std::span<const std::string> parts, std::string_view separator = ", ");
std::string joined(std::span<const int> numbers, std::string_view separator = ", ");
/// The candidate with the least edit distance to `word`, for "did you mean".
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// Rows as aligned columns. `alignment` has an 'l' or 'r' for each column.
std::string text_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

}  // namespace passlens
