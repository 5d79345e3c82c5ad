#include "formats/image.h"

#include <algorithm>

namespace passlens::formats {
namespace {

constexpr std::uint64_t kPartSize = 1 << 20;

}  // namespace

void Image::place(std::uint64_t position, Constant piece) {
  size_ = position + piece.size();
  pieces_.push_back({position, std::move(piece)});
}

void Image::stream(const Sink& sink) const {
  Bytes part(std::min(size_, kPartSize));
  auto piece = pieces_.begin();
  for (std::uint64_t start = 0; start < size_; start += kPartSize) {
    const std::uint64_t end = std::min(start + kPartSize, size_);
    std::ranges::fill(part, std::byte{});
    for (; piece != pieces_.end() && piece->position < end; ++piece) {
      const std::uint64_t piece_end = piece->position + piece->content.size();
      const std::uint64_t from = std::max(start, piece->position);
      const std::uint64_t to = std::min(end, piece_end);
      if (from < to) piece->content.read(from - piece->position, std::span(part).subspan(from - start, to - from));
      if (piece_end > end) break;
    }
    sink(std::span(part).first(end - start));
  }
}

}  // namespace passlens::formats
