#include "formats/file_builder.h"

#include "base/error.h"

namespace passlens::formats {
namespace {

using flatbuffers::uoffset_t;

std::uint64_t aligned(std::uint64_t position) {
  return position + flatbuffers::PaddingBytes(position, FileBuilder::kAlignment);
}

Constant length_of(const Constant& data) {
  Bytes bytes(sizeof(uoffset_t));
  flatbuffers::WriteScalar(bytes.data(), static_cast<uoffset_t>(data.size()));
  return Constant(std::move(bytes));
}

}  // namespace

void FileBuilder::add_inline(flatbuffers::voffset_t field, Constant data) {
  AddElement<uoffset_t>(field, 0);
  inline_.push_back({GetSize(), std::move(data)});
}

void FileBuilder::add_by_offset(flatbuffers::voffset_t offset_field, flatbuffers::voffset_t size_field, Constant data) {
  AddElement<std::uint64_t>(size_field, data.size());
  AddElement<std::uint64_t>(offset_field, 0);
  by_offset_.push_back({GetSize(), std::move(data)});
}

Image FileBuilder::finish(flatbuffers::Offset<void> root, const char* identifier) {
  Finish(root, identifier);
  const auto built = std::as_bytes(std::span(GetBufferPointer(), GetSize()));
  Bytes tables(built.begin(), built.end());

  std::uint64_t end = tables.size();
  for (Deferred& item : inline_) {
    const std::uint64_t field = tables.size() - item.distance;
    item.position = aligned(end + sizeof(uoffset_t));
    end = item.position + item.data.size();
    flatbuffers::WriteScalar(&tables[field], static_cast<uoffset_t>(item.position - sizeof(uoffset_t) - field));
  }
  if (end >= FLATBUFFERS_MAX_BUFFER_SIZE) fail("the model does not fit in a FlatBuffer's 2 GB");
  for (Deferred& item : by_offset_) {
    item.position = aligned(end);
    end = item.position + item.data.size();
    flatbuffers::WriteScalar(&tables[tables.size() - item.distance], item.position);
  }

  Image image;
  image.append(Constant(std::move(tables)));
  for (Deferred& item : inline_) {
    image.place(item.position - sizeof(uoffset_t), length_of(item.data));
    image.append(std::move(item.data));
  }
  for (Deferred& item : by_offset_) image.place(item.position, std::move(item.data));
  return image;
}

}  // namespace passlens::formats
