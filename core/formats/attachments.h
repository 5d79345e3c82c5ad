#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "ir/model.h"

// The files in the zip that follows a .tflite, such as labels. Each function throws Error if the zip is damaged.
namespace passlens {

struct AttachedFile {
  /// As in the zip, so it may be any text at all.
  std::string name;
  std::uint64_t size = 0;
};

std::vector<AttachedFile> attached_files(const Model& model);
/// The content of one of attached_files().
std::string read_attached_file(const Model& model, std::size_t index);
/// A name that stays inside whichever folder it is saved to, on any system.
std::string safe_file_name(std::string_view name);
/// Saves one of attached_files() in a folder under its safe name, and returns the path.
Path save_attached_file(const Model& model, std::size_t index, const Path& folder);

}  // namespace passlens
