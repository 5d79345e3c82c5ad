#include "formats/tflite/metadata.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "formats/tflite/versions.h"
#include "formats/tflite/vocabulary.h"

namespace passlens::formats::lite {
namespace {

/// A plan is 32-bit words: a version, the number of subgraphs, the number of offsets, and the offsets.
constexpr std::size_t kPlanHeaderWords = 3;
/// Converters pad the runtime version to this, so that tools can change it in place.
constexpr std::size_t kRuntimeVersionBytes = 16;

std::optional<Ints> offsets_in(const Constant& data) {
  Ints words(data.size() / sizeof(int));
  if (words.size() < kPlanHeaderWords) return std::nullopt;
  data.read(0, std::as_writable_bytes(std::span(words)));
  const int count = words[kPlanHeaderWords - 1];
  words.erase(words.begin(), words.begin() + kPlanHeaderWords);
  if (count < 0 || count > std::ssize(words)) return std::nullopt;
  words.resize(count);
  return words;
}

Ints offsets_in_file_order(const Model& model, const MemoryPlan& plan) {
  Ints offsets;
  for (std::size_t index = 0; index < model.graphs.size(); ++index) {
    for (const Tensor* tensor : model.graphs[index]->tensors()) {
      const bool is_planned = index < plan.offsets.size() && slot(tensor->id) < plan.offsets[index].size();
      offsets.push_back(is_planned ? plan.offsets[index][slot(tensor->id)] : -1);
    }
  }
  return offsets;
}

void store_plan(const Model& model, const MemoryPlan& plan, std::vector<Metadata>& entries) {
  Ints words = offsets_in_file_order(model, plan);
  if (!has_entry(entries, kMemoryPlanEntry)) entries.push_back({std::string(kMemoryPlanEntry), {}});
  const Ints offsets = words;
  words.insert(words.begin(), {0, model.graph_count(), static_cast<int>(offsets.size())});
  const auto bytes = std::as_bytes(std::span(words));
  for (Metadata& entry : entries) {
    if (entry.name != kMemoryPlanEntry || offsets_in(entry.data) == offsets) continue;
    entry.data = Constant(Bytes(bytes.begin(), bytes.end()));
  }
}

bool drop(std::vector<Metadata>& entries, std::string_view name) {
  return std::erase_if(entries, [&](const Metadata& entry) { return entry.name == name; }) > 0;
}

/// Whether every subgraph, operator and tensor will have the index that it had in the file.
bool keeps_its_indices(const Model& model) {
  for (int index = 0; index < model.graph_count(); ++index) {
    const Graph& graph = model.graph(index);
    const auto& details = details_of<GraphDetails>(graph);
    int position = 0;
    const auto is_in_place = [&](const Operator* op) { return op->file_index == position++; };
    if (details.index != index || details.operator_count != graph.operator_count() ||
        graph.tensors().size() != graph.tensor_slots() || !std::ranges::all_of(graph.operators(), is_in_place)) {
      return false;
    }
  }
  return true;
}

/// It only rises: the converter may have known of needs that the operator versions do not show.
void raise_runtime_version(const Model& model, Metadata& entry) {
  bool has_changed = false;
  RuntimeVersion needed{};
  for (const auto& graph : model.graphs) {
    for (const Operator* op : graph->operators()) {
      has_changed |= op->version == 0;
      needed = std::max(needed, first_runtime_with(op->declared_kind(), version_to_write(*graph, *op)));
    }
  }
  if (!has_changed || needed <= parse_runtime_version(text_in(entry))) return;
  const std::string text = joined(needed, ".");
  Bytes bytes(kRuntimeVersionBytes);
  std::memcpy(bytes.data(), text.data(), text.size());
  entry.data = Constant(std::move(bytes));
}

}  // namespace

bool has_entry(const std::vector<Metadata>& entries, std::string_view name) {
  return std::ranges::find(entries, name, &Metadata::name) != entries.end();
}

std::string_view text_in(const Metadata& entry) {
  const std::span<const std::byte> bytes = entry.data.bytes();
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return text.substr(0, text.find('\0'));
}

std::optional<MemoryPlan> read_memory_plan(const Model& model) {
  const auto entry = std::ranges::find(model.metadata, kMemoryPlanEntry, &Metadata::name);
  const std::optional<Ints> offsets = entry == model.metadata.end() ? std::nullopt : offsets_in(entry->data);
  if (!offsets) return std::nullopt;
  MemoryPlan plan;
  std::span<const int> rest = *offsets;
  for (const auto& graph : model.graphs) {
    if (rest.size() < graph->tensor_slots()) return std::nullopt;
    const std::span<const int> own = rest.first(graph->tensor_slots());
    plan.offsets.emplace_back(own.begin(), own.end());
    rest = rest.subspan(own.size());
  }
  return rest.empty() ? std::optional(std::move(plan)) : std::nullopt;
}

std::vector<Metadata> current_metadata(const Model& model, std::vector<std::string>& messages) {
  std::vector<Metadata> entries = model.metadata;
  // A compiler's command stream relies on its plan, in whatever form that was written.
  const bool is_frozen = model.is_compiled() && !model.interface_changed;
  if (model.memory_plan) {
    store_plan(model, *model.memory_plan, entries);
  } else if (!is_frozen && drop(entries, kMemoryPlanEntry)) {
    messages.emplace_back("The file's memory plan (OfflineMemoryAllocation) does not fit this graph, and is left out.");
  }
  if (model.interface_changed && drop(entries, kInterfaceEntry)) {
    messages.emplace_back("TFLITE_METADATA describes the earlier inputs and outputs, and is left out.");
  }
  if (has_entry(entries, kCompressionEntry) && !keeps_its_indices(model)) {
    fail("its weights are compressed, which ties them to the graph as it was; change the model before compressing it");
  }
  if (has_entry(entries, kControlEdgesEntry) && !keeps_its_indices(model)) {
    drop(entries, kControlEdgesEntry);
    messages.emplace_back("model_control_dependencies numbers the operators as they were, and is left out.");
  }
  const auto runtime = std::ranges::find(entries, kRuntimeVersionEntry, &Metadata::name);
  if (runtime != entries.end()) raise_runtime_version(model, *runtime);
  return entries;
}

}  // namespace passlens::formats::lite
