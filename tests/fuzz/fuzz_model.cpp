// Reads the input as a model of one format, and does with it all that a user could.
// An Error is a fine answer to a damaged file. A crash, another exception, or an export that does not read back is not.

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <random>

#include "base/error.h"
#include "cut/cut.h"
#include "diagram/dot.h"
#include "diagram/svg.h"
#include "diff/comparison.h"
#include "formats/attachments.h"
#include "formats/decode.h"
#include "formats/model_file.h"
#include "ir/describe.h"
#include "ir/workload.h"
#include "memory/micro_estimate.h"
#include "npu/compiled.h"
#include "npu/estimate.h"
#include "npu/target.h"
#include "passes/pipelines.h"
#include "rewrite/export.h"

namespace passlens {
namespace {

constexpr std::size_t kIdentifierOffset = 4;
constexpr std::string_view kIdentifier = PASSLENS_IDENTIFIER;

class FixedPitch : public diagram::TextMetrics {
  double width(std::string_view text, diagram::Font font) const override {
    return 0.6 * size_of(font) * static_cast<double>(text.size());
  }
};

void allowing_refusal(const auto& action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

void write_and_read_back(const Model& model) {
  Bytes bytes;
  allowing_refusal([&] { bytes = serialize_model(model); });
  if (!bytes.empty() && parse_model(std::move(bytes))->operator_count() != model.operator_count()) std::abort();
}

void inspect(const Model& model) {
  allowing_refusal([&] { listing(model); });
  allowing_refusal([&] { workload_of(model); });
  allowing_refusal([&] { attached_files(model); });
  for (const Metadata& entry : model.metadata) metadata_text(entry);
  for (const Operator* op : model.main().operators()) flexbuffer_text(op->custom_options.bytes());
}

void price(const Model& model, const npu::Target& target) {
  allowing_refusal([&] { npu::estimate(model, target); });
  allowing_refusal([&] { npu::read_compiled(model); });
  allowing_refusal([&] { memory::estimate_micro(model); });
}

void draw(const diff::Comparison& comparison) {
  const diagram::ScenePointer scene = diagram::build_scene(comparison, FixedPitch());
  diagram::dot_text(*scene, diagram::View::Diff);
  AtomicFile discarded("/dev/null");
  diagram::write_svg(discarded, *scene, {}, FixedPitch(), {}, {});
}

void cut_in_half(const Model& model) {
  OperatorIds half;
  for (const Operator* op : model.main().operators()) half.push_back(op->id);
  half.resize(half.size() / 2);
  Model part = model;
  allowing_refusal([&] { part = cut::extract(model, cut::boundary_of(model, 0, half)).model; });
  write_and_read_back(part);
}

/// `choice` picks the pipeline and the target, since all of them for each input would be too slow.
void exercise(const Snapshot& model, std::size_t choice) {
  const std::vector<passes::Pipeline>& pipelines = passes::pipelines();
  const std::vector<std::string> targets = npu::target_names();
  Recipe recipe = passes::make_recipe({.pipeline = pipelines[choice % pipelines.size()].name});
  recipe.context.npu =
      std::make_shared<const npu::Target>(npu::make_target({.name = targets[choice % targets.size()]}));
  recipe.context.allow_interface = recipe.context.allow_lossy = choice % 5 == 0;

  inspect(*model);
  price(*model, *recipe.context.npu);
  cut_in_half(*model);
  const History history = run_passes(model, recipe);
  Snapshot exported = model;
  allowing_refusal([&] { exported = prepare_export(history, static_cast<int>(history.steps.size()) - 1).model; });
  write_and_read_back(*exported);
  price(*exported, *recipe.context.npu);
  allowing_refusal([&] { diff::compare_files(*model, *exported); });
  allowing_refusal([&] { draw(diff::compare_steps(model->graphs.front(), history.last().model->graphs.front())); });
}

}  // namespace
}  // namespace passlens

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// Inserting or removing bytes breaks nearly every FlatBuffer, so most mutations replace one word instead.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  using Limits = std::numeric_limits<std::int32_t>;
  constexpr std::array kEdges{-2, -1, 0, 1, 2, 3, 4, 7, 100, 1 << 16, 1 << 30, Limits::max(), Limits::min()};
  std::mt19937 random(seed);
  if (size < sizeof(std::int32_t) || random() % 8 == 0) return LLVMFuzzerMutate(data, size, most);
  std::uint8_t* word = data + random() % (size / sizeof(std::int32_t)) * sizeof(std::int32_t);
  if (random() % 2 == 0) {
    std::memcpy(word, &kEdges.at(random() % kEdges.size()), sizeof(std::int32_t));
  } else {
    LLVMFuzzerMutate(word, sizeof(std::int32_t), sizeof(std::int32_t));
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace passlens;
  if (size < kIdentifierOffset + kIdentifier.size()) return -1;
  const auto given = std::as_bytes(std::span(data, size));
  Bytes bytes(given.begin(), given.end());
  std::memcpy(&bytes[kIdentifierOffset], kIdentifier.data(), kIdentifier.size());
  const std::size_t choice = Constant(bytes).hash();
  Snapshot model;
  allowing_refusal([&] { model = parse_model(std::move(bytes)); });
  if (model) exercise(model, choice);
  return 0;
}
