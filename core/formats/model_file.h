#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/progress.h"
#include "ir/model.h"

namespace passlens {

/// Reads a .tflite or TOSA file, told apart by its identifier. Throws an Error that names the file and the cause.
Snapshot load_model(const Path& path);
/// Likewise from memory; the Error names only the cause.
Snapshot parse_model(Bytes bytes);

struct SaveOptions {
  /// For a C array: the arena size to state beside it, or 0.
  std::int64_t arena_bytes = 0;
  Progress progress{};
};

/// Writes the model atomically in its own format, or as a C array if the extension asks for one.
/// Returns what the user should know, such as metadata that had to be dropped.
std::vector<std::string> save_model(const Model& model, const Path& path, const SaveOptions& options = {});
/// The bytes of the model's file.
Bytes serialize_model(const Model& model);

}  // namespace passlens
