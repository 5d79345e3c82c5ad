#include <algorithm>

#include "app/commands/shared_options.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "formats/attachments.h"
#include "formats/decode.h"
#include "formats/model_file.h"
#include "ir/describe.h"
#include "ir/workload.h"

namespace passlens::app {
namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Lists in the text stop here; the JSON has everything.
constexpr std::size_t kMostListed = 12;

struct Arguments {
  std::string model;
  std::string attachments;
  bool json = false;
  bool operators = false;
};

int total_of(const std::map<std::string, int>& counts) {
  int total = 0;
  for (const auto& [type, count] : counts) total += count;
  return total;
}

/// What would surprise someone about to work on the model.
std::vector<std::string> warnings_about(const Model& model) {
  std::vector<std::string> warnings;
  if (const std::string obstacle = export_obstacle(model); !obstacle.empty())
    warnings.push_back(fmt::format("It cannot be exported: {}.", obstacle));
  if (model.is_compiled()) warnings.emplace_back("It is already compiled for an accelerator, so no pass changes it.");
  for (int index = 0; index < model.graph_count(); ++index) {
    const std::string place = index == 0 ? "" : fmt::format(" of subgraph {}", index);
    for (const Operator* op : model.graph(index).operators()) {
      if (op->doubt)
        warnings.push_back(fmt::format("Passes leave {}{} alone: {}.", op->label(), place, op->doubt->reason));
    }
  }
  return warnings;
}

/// A damaged zip is no reason to say nothing about the model.
std::vector<AttachedFile> list_attachments(const Model& model, std::vector<std::string>& warnings) {
  try {
    return attached_files(model);
  } catch (const Error& error) {
    warnings.push_back(fmt::format("Its attachments cannot be listed: {}.", error.what()));
    return {};
  }
}

Json ports_json(const Graph& graph, const TensorIds& ids) {
  Json::Array ports;
  for (const TensorId id : ids) {
    const Tensor& tensor = graph[id];
    Json port = Json::object({{"name", tensor.name},
                              {"index", slot(id)},
                              {"type", name_of(tensor.type)},
                              {"shape", Json::array(tensor.shape.signature())}});
    if (tensor.is_quantized()) {
      port.add("scales",
               Json::array(std::vector<double>(tensor.quantization.scales.begin(), tensor.quantization.scales.end())));
      port.add("zero_points", Json::array(tensor.quantization.zero_points));
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

Json graph_json(Format format, const Graph& graph) {
  const std::map<std::string, int> counts = count_file_types(format, graph);
  Json types = Json::object();
  for (const auto& [type, count] : counts) types.add(type, count);
  return Json::object({{"name", graph.name},
                       {"operators", total_of(counts)},
                       {"operator_types", types},
                       {"tensors", graph.tensor_slots()},
                       {"inputs", ports_json(graph, graph.inputs)},
                       {"outputs", ports_json(graph, graph.outputs())}});
}

std::vector<std::string> names_of(const std::vector<Signature::Port>& ports) {
  std::vector<std::string> names(ports.size());
  std::ranges::transform(ports, names.begin(), &Signature::Port::name);
  return names;
}

std::string as_json(const Model& model) {
  Json::Array graphs;
  Json::Array signatures;
  Json::Array metadata;
  Json::Array attachments;
  std::vector<std::string> warnings = warnings_about(model);
  for (const auto& graph : model.graphs) graphs.push_back(graph_json(model.format, *graph));
  for (const Signature& signature : model.signatures) {
    signatures.push_back(Json::object({{"key", signature.key},
                                       {"subgraph", signature.subgraph},
                                       {"inputs", Json::array(names_of(signature.inputs))},
                                       {"outputs", Json::array(names_of(signature.outputs))}}));
  }
  for (const Metadata& entry : model.metadata) {
    metadata.push_back(
        Json::object({{"name", entry.name}, {"bytes", entry.data.size()}, {"text", metadata_text(entry)}}));
  }
  for (const AttachedFile& file : list_attachments(model, warnings))
    attachments.push_back(Json::object({{"name", file.name}, {"bytes", file.size}}));
  const Workload work = workload_of(model);
  return Json::object({{"format", name_of(model.format)},
                       {"format_version", format_text(model)},
                       {"description", model.description},
                       {"macs", work.macs},
                       {"parameters", work.parameters},
                       {"weight_bytes", work.weight_bytes},
                       {"subgraphs", graphs},
                       {"signatures", signatures},
                       {"metadata", metadata},
                       {"attachments", attachments},
                       {"warnings", Json::array(warnings)}})
      .text();
}

/// An indented table of the first `most` rows.
std::string indented(Rows rows, std::string_view alignment, std::size_t most = kMostListed) {
  const std::size_t omitted = rows.size() - std::min(rows.size(), most);
  rows.resize(rows.size() - omitted);
  for (auto& row : rows) row.insert(row.begin(), "");
  const std::string table = rows.empty() ? "" : text_table(rows, "l" + std::string(alignment));
  return omitted == 0 ? table : fmt::format("{}  and {} more\n", table, omitted);
}

std::string section(std::string_view title, const Rows& rows, std::string_view alignment) {
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, indented(rows, alignment));
}

Rows port_rows(const Graph& graph, std::string_view side, const TensorIds& ids) {
  Rows rows;
  for (const TensorId id : ids)
    rows.push_back({std::string(side), printable(graph[id].name), form_text(graph[id]), quantization_text(graph[id])});
  return rows;
}

/// By count, with custom operators under their own names.
Rows type_rows(Format format, const Graph& graph) {
  std::map<std::string, int> counts = count_file_types(format, graph);
  for (const Operator* op : graph.operators()) {
    if (op->title() == op->type_name()) continue;
    --counts[std::string(op->type_name())];
    ++counts[fmt::format("{} {}", op->type_name(), printable(op->title()))];
  }
  std::vector<std::pair<int, std::string>> ranked;
  for (const auto& [type, count] : counts) {
    if (count > 0) ranked.emplace_back(-count, type);
  }
  std::ranges::sort(ranked);
  Rows rows;
  for (const auto& [negated, type] : ranked) rows.push_back({with_commas(-negated), type});
  return rows;
}

std::string graph_text(const Model& model, int index) {
  const Graph& graph = model.graph(index);
  const Rows types = type_rows(model.format, graph);
  return fmt::format(
      "\nSubgraph {}{}: {}, {}\n{}{}{}", index, graph.name.empty() ? "" : fmt::format(" '{}'", printable(graph.name)),
      counted(total_of(count_file_types(model.format, graph)), "operator"),
      counted(static_cast<std::int64_t>(graph.tensor_slots()), "tensor"),
      indented(port_rows(graph, "input ", graph.inputs), "llll"),
      indented(port_rows(graph, "output", graph.outputs()), "llll"), indented(types, "rl", types.size()));
}

std::string as_text(const Model& model, const std::string& path) {
  const Workload work = workload_of(model);
  std::string text = fmt::format("{}: {}\n", printable(path), format_text(model));
  if (!model.description.empty()) text += printable(model.description) + "\n";
  text += fmt::format("{} MACs, {} parameters in {}\n", short_count(static_cast<double>(work.macs)),
                      short_count(static_cast<double>(work.parameters)), short_bytes(work.weight_bytes));
  const int listed = std::min<int>(model.graph_count(), kMostListed);
  for (int index = 0; index < listed; ++index) text += graph_text(model, index);
  if (listed < model.graph_count())
    text += fmt::format("\nand {} more subgraphs, which --json lists\n", model.graph_count() - listed);

  Rows signatures;
  Rows metadata;
  Rows attachments;
  Rows notes;
  std::vector<std::string> warnings = warnings_about(model);
  for (const Signature& signature : model.signatures) {
    signatures.push_back(
        {printable(signature.key), fmt::format("subgraph {}", signature.subgraph),
         printable(fmt::format("{} -> {}", joined(names_of(signature.inputs)), joined(names_of(signature.outputs))))});
  }
  for (const Metadata& entry : model.metadata) metadata.push_back({printable(entry.name), metadata_summary(entry)});
  for (const AttachedFile& file : list_attachments(model, warnings))
    attachments.push_back({printable(file.name), short_bytes(static_cast<std::int64_t>(file.size))});
  for (const std::string& warning : warnings) notes.push_back({printable(warning)});
  return text + section("Signatures", signatures, "lll") + section("Metadata", metadata, "ll") +
         section("Attached files", attachments, "lr") + section("Note", notes, "l");
}

void save_attachments(const Model& model, const Path& folder) {
  const std::vector<AttachedFile> files = attached_files(model);
  if (files.empty()) fail("it has no attached files");
  make_folder(folder);
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!files[index].name.ends_with('/'))
      fmt::print("Wrote {}.\n", printable(save_attached_file(model, index, folder).string()));
  }
}

int show_info(const Arguments& arguments) {
  const Snapshot model = load_model(arguments.model);
  if (!arguments.attachments.empty()) {
    save_attachments(*model, arguments.attachments);
  } else if (arguments.json) {
    fmt::print("{}", as_json(*model));
  } else {
    fmt::print("{}", arguments.operators ? listing(*model) : as_text(*model, arguments.model));
  }
  return kDone;
}

Command describe_info() {
  const auto arguments = std::make_shared<Arguments>();
  return {"info",
          "Summarise a model: inputs, outputs, operators, metadata",
          {"passlens info model.tflite", "passlens info model.tosa --json",
           "passlens info model.tflite --save-attachments labels"},
          {model_option(arguments->model),
           {"--json", "", "Print JSON", &arguments->json},
           {"--operators", "", "List every operator with its tensors and options instead", &arguments->operators},
           {"--save-attachments", "DIR", "Save the attached files, such as labels, instead", &arguments->attachments}},
          [arguments] { return show_info(*arguments); }};
}

const CommandRegistration kInfo(10, describe_info);

}  // namespace
}  // namespace passlens::app
