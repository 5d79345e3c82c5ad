// Constants that are equal in form and content   =>   one of them
#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "passes/waste/same_constant.h"
#include "rewrite/pass.h"

namespace passlens::passes {
namespace {

/// Constants that look alike but differ are compared with only so many others.
constexpr std::size_t kMostLookalikes = 8;

/// Custom operators may write to their operands, or tell them apart by name.
bool has_only_known_readers(const Graph& graph, TensorId id) {
  const std::span<const Use> uses = graph.uses(id);
  return !uses.empty() && std::none_of(uses.begin(), uses.end(), [&](const Use& use) {
    return info_of(graph[use.op].kind).category == Category::Custom;
  });
}

void run(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  std::unordered_map<std::uint64_t, std::vector<const Tensor*>> firsts;
  std::vector<std::pair<TensorId, TensorId>> duplicates;
  for (const Tensor* tensor : graph.tensors()) {
    if (!is_plain_constant(*tensor) || rewriter.is_visible(tensor->id) || !has_only_known_readers(graph, tensor->id)) {
      continue;
    }
    std::vector<const Tensor*>& alike = firsts[fingerprint(*tensor)];
    const auto first = std::find_if(alike.begin(), alike.end(),
                                    [&](const Tensor* other) { return is_same_constant(*tensor, *other); });
    if (first != alike.end()) {
      duplicates.emplace_back(tensor->id, (*first)->id);
    } else if (alike.size() < kMostLookalikes) {
      alike.push_back(tensor);
    }
  }
  if (duplicates.empty()) return;
  rewriter.rewrite(nullptr, {}, [&](Edit& edit) {
    for (const auto& [duplicate, first] : duplicates) edit.forward(duplicate, first);
    edit.proved_by_structure();
  });
}

const Registration kPass({"merge-duplicate-constants", "Keep one of each set of equal constants", run});

}  // namespace
}  // namespace passlens::passes
