#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "ir/constant.h"

namespace passlens::formats {

/// A file about to be written, as a list of pieces, so that weights go from their source to the disk without ever
/// being in memory together.
class Image {
 public:
  using Sink = std::function<void(std::span<const std::byte>)>;

  /// Zeros fill any gap between the end so far and `position`.
  void place(std::uint64_t position, Constant piece);
  void append(Constant piece) { place(size_, std::move(piece)); }
  std::uint64_t size() const { return size_; }

  /// Hands all the bytes to `sink`, in parts of bounded size.
  void stream(const Sink& sink) const;

 private:
  struct Piece {
    std::uint64_t position = 0;
    Constant content;
  };

  std::vector<Piece> pieces_;
  std::uint64_t size_ = 0;
};

/// What a writer returns.
struct Written {
  Image image;
  std::vector<std::string> messages;
};

}  // namespace passlens::formats
