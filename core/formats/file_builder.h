#pragma once

#include <flatbuffers/flatbuffer_builder.h>

#include <cstdint>
#include <vector>

#include "formats/image.h"

namespace passlens::formats {

/// Builds a FlatBuffer whose bulk data follows its tables, aligned, and is never copied into the builder.
/// References in a FlatBuffer point forwards, so such data can still be an ordinary vector of it.
class FileBuilder : public flatbuffers::FlatBufferBuilder {
 public:
  static constexpr std::uint64_t kAlignment = 16;
  /// With more bulk data than this, the tables might not fit beside it in a FlatBuffer's 2 GB.
  static constexpr std::uint64_t kMostInlineBytes = 1'900'000'000;

  /// Adds a vector of bytes to the table that is being built.
  void add_inline(flatbuffers::voffset_t field, Constant data);
  /// Adds two 64-bit fields that locate the data from the start of the file, beyond the FlatBuffer.
  void add_by_offset(flatbuffers::voffset_t offset_field, flatbuffers::voffset_t size_field, Constant data);

  Image finish(flatbuffers::Offset<void> root, const char* identifier);

 private:
  struct Deferred {
    /// Of the field, from the end of the tables.
    flatbuffers::uoffset_t distance = 0;
    Constant data;
    std::uint64_t position = 0;
  };

  std::vector<Deferred> inline_;
  std::vector<Deferred> by_offset_;
};

}  // namespace passlens::formats
