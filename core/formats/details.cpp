#include "formats/details.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "formats/file_builder.h"

namespace passlens::formats {
namespace {

std::uint64_t bulk_bytes(const Model& model) {
  std::unordered_set<const void*> seen;
  std::uint64_t total = 0;
  for (const auto& graph : model.graphs) {
    for (const Tensor* tensor : graph->tensors()) {
      // TOSA has no buffers for tensors to share.
      const bool is_new = model.format == Format::Tosa || seen.insert(tensor->data.storage().get()).second;
      if (tensor->data && is_new) total += tensor->data.size() + FileBuilder::kAlignment;
    }
    for (const Operator* op : graph->operators()) total += op->custom_options.size();
  }
  return total;
}

}  // namespace

std::string label_of(const Tensor& tensor) {
  return fmt::format("tensor '{}'", printable(tensor.name));
}

std::string obstacle_for_unknown(const std::string& unknown) {
  return unknown.empty() ? "" : fmt::format("{} is newer than this version of Passlens, and would be lost", unknown);
}

void check_count(std::size_t count, int limit, std::string_view noun) {
  if (std::cmp_greater(count, limit)) {
    fail("it has {}, and the limit is {}", counted(static_cast<std::int64_t>(count), noun), with_commas(limit));
  }
}

Shape shape_from_signature(const Ints& sizes) {
  Ints examples = sizes;
  std::ranges::replace(examples, -1, 1);
  Shape shape(std::move(examples));
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (sizes[axis] == -1) shape = shape.with(axis, 1, true);
  }
  return shape;
}

void cast_doubt(Operator& op, std::string reason) {
  if (family_of(op.kind) == Family::Opaque) return;
  op.doubt = std::make_shared<const Doubt>(Doubt{op.kind, std::move(reason)});
  op.kind = Kind::Doubtful;
}

Kind kind_in_file(const Operator& op, Format format) {
  const Kind kind = op.declared_kind();
  const Family own = format == Format::Tflite ? Family::Tflite : Family::Tosa;
  const bool is_from_a_newer_file = kind == Kind::Unknown && op.details;
  if (family_of(kind) != own && !is_from_a_newer_file) fail("a .{} file has no such operator", name_of(format));
  return kind;
}

bool stores_by_offset(const Model& model, bool prefers_inline) {
  return (details_of<ModelDetails>(model).stores_by_offset && !prefers_inline) ||
         bulk_bytes(model) > FileBuilder::kMostInlineBytes;
}

}  // namespace passlens::formats
