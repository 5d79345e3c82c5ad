#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "ir/constant.h"

// A zip that follows a model counts its offsets from the start of the whole file, so moving it means rewriting them.
// libzip can read such a zip but not write one.
namespace passlens::formats::lite {

struct AppendedZip {
  std::uint64_t start = 0;
  /// As a file of its own. Empty for the Zip64 form, which cannot be moved.
  Bytes content;
};

/// The zip at the end of a file, if there is one that starts at or after `earliest`.
std::optional<AppendedZip> find_zip(std::span<const std::byte> file, std::uint64_t earliest);

/// A zip as it must be in order to start at `position` of a file.
Bytes zip_placed_at(std::span<const std::byte> zip, std::uint64_t position);

}  // namespace passlens::formats::lite
