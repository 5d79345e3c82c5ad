#include "passes/micro/goal.h"

#include <algorithm>
#include <iterator>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/model_file.h"
#include "ir/workload.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

constexpr double kMostGrowth = 1.098;
constexpr double kWeightOfMacs = 0.2;
/// Small files may always grow by this much.
constexpr double kSpareFileBytes = 4096;

}  // namespace

bool Goal::allows(const Outcome& outcome) const {
  const auto grown = [](std::int64_t number) { return kMostGrowth * static_cast<double>(number); };
  return budget || (static_cast<double>(outcome.macs) <= grown(original_macs) &&
                    static_cast<double>(outcome.file_bytes) <= grown(original_file_bytes) + kSpareFileBytes);
}

bool Goal::prefers(const Outcome& one, const Outcome& other) const {
  if (allows(one) != allows(other)) return allows(one);
  if (fits(one) != fits(other)) return fits(one);
  if (fits(one))
    return std::tie(one.macs, one.file_bytes, one.arena) < std::tie(other.macs, other.file_bytes, other.arena);
  if (budget) return std::tie(one.arena, one.macs) < std::tie(other.arena, other.macs);
  const auto score = [&](const Outcome& outcome) {
    const double share =
        static_cast<double>(outcome.macs) / static_cast<double>(std::max<std::int64_t>(original_macs, 1));
    return static_cast<double>(outcome.arena) * (1 + kWeightOfMacs * (share - 1));
  };
  return score(one) < score(other);
}

Goal goal_of(const Rewriter& rewriter) {
  const Context& context = rewriter.context();
  const std::vector<const Pass*> chosen = rewriter.chosen_passes();
  const auto runs = [&](std::string_view name) {
    return std::any_of(chosen.begin(), chosen.end(), [&](const Pass* pass) { return pass->name == name; });
  };
  Goal goal{.splits_rows = runs("split-rows"),
            .splits_channels = runs("split-channels"),
            .budget = context.budget,
            .original_macs = workload_of(rewriter.original()).macs,
            .original_file_bytes = file_bytes_of(rewriter.original()),
            .progress = context.progress};
  if (!runs("alias-rows")) {
    goal.aliasing = runs("plan-memory") ? std::optional(memory::Aliasing::InPlace) : std::nullopt;
  }
  return goal;
}

std::int64_t file_bytes_of(const Model& model) {
  constexpr std::int64_t kLargestSerialized = 32 << 20;
  const std::int64_t weights = workload_of(model).weight_bytes;
  if (weights > kLargestSerialized) return weights;
  try {
    return std::ssize(serialize_model(model));
  } catch (const Error&) {
    // It has lowered operators or unknown fields. It can still be shown, and the export says why it goes no further.
    return weights;
  }
}

bool is_on_main_tflite_graph(const Rewriter& rewriter) {
  if (rewriter.format() != Format::Tflite || rewriter.subgraph() != 0) return false;
  // Once lowered for another back end, it is no longer a model that TFLite Micro could load.
  const auto is_lowered = [](const Operator* op) {
    return family_of(op->kind) == Family::Lowered || op->attributes.find("explicit_padding") ||
           op->attributes.flag("counts_padding");
  };
  return rewriter.graph().operator_count() > 0 && std::ranges::none_of(rewriter.graph().operators(), is_lowered);
}

}  // namespace passlens::passes
