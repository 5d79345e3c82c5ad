#include "formats/identify.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"

namespace passlens::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kIdentifierOffset = 4;
constexpr std::size_t kIdentifierSize = 4;
constexpr std::size_t kLookedAt = 4096;

struct Magic {
  std::size_t offset;
  std::string_view bytes;
  std::string_view what;
};

constexpr std::array kMagics{
    Magic{4, "CIR0", "a Circle model"},
    Magic{4, "ORTM", "an ONNX Runtime model"},
    Magic{4, "ET12", "an ExecuTorch program"},
    Magic{4, "M001", "a model's metadata on its own"},
    Magic{4, "TFL", "a TFLite model of another schema than TFL3"},
    Magic{0, "LITERTLM", "a LiteRT-LM bundle"},
    Magic{0, "GGUF", "a GGUF model"},
    Magic{0, "PK\x03\x04", "a zip archive (as PyTorch, Keras and MediaPipe files are)"},
    Magic{0, "\x1f\x8b", "a gzip archive"},
    Magic{0,
          "\xfd"
          "7zXZ",
          "an xz archive"},
    Magic{257, "ustar", "a tar archive"},
    Magic{0, "\x89HDF", "an HDF5 file (as Keras models are)"},
    Magic{0, "\x93NUMPY", "a NumPy array"},
    Magic{0, "\x89PNG", "a PNG image"},
    Magic{0, "\xff\xd8\xff", "a JPEG image"},
    Magic{0, "%PDF", "a PDF document"},
    Magic{0,
          "\x7f"
          "ELF",
          "a compiled program or library"},
    Magic{0, "ML\xefR", "MLIR bytecode"},
    Magic{5, "\0\0\0{\""sv, "a safetensors file"},
    Magic{0, "\x80\x02", "a Python pickle (as older PyTorch files are)"},
    Magic{0, "\x80\x04\x95", "a Python pickle"},
    Magic{0, "\x08\x01\x12", "a protocol buffer (as TensorFlow SavedModels and Core ML models are)"},
};

bool holds(std::string_view head, std::size_t offset, std::string_view bytes) {
  return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

/// ONNX has no magic number. It starts with its IR version, and then its producer, domain, version or graph.
bool looks_like_onnx(std::string_view head) {
  constexpr char kNewestLikely = 20;
  return head.size() > 2 && head[0] == '\x08' && head[1] >= 2 && head[1] <= kNewestLikely &&
         "\x12\x1a\x22\x28\x32\x3a"sv.find(head[2]) != std::string_view::npos;
}

std::string_view kind_of_text(std::string_view head) {
  const std::string text = lower_case(head);
  const auto has = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (has("git-lfs.github.com/spec")) return "a Git LFS pointer (fetch the model with `git lfs pull`)";
  if (has("<!doctype html") || has("<html")) return "a web page (download the raw file instead)";
  if (has("0x54, 0x46, 0x4c, 0x33")) return "a C array made from a model";
  if (has("func.func")) return "MLIR text";
  const std::size_t first = text.find_first_not_of("\xef\xbb\xbf \t\r\n");
  return first != std::string::npos && text[first] == '{' ? "JSON text" : "a text file";
}

std::string_view kind_of_file(std::string_view head) {
  for (const Magic& magic : kMagics) {
    if (holds(head, magic.offset, magic.bytes)) return magic.what;
  }
  if (looks_like_onnx(head)) return "an ONNX model";
  if (is_text(std::as_bytes(std::span(head)))) return kind_of_text(head);
  return {};
}

}  // namespace

bool is_text(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) {
    const auto code = static_cast<unsigned char>(byte);
    return code >= ' ' || code == '\t' || code == '\n' || code == '\r';
  });
}

Format identify(std::span<const std::byte> bytes) {
  const std::string_view head(reinterpret_cast<const char*>(bytes.data()), std::min(bytes.size(), kLookedAt));
  if (head.empty()) fail("the file is empty");
  if (holds(head, kIdentifierOffset, "TFL3")) return Format::Tflite;
  if (holds(head, kIdentifierOffset, "TOSA")) return Format::Tosa;
  if (const std::string_view what = kind_of_file(head); !what.empty()) {
    fail("this is {}, not a TFLite or TOSA model", what);
  }
  if (head.size() < kIdentifierOffset + kIdentifierSize)
    fail("the file is cut short: it has only {}", counted(std::ssize(head), "byte"));
  fail("this is not a TFLite or TOSA model: it has neither the identifier TFL3 nor TOSA");
}

}  // namespace passlens::formats
