#include "formats/model_file.h"

#include <algorithm>
#include <system_error>

#include "base/error.h"
#include "formats/c_array.h"
#include "formats/details.h"
#include "formats/identify.h"
#include "formats/source.h"
#include "formats/tflite/tflite.h"
#include "formats/tosa/tosa.h"
#include "ir/verifier.h"

namespace passlens {
namespace {

using namespace formats;

Snapshot read_model(Source source) {
  return admit(identify(source.bytes()) == Format::Tflite ? read_tflite(source) : read_tosa(source));
}

void refuse_folder(const Path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) return;
  const bool is_saved_model = std::filesystem::exists(path / "saved_model.pb", ignored);
  fail("this is {}, not a TFLite or TOSA model", is_saved_model ? "a TensorFlow SavedModel folder" : "a folder");
}

/// TFLite Micro reads no weights from beyond the FlatBuffer, so a model bound for it keeps them inside.
Written write_model(const Model& model, bool is_for_firmware) {
  if (const std::string& obstacle = details_of<ModelDetails>(model).obstacle; !obstacle.empty()) {
    fail("the model cannot be exported: {}", obstacle);
  }
  const bool by_offset = stores_by_offset(model, is_for_firmware || model.memory_plan);
  return model.format == Format::Tflite ? write_tflite(model, by_offset) : write_tosa(model, by_offset);
}

void refuse_other_format(const Model& model, const Path& path) {
  const Format other = model.format == Format::Tflite ? Format::Tosa : Format::Tflite;
  if (extension_of(path) == fmt::format(".{}", name_of(other))) {
    fail("{}: this is a .{} model, and Passlens does not convert between formats", path.string(),
         name_of(model.format));
  }
}

}  // namespace

Snapshot load_model(const Path& path) {
  try {
    refuse_folder(path);
    return read_model(Source(path));
  } catch (const Error& error) {
    fail("{}: {}", path.string(), error.what());
  }
}

Snapshot parse_model(Bytes bytes) {
  return read_model(Source(std::move(bytes)));
}

std::vector<std::string> save_model(const Model& model, const Path& path, const SaveOptions& options) {
  refuse_other_format(model, path);
  Written written = write_model(model, is_c_source(path));
  AtomicFile file(path);
  // A C array takes about six characters for a byte.
  const double expected_size = static_cast<double>(written.image.size()) * (is_c_source(path) ? 6.25 : 1);
  const Image::Sink sink = [&](std::span<const std::byte> part) {
    options.progress.report("Writing", std::min(1.0, static_cast<double>(file.size()) / expected_size));
    file.write(part);
  };
  if (is_c_source(path)) {
    write_c_array(written.image, path, options.arena_bytes, sink);
  } else {
    written.image.stream(sink);
  }
  options.progress.poll();
  file.commit();
  return std::move(written.messages);
}

Bytes serialize_model(const Model& model) {
  const Image image = write_model(model, false).image;
  Bytes bytes;
  bytes.reserve(image.size());
  image.stream([&](std::span<const std::byte> part) { bytes.insert(bytes.end(), part.begin(), part.end()); });
  return bytes;
}

}  // namespace passlens
