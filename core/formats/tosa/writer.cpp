#include <tosa_generated.h>

#include <algorithm>
#include <unordered_set>

#include "formats/file_builder.h"
#include "formats/tosa/tosa.h"
#include "formats/tosa/vocabulary.h"

namespace passlens::formats {
namespace {

using namespace tosa_file;
using flatbuffers::Offset;

/// TOSA's serialiser pads data to a multiple of this.
constexpr std::size_t kDataPadding = 8;

/// Operators refer to tensors by name, so each needs its own. Inputs and outputs have the first claim.
std::vector<std::string> unique_names(const Graph& graph) {
  TensorIds order = graph.inputs;
  order.insert(order.end(), graph.outputs().begin(), graph.outputs().end());
  for (const Tensor* tensor : graph.tensors()) order.push_back(tensor->id);
  std::vector<std::string> names(graph.tensor_slots());
  std::unordered_set<std::string> taken{""};
  for (const TensorId id : order) {
    if (names[slot(id)].empty() && taken.insert(graph[id].name).second) names[slot(id)] = graph[id].name;
  }
  for (const TensorId id : order) {
    std::string& name = names[slot(id)];
    if (!name.empty()) continue;
    name = fmt::format("{}_{}", graph[id].name.empty() ? "tensor" : graph[id].name, slot(id));
    while (!taken.insert(name).second) name += '_';
  }
  return names;
}

/// The details of the tensor that was read, and not of a copy.
const TensorDetails& own_details(const Tensor& tensor) {
  static const TensorDetails kNone;
  const auto& details = details_of<TensorDetails>(tensor);
  return details.id == tensor.id ? details : kNone;
}

Constant stored_bytes(const Tensor& tensor) {
  const TensorDetails& details = own_details(tensor);
  if (!tensor.data) return details.maker ? Constant() : details.stored;
  if (tensor.data.storage() == details.data.storage()) return details.stored;
  if (tensor.data.size() % kDataPadding == 0) return tensor.data;
  Bytes padded(tensor.data.size() + flatbuffers::PaddingBytes(tensor.data.size(), kDataPadding));
  tensor.data.read(0, std::span(padded).first(tensor.data.size()));
  return Constant(std::move(padded));
}

/// Writes one basic block.
class BlockWriter {
 public:
  BlockWriter(FileBuilder& builder, const Graph& graph, bool by_offset)
      : builder_(builder), graph_(graph), by_offset_(by_offset), is_made_(graph.tensor_slots()) {
    for (const std::string& name : unique_names(graph)) names_.push_back(name.empty() ? 0 : builder.CreateString(name));
  }

  Offset<tosa::TosaBasicBlock> write() {
    for (const Tensor* tensor : graph_.tensors()) {
      const bool is_shape = tensor->type == DataType::Shape && !own_details(*tensor).is_shape_among_tensors;
      writing(*tensor, [&] { is_shape ? write_shape(*tensor) : write_tensor(*tensor); });
    }
    write_operators();
    const auto name = builder_.CreateString(graph_.name);
    const auto operators = builder_.CreateVector(operators_);
    const auto tensors = builder_.CreateVector(tensors_);
    const auto inputs = write_names(graph_.inputs);
    const auto outputs = write_names(graph_.outputs());
    return tosa::CreateTosaBasicBlock(builder_, name, operators, tensors, inputs, outputs,
                                      builder_.CreateVector(shapes_));
  }

 private:
  Offset<flatbuffers::Vector<Offset<flatbuffers::String>>> write_names(const TensorIds& ids) {
    std::vector<Offset<flatbuffers::String>> names;
    for (const TensorId id : ids) {
      if (!graph_.has(id)) fail("TOSA has no absent operands");
      names.push_back(names_[slot(id)]);
    }
    return builder_.CreateVector(names);
  }

  /// TOSA's tools expect the vector even where it is empty.
  void add_bytes(const Constant& data, flatbuffers::voffset_t field, flatbuffers::voffset_t offset,
                 flatbuffers::voffset_t size) {
    if (data.size() > 0 && !by_offset_) {
      builder_.add_inline(field, data);
      return;
    }
    builder_.AddOffset(field, no_bytes_);
    if (data.size() > 0) builder_.add_by_offset(offset, size, data);
  }

  void write_tensor(const Tensor& tensor) {
    using Table = tosa::TosaTensor;
    const auto& details = details_of<TensorDetails>(tensor);
    const std::optional<std::uint32_t> type =
        tensor.type == DataType::Unknown ? details.type_code : code_of_type(tensor.type);
    if (!type) fail("a .tosa file has no type {}", name_of(tensor.type));
    const auto shape = builder_.CreateVector(tensor.shape.signature());
    const auto variable_name = builder_.CreateSharedString(own_details(tensor).variable_name);
    tosa::TosaTensorBuilder table(builder_);
    add_bytes(stored_bytes(tensor), Table::VT_DATA, Table::VT_OFFSET, Table::VT_SIZE);
    add_bytes(details.scales, Table::VT_SCALE_DATA, Table::VT_SCALE_OFFSET, Table::VT_SCALE_SIZE);
    table.add_name(names_[slot(tensor.id)]);
    table.add_shape(shape);
    table.add_type(tosa::DType{*type});
    table.add_variable_name(variable_name);
    table.add_scale_type(tosa::DType{details.scale_type});
    table.add_block_shape(tosa::BlockShape{details.block_shape});
    table.add_variable(tensor.is_variable);
    table.add_is_unranked(details.is_unranked && tensor.shape.rank() == 0);
    tensors_.push_back(table.Finish());
  }

  void write_shape(const Tensor& tensor) {
    tosa::TosaShapeBuilder table(builder_);
    table.add_name(names_[slot(tensor.id)]);
    table.add_rank(static_cast<std::uint32_t>(tensor.shape.elements()));
    builder_.add_inline(tosa::TosaShape::VT_DATA, stored_bytes(tensor));
    shapes_.push_back(table.Finish());
  }

  /// Constants from the file go back to their places; others come just before their first reader.
  void write_operators() {
    std::vector<std::pair<int, TensorId>> placed;
    for (const Tensor* tensor : graph_.tensors()) {
      if (own_details(*tensor).maker) placed.emplace_back(own_details(*tensor).maker_index, tensor->id);
    }
    std::ranges::sort(placed);
    auto next = placed.begin();
    for (const Operator* op : graph_.operators()) {
      for (; next != placed.end() && next->first < op->file_index; ++next) write_constant(next->second);
      for (const TensorId id : op->inputs) write_constant(id);
      writing(*op, [&] { write_operator(*op); });
    }
    for (; next != placed.end(); ++next) write_constant(next->second);
    for (const Tensor* tensor : graph_.tensors()) write_constant(tensor->id);
  }

  void write_constant(TensorId id) {
    if (!graph_.has(id) || is_made_[slot(id)]) return;
    const Tensor& tensor = graph_[id];
    const auto& maker = own_details(tensor).maker;
    if (!tensor.data || (tensor.is_variable && !maker)) return;
    is_made_[slot(id)] = true;
    const Kind usual = tensor.type == DataType::Shape ? Kind::TosaConstShape : Kind::TosaConst;
    write_operator({.kind = maker ? maker->kind : usual, .outputs = {id}, .details = maker});
  }

  void write_operator(const Operator& op) {
    const Kind kind = kind_in_file(op, Format::Tosa);
    const auto& details = details_of<OperatorDetails>(op);
    const bool is_as_read = details.kind == kind;
    const std::uint32_t code = is_as_read ? details.code : code_of(kind);
    Attributes attributes = op.attributes;
    attributes.erase(kSubgraphsOption);
    const bool keeps_table = is_as_read && (details.options.has_table || attributes.empty());
    const StoredUnion stored = keeps_table ? details.options : StoredUnion{static_cast<std::uint8_t>(code), true};

    const auto options = write_union(builder_, stored, attribute_union(), attributes);
    const auto inputs = write_names(op.inputs);
    const auto outputs = write_names(op.outputs);
    const auto location =
        details.location ? tosa::CreateOpLocation(builder_, builder_.CreateSharedString(*details.location)) : 0;
    operators_.push_back(tosa::CreateTosaOperator(builder_, tosa::Op{code}, tosa::Attribute{stored.type}, options,
                                                  inputs, outputs, location));
  }

  FileBuilder& builder_;
  const Graph& graph_;
  bool by_offset_;
  std::vector<bool> is_made_;
  std::vector<Offset<flatbuffers::String>> names_;
  Offset<flatbuffers::Vector<std::uint8_t>> no_bytes_ = builder_.CreateVector(std::vector<std::uint8_t>());
  std::vector<Offset<tosa::TosaTensor>> tensors_;
  std::vector<Offset<tosa::TosaShape>> shapes_;
  std::vector<Offset<tosa::TosaOperator>> operators_;
};

Offset<tosa::SoftwareVersion> write_software_version(FileBuilder& builder, const std::optional<Attributes>& version) {
  return version ? write_attributes(builder, *version, schema().table("SoftwareVersion")).o : 0;
}

}  // namespace

Written write_tosa(const Model& model, bool by_offset) {
  const auto& details = details_of<TosaDetails>(model);
  FileBuilder builder;
  std::vector<std::vector<Offset<tosa::TosaBasicBlock>>> blocks(details.regions.size());
  for (const auto& graph : model.graphs) {
    blocks.at(details_of<GraphDetails>(*graph).region).push_back(BlockWriter(builder, *graph, by_offset).write());
  }
  std::vector<Offset<tosa::TosaRegion>> region_list;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if (blocks[index].empty()) continue;
    const auto name = builder.CreateString(details.regions[index]);
    region_list.push_back(tosa::CreateTosaRegion(builder, name, builder.CreateVector(blocks[index])));
  }
  const auto regions = builder.CreateVector(region_list);
  const Offset<tosa::Version> version = write_attributes(builder, details.version, schema().table("Version")).o;
  const auto software = write_software_version(builder, details.software_version);
  const auto least = write_software_version(builder, details.min_reader_version);
  const auto compatibility =
      details.features ? tosa::CreateSerializationCompatibility(builder, least, *details.features) : 0;
  const auto root = tosa::CreateTosaGraph(builder, version, regions, software, compatibility);
  return {builder.finish(root.Union(), tosa::TosaGraphIdentifier()), {}};
}

}  // namespace passlens::formats
