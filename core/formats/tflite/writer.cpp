#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "formats/file_builder.h"
#include "formats/tflite/metadata.h"
#include "formats/tflite/tensors.h"
#include "formats/tflite/tflite.h"
#include "formats/tflite/versions.h"
#include "formats/tflite/zip.h"

namespace passlens::formats {
namespace {

using namespace lite;
using flatbuffers::Offset;

/// Equal constants up to this size share a buffer. Larger ones are not worth reading twice.
constexpr std::uint64_t kLargestMerged = 1 << 20;

struct ContentHash {
  std::size_t operator()(const Constant& data) const { return data.hash(); }
};

class Writer {
 public:
  Writer(const Model& model, bool by_offset)
      : model_(model), details_(details_of<LiteDetails>(model)), by_offset_(by_offset) {
    for (const Constant& data : details_.numbered_buffers) append_buffer(data, false);
    if (buffers_.empty()) append_buffer({}, false);
  }

  Written write() {
    std::vector<Offset<tflite::SubGraph>> graph_list;
    for (const auto& graph : model_.graphs) {
      numbers_.emplace_back(*graph);
      graph_list.push_back(write_graph(*graph, numbers_.back()));
    }
    const auto graphs = builder_.CreateVector(graph_list);
    const auto signatures = unless_empty(builder_, write_signatures());
    const auto metadata = unless_empty(builder_, write_metadata());
    const auto unnamed = unless_empty(builder_, write_unnamed_metadata());
    const auto groups =
        unless_empty(builder_, write_all<tflite::ExternalBufferGroup>(details_.external_groups, "ExternalBufferGroup"));
    const auto externals =
        unless_empty(builder_, write_all<tflite::ExternalBuffer>(details_.external_buffers, "ExternalBuffer"));
    const auto codes = builder_.CreateVector(codes_);
    const auto buffers = builder_.CreateVector(buffers_);
    const auto description = builder_.CreateString(model_.description);
    const auto root = tflite::CreateModel(builder_, details_.version, codes, graphs, description, buffers, unnamed,
                                          metadata, signatures, groups, externals);
    result_.image = builder_.finish(root.Union(), tflite::ModelIdentifier());
    write_what_follows();
    return std::move(result_);
  }

 private:
  void append_buffer(const Constant& data, bool by_offset) {
    buffer_numbers_.try_emplace(data.storage(), buffers_.size());
    tflite::BufferBuilder buffer(builder_);
    if (data && by_offset) {
      builder_.add_by_offset(tflite::Buffer::VT_OFFSET, tflite::Buffer::VT_SIZE, data);
    } else if (data) {
      builder_.add_inline(tflite::Buffer::VT_DATA, data);
    }
    buffers_.push_back(buffer.Finish());
  }

  /// Buffer 0 is the empty one.
  std::uint32_t add_buffer(const Constant& data, bool by_offset) {
    if (data.size() == 0) return 0;
    if (!buffer_numbers_.contains(data.storage())) append_buffer(data, by_offset);
    return buffer_numbers_.at(data.storage());
  }

  std::uint32_t add_buffer(const Tensor& tensor) {
    const Constant& data = buffer_of(tensor);
    const bool may_merge =
        tensor.is_constant() && data.size() <= kLargestMerged && !buffer_numbers_.contains(data.storage());
    if (!may_merge) return add_buffer(data, by_offset_);
    return buffer_numbers_[data.storage()] = add_buffer(*distinct_constants_.insert(data).first, by_offset_);
  }

  Offset<tflite::SubGraph> write_graph(const Graph& graph, const TensorNumbers& numbers) {
    std::vector<Offset<tflite::Tensor>> tensors;
    for (const Tensor* tensor : graph.tensors()) {
      writing(*tensor, [&] { tensors.push_back(write_tensor(builder_, *tensor, add_buffer(*tensor), numbers)); });
    }
    std::vector<Offset<tflite::Operator>> operators;
    for (const Operator* op : graph.operators()) {
      writing(*op, [&] { operators.push_back(write_operator(graph, *op, numbers)); });
    }
    const auto tensor_list = builder_.CreateVector(tensors);
    const auto operator_list = builder_.CreateVector(operators);
    const auto inputs = builder_.CreateVector(numbers(graph.inputs));
    const auto outputs = builder_.CreateVector(numbers(graph.outputs()));
    return tflite::CreateSubGraph(builder_, tensor_list, inputs, outputs, operator_list,
                                  builder_.CreateString(graph.name),
                                  details_of<GraphDetails>(graph).debug_metadata_index);
  }

  /// What the file said about the operator, unless a pass has since made it another kind.
  static OperatorDetails details_for(const Operator& op) {
    const Kind kind = kind_in_file(op, Format::Tflite);
    OperatorDetails details = details_of<OperatorDetails>(op);
    if (details.kind != kind) {
      details = {};
      details.code = code_of(kind);
      details.options = option_tables_of(kind);
    }
    const bool had_options = details.options.first.has_table || details.options.second.has_table;
    if (!had_options && !op.attributes.empty()) details.options = option_tables_of(kind);
    if (kind == Kind::Custom) details.custom_code = op.custom_name;
    if (op.version == 0 && details.mutating_variable_inputs.size() != op.inputs.size())
      details.mutating_variable_inputs.clear();
    return details;
  }

  std::uint32_t add_code(int code, const std::string& custom_code, int version) {
    const auto [known, is_new] = code_numbers_.try_emplace({code, version, custom_code}, codes_.size());
    if (is_new) {
      constexpr int kLargestOldCode = static_cast<int>(tflite::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES);
      const bool is_named = code == code_of(Kind::Custom) || !custom_code.empty();
      codes_.push_back(tflite::CreateOperatorCode(builder_, static_cast<std::int8_t>(std::min(code, kLargestOldCode)),
                                                  is_named ? builder_.CreateString(custom_code) : 0, version,
                                                  tflite::BuiltinOperator{code}));
    }
    return known->second;
  }

  Offset<tflite::Operator> write_operator(const Graph& graph, const Operator& op, const TensorNumbers& numbers) {
    const OperatorDetails details = details_for(op);
    const bool had_no_valid_version = op.version == 1 && details.version < 1;
    const std::uint32_t code = add_code(details.code, details.custom_code,
                                        had_no_valid_version ? details.version : version_to_write(graph, op));
    const auto [first, second] = details.options;
    const Attributes none;
    const auto options = write_union(builder_, first, first_union(), second.has_table ? none : op.attributes);
    const auto options_2 = write_union(builder_, second, second_union(), second.has_table ? op.attributes : none);
    const auto inputs = builder_.CreateVector(numbers(op.inputs));
    const auto outputs = builder_.CreateVector(numbers(op.outputs));
    const auto intermediates = unless_empty(builder_, numbers(op.intermediates));
    const auto mutating = unless_empty(builder_, details.mutating_variable_inputs);

    tflite::OperatorBuilder table(builder_);
    if (op.custom_options && by_offset_ && details.has_custom_options_by_offset) {
      builder_.add_by_offset(tflite::Operator::VT_LARGE_CUSTOM_OPTIONS_OFFSET,
                             tflite::Operator::VT_LARGE_CUSTOM_OPTIONS_SIZE, op.custom_options);
    } else if (op.custom_options) {
      builder_.add_inline(tflite::Operator::VT_CUSTOM_OPTIONS, op.custom_options);
    }
    table.add_opcode_index(code);
    table.add_inputs(inputs);
    table.add_outputs(outputs);
    table.add_intermediates(intermediates);
    table.add_mutating_variable_inputs(mutating);
    table.add_debug_metadata_index(details.debug_metadata_index);
    table.add_builtin_options(options);
    table.add_builtin_options_2(options_2);
    table.add_builtin_options_type(tflite::BuiltinOptions{first.type});
    table.add_builtin_options_2_type(tflite::BuiltinOptions2{second.type});
    table.add_custom_options_format(tflite::CustomOptionsFormat{details.custom_options_format});
    return table.Finish();
  }

  auto write_ports(const std::vector<Signature::Port>& ports, const TensorNumbers& numbers) {
    std::vector<Offset<tflite::TensorMap>> tables;
    for (const Signature::Port& port : ports) {
      tables.push_back(tflite::CreateTensorMap(builder_, builder_.CreateString(port.name), numbers(port.tensor)));
    }
    return builder_.CreateVector(tables);
  }

  std::vector<Offset<tflite::SignatureDef>> write_signatures() {
    std::vector<Offset<tflite::SignatureDef>> tables;
    for (const Signature& signature : model_.signatures) {
      const auto is_gone = [&](const Signature::Port& port) {
        return !model_.graph(signature.subgraph).has(port.tensor);
      };
      if (std::ranges::any_of(signature.inputs, is_gone) || std::ranges::any_of(signature.outputs, is_gone)) {
        result_.messages.push_back(
            fmt::format("The signature '{}' names a tensor that is gone, and is left out.", printable(signature.key)));
        continue;
      }
      const auto inputs = write_ports(signature.inputs, numbers_.at(signature.subgraph));
      const auto outputs = write_ports(signature.outputs, numbers_.at(signature.subgraph));
      const auto key = builder_.CreateString(signature.key);
      const auto tag = details_.signature_tags.find(signature.key);
      tables.push_back(tflite::CreateSignatureDef(
          builder_, inputs, outputs, key, tag == details_.signature_tags.end() ? 0 : builder_.CreateString(tag->second),
          signature.subgraph));
    }
    return tables;
  }

  /// Metadata stays inline, where every tool looks for it.
  std::vector<Offset<tflite::Metadata>> write_metadata() {
    std::vector<Offset<tflite::Metadata>> tables;
    for (const Metadata& entry : current_metadata(model_, result_.messages)) {
      const std::uint32_t buffer = add_buffer(entry.data, false);
      tables.push_back(tflite::CreateMetadata(builder_, builder_.CreateString(entry.name), buffer));
    }
    return tables;
  }

  Ints write_unnamed_metadata() {
    Ints buffers;
    for (const Constant& data : details_.unnamed_metadata) buffers.push_back(static_cast<int>(add_buffer(data, false)));
    return buffers;
  }

  template <typename Table>
  std::vector<Offset<Table>> write_all(const std::vector<Attributes>& records, std::string_view name) {
    std::vector<Offset<Table>> tables;
    for (const Attributes& record : records)
      tables.emplace_back(write_attributes(builder_, record, schema().table(name)).o);
    return tables;
  }

  void write_what_follows() {
    Image& image = result_.image;
    if (!details_.external_buffers.empty()) {
      result_.messages.emplace_back("Some weights are in other files, which the exported model needs as well.");
    }
    if (details_.trailer) image.append(details_.trailer);
    if (model_.attachments) image.append(Constant(zip_placed_at(model_.attachments.bytes(), image.size())));
  }

  const Model& model_;
  const LiteDetails& details_;
  bool by_offset_;
  FileBuilder builder_;
  std::vector<TensorNumbers> numbers_;
  std::vector<Offset<tflite::Buffer>> buffers_;
  std::unordered_map<std::shared_ptr<const Constant::Storage>, std::uint32_t> buffer_numbers_;
  std::unordered_set<Constant, ContentHash> distinct_constants_;
  std::vector<Offset<tflite::OperatorCode>> codes_;
  std::map<std::tuple<int, int, std::string>, std::uint32_t> code_numbers_;
  Written result_;
};

}  // namespace

Written write_tflite(const Model& model, bool by_offset) {
  return Writer(model, by_offset).write();
}

}  // namespace passlens::formats
