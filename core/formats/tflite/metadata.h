#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/model.h"

// The metadata entries that depend on the graph.
namespace passlens::formats::lite {

constexpr std::string_view kMemoryPlanEntry = "OfflineMemoryAllocation";
constexpr std::string_view kRuntimeVersionEntry = "min_runtime_version";
constexpr std::string_view kInterfaceEntry = "TFLITE_METADATA";
/// Pairs of operators, by index, that must keep their order.
constexpr std::string_view kControlEdgesEntry = "model_control_dependencies";
/// TFLite Micro's look-up tables for compressed weights, by tensor and buffer index.
constexpr std::string_view kCompressionEntry = "COMPRESSION_METADATA";

bool has_entry(const std::vector<Metadata>& entries, std::string_view name);

/// The plan in the model's metadata, if there is one and it has an offset for each tensor.
std::optional<MemoryPlan> read_memory_plan(const Model& model);

/// The entries to write: each is brought up to date, or else left out with a message.
/// Throws Error for one that is out of date and that the model cannot do without.
std::vector<Metadata> current_metadata(const Model& model, std::vector<std::string>& messages);

/// An entry's bytes up to the first zero.
std::string_view text_in(const Metadata& entry);

}  // namespace passlens::formats::lite
