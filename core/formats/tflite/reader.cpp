#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "formats/survey.h"
#include "formats/tflite/metadata.h"
#include "formats/tflite/tensors.h"
#include "formats/tflite/tflite.h"
#include "formats/tflite/zip.h"

namespace passlens::formats {
namespace {

using namespace lite;

/// Less than this after the model is padding.
constexpr std::uint64_t kShortestTrailer = 64;
/// Each operator holds a copy of its custom name.
constexpr std::size_t kLongestName = 1024;

TensorIds tensor_ids(const flatbuffers::Vector<std::int32_t>* stored, std::size_t tensors, bool may_be_absent) {
  TensorIds ids;
  for (const int index : numbers_of(stored)) {
    if (index < (may_be_absent ? -1 : 0) || std::cmp_greater_equal(index, tensors)) {
      fail("it refers to tensor {}, and there are {}", index, tensors);
    }
    ids.push_back(TensorId{index});
  }
  return ids;
}

bool has_newer_fields(const void* table, StoredUnion stored, const EnumType& members) {
  const TableType* type = members.table_of(stored.type);
  return stored.has_table &&
         (!type || has_fields_after(*static_cast<const flatbuffers::Table*>(table), type->fields.size()));
}

class Reader {
 public:
  explicit Reader(Source& source)
      : source_(source),
        survey_(survey(source.bytes(), schema().root())),
        root_(*tflite::GetModel(source.bytes().data())),
        codes_(items_of(root_.operator_codes())) {}

  Model read() {
    details_->version = root_.version();
    details_->format_text = fmt::format("TFLite, schema {}", root_.version());
    details_->obstacle = obstacle_for_unknown(survey_.unknown);
    model_.description = text_of(root_.description());
    read_buffers();
    read_graphs();
    read_signatures();
    read_metadata();
    read_external_buffers();
    read_what_follows();
    model_.details = details_;
    return std::move(model_);
  }

 private:
  /// Offsets of 0 and 1 mean that the bytes are inline.
  Constant read_bytes(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset, std::uint64_t size) {
    if (offset > 1) {
      details_->stores_by_offset = true;
      return size > 0 ? source_.constant(offset, size) : Constant();
    }
    return inside && inside->size() > 0 ? source_.constant({inside->data(), inside->size()}) : Constant();
  }

  void read_buffers() {
    for (const tflite::Buffer* stored : items_of(root_.buffers())) {
      buffers_.push_back(read_bytes(stored->data(), stored->offset(), stored->size()));
    }
    if (buffers_.empty()) buffers_.emplace_back();
  }

  const Constant& buffer(std::uint32_t index) const {
    if (index >= buffers_.size()) fail("it refers to buffer {}, and there are {}", index, buffers_.size());
    return buffers_[index];
  }

  void read_graphs() {
    const auto graphs = items_of(root_.subgraphs());
    if (graphs.empty()) fail("the model has no subgraph");
    check_count(graphs.size(), limits::kSubgraphs, "subgraph");
    std::size_t tensors = 0;
    std::size_t operators = 0;
    for (const tflite::SubGraph* graph : graphs) {
      tensors += flatbuffers::VectorLength(graph->tensors());
      operators += flatbuffers::VectorLength(graph->operators());
    }
    check_count(tensors, limits::kTensors, "tensor");
    check_count(operators, limits::kOperators, "operator");
    for (const tflite::SubGraph* graph : graphs) {
      within("subgraph", model_.graphs.size(), [&] { model_.graphs.push_back(read_graph(*graph)); });
    }
  }

  std::shared_ptr<const Graph> read_graph(const tflite::SubGraph& stored) {
    const auto tensors = items_of(stored.tensors());
    auto graph = std::make_shared<Graph>();
    graph->name = text_of(stored.name());
    graph->inputs = tensor_ids(stored.inputs(), tensors.size(), false);
    auto details = std::make_shared<GraphDetails>();
    details->index = model_.graph_count();
    details->operator_count = static_cast<int>(flatbuffers::VectorLength(stored.operators()));
    details->debug_metadata_index = stored.debug_metadata_index();
    graph->details = std::move(details);

    std::vector<Operator> operators;
    std::vector<bool> is_written(tensors.size());
    for (const TensorId id : graph->inputs) is_written[slot(id)] = true;
    operators.reserve(flatbuffers::VectorLength(stored.operators()));
    for (const tflite::Operator* op : items_of(stored.operators())) {
      const int index = static_cast<int>(operators.size());
      within("operator", index, [&] { operators.push_back(read_operator(*op, index, tensors.size())); });
      for (const TensorId id : operators.back().outputs) is_written[slot(id)] = true;
    }
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      const auto id = static_cast<TensorId>(index);
      within("tensor", index, [&] {
        // For inputs and results, buffer 0 means none, whatever it holds.
        const bool has_buffer = tensors[index]->buffer() != 0 || !is_written[index];
        graph->add(read_tensor(*tensors[index], id, has_buffer ? buffer(tensors[index]->buffer()) : Constant(),
                               is_written[index]));
      });
    }
    for (Operator& op : operators) within("operator", op.file_index, [&] { graph->add(std::move(op)); });
    graph->set_outputs(tensor_ids(stored.outputs(), tensors.size(), false));
    return graph;
  }

  Operator read_operator(const tflite::Operator& stored, int index, std::size_t tensors) {
    auto details = std::make_shared<OperatorDetails>();
    Operator op{.inputs = tensor_ids(stored.inputs(), tensors, true),
                .outputs = tensor_ids(stored.outputs(), tensors, false),
                .intermediates = tensor_ids(stored.intermediates(), tensors, true),
                .custom_options = read_bytes(stored.custom_options(), stored.large_custom_options_offset(),
                                             stored.large_custom_options_size()),
                .file_index = index,
                .origins = {index}};
    read_code(stored.opcode_index(), op, *details);
    read_options(stored, op, *details);
    details->custom_options_format = static_cast<std::int8_t>(stored.custom_options_format());
    details->has_custom_options_by_offset = stored.large_custom_options_offset() > 1;
    details->mutating_variable_inputs = numbers_of(stored.mutating_variable_inputs());
    details->debug_metadata_index = stored.debug_metadata_index();
    op.details = std::move(details);
    return op;
  }

  void read_code(std::uint32_t index, Operator& op, OperatorDetails& details) {
    if (index >= codes_.size()) fail("it refers to operator code {}, and there are {}", index, codes_.size());
    const tflite::OperatorCode& stored = *codes_[index];
    details.code = std::max(static_cast<int>(stored.builtin_code()), int{stored.deprecated_builtin_code()});
    if (details.code < 0) fail("its operator code is {}", details.code);
    details.kind = op.kind = kind_from_code(Format::Tflite, details.code);
    details.version = stored.version();
    details.custom_code = text_of(stored.custom_code());
    if (details.custom_code.size() > kLongestName) fail("its custom name has {} bytes", details.custom_code.size());
    op.version = std::max(1, stored.version());
    if (op.kind == Kind::Custom) op.custom_name = details.custom_code;
    if (op.kind == Kind::Unknown) op.custom_name = fmt::format("BUILTIN_{}", details.code);
    if (op.custom_name == "DISPATCH_OP") {
      details_->obstacle = "it was compiled by LiteRT, whose DISPATCH_OP holds positions in the file";
    }
  }

  void read_options(const tflite::Operator& stored, Operator& op, OperatorDetails& details) {
    OptionTables& found = details.options;
    found.first = read_union(static_cast<std::uint8_t>(stored.builtin_options_type()), stored.builtin_options(),
                             first_union(), op.attributes);
    found.second = read_union(static_cast<std::uint8_t>(stored.builtin_options_2_type()), stored.builtin_options_2(),
                              second_union(), op.attributes);
    if (found.first.has_table && found.second.has_table) {
      details_->obstacle = fmt::format("operator {} has two tables of options, and one would be lost", op.file_index);
    }
    const OptionTables expected = option_tables_of(op.kind);
    if (has_newer_fields(stored.builtin_options(), found.first, first_union()) ||
        has_newer_fields(stored.builtin_options_2(), found.second, second_union())) {
      cast_doubt(op, "its options are newer than this version of Passlens");
    } else if (!op.attributes.empty() && op.kind != Kind::Custom &&
               (found.first.type != expected.first.type || found.second.type != expected.second.type)) {
      cast_doubt(op, "its options are those of another operator");
    }
  }

  static std::vector<Signature::Port> read_ports(const std::vector<const tflite::TensorMap*>& stored,
                                                 const Graph& graph) {
    std::vector<Signature::Port> ports;
    for (const tflite::TensorMap* port : stored) {
      if (port->tensor_index() >= graph.tensor_slots()) {
        fail("it refers to tensor {}, and there are {}", port->tensor_index(), graph.tensor_slots());
      }
      ports.push_back({text_of(port->name()), static_cast<TensorId>(port->tensor_index())});
    }
    return ports;
  }

  void read_signatures() {
    for (const tflite::SignatureDef* stored : items_of(root_.signature_defs())) {
      within("signature", model_.signatures.size(), [&] {
        const auto subgraph = static_cast<int>(stored->subgraph_index());
        const Graph& graph = model_.graph(subgraph);
        model_.signatures.push_back({text_of(stored->signature_key()), subgraph,
                                     read_ports(items_of(stored->inputs()), graph),
                                     read_ports(items_of(stored->outputs()), graph)});
      });
      if (stored->deprecated_tag())
        details_->signature_tags[model_.signatures.back().key] = stored->deprecated_tag()->str();
    }
  }

  void read_metadata() {
    for (const tflite::Metadata* entry : items_of(root_.metadata())) {
      within("metadata entry", model_.metadata.size(),
             [&] { model_.metadata.push_back({text_of(entry->name()), buffer(entry->buffer())}); });
    }
    for (const int index : numbers_of(root_.metadata_buffer())) {
      within("metadata buffer", details_->unnamed_metadata.size(),
             [&] { details_->unnamed_metadata.push_back(buffer(static_cast<std::uint32_t>(index))); });
    }
    if (has_entry(model_.metadata, kCompressionEntry)) details_->numbered_buffers = buffers_;
    model_.memory_plan = read_memory_plan(model_);
  }

  void read_external_buffers() {
    for (const void* group : items_of(root_.external_buffer_groups())) {
      details_->external_groups.push_back(read_attributes(group, schema().table("ExternalBufferGroup")));
    }
    for (const void* external : items_of(root_.external_buffers())) {
      details_->external_buffers.push_back(read_attributes(external, schema().table("ExternalBuffer")));
    }
  }

  void read_what_follows() {
    const std::uint64_t start = std::max<std::uint64_t>(survey_.end, source_.reach());
    std::optional<AppendedZip> zip = find_zip(source_.bytes(), start);
    const std::uint64_t end = zip ? zip->start : source_.bytes().size();
    if (end - start >= kShortestTrailer) details_->trailer = source_.constant(start, end - start);
    if (!zip) return;
    if (zip->content.empty()) {
      details_->obstacle = "its attached files are in the Zip64 form, which Passlens cannot move";
    } else {
      model_.attachments = Constant(std::move(zip->content));
    }
  }

  Source& source_;
  Survey survey_;
  const tflite::Model& root_;
  std::vector<const tflite::OperatorCode*> codes_;
  std::vector<Constant> buffers_;
  std::shared_ptr<LiteDetails> details_ = std::make_shared<LiteDetails>();
  Model model_{.format = Format::Tflite};
};

}  // namespace

Model read_tflite(Source& source) {
  return Reader(source).read();
}

}  // namespace passlens::formats
