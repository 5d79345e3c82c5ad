#include <tosa_generated.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/limits.h"
#include "base/text.h"
#include "formats/survey.h"
#include "formats/tosa/tosa.h"
#include "formats/tosa/vocabulary.h"

namespace passlens::formats {
namespace {

using namespace tosa_file;
using Names = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;
using GraphNumbers = std::unordered_map<std::string, int>;

/// The version is the one part that every schema shares, so it is read before the rest is verified.
const tosa::Version& read_version(std::span<const std::byte> bytes) {
  const TableType only_version{"TosaGraph", {schema().root().fields.front()}};
  survey(bytes, only_version);
  const tosa::Version* version = tosa::GetTosaGraph(bytes.data())->version();
  if (!version) fail("the file is damaged: it states no TOSA version");
  if (version->_major() == 1) return *version;
  if (version->_minor() < 0) fail("this is TOSA from before 0.80, and Passlens reads 1.0 and 1.1");
  fail("this is TOSA {}.{}, whose schema differs; Passlens reads 1.0 and 1.1", std::max(0, version->_major()),
       version->_minor());
}

/// Reads one basic block.
class BlockReader {
 public:
  BlockReader(Source& source, TosaDetails& file, const GraphNumbers& graphs)
      : source_(source), file_(file), graphs_(graphs) {}

  Graph read(const tosa::TosaBasicBlock& block) {
    for (const tosa::TosaTensor* stored : items_of(block.tensors()))
      within("tensor", tensors_.size(), [&] { read_tensor(*stored); });
    for (const tosa::TosaShape* stored : items_of(block.shapes()))
      within("tensor", tensors_.size(), [&] { read_shape(*stored); });
    int index = 0;
    for (const tosa::TosaOperator* stored : items_of(block.operators())) {
      within("operator", index, [&] { read_operator(*stored, index); });
      ++index;
    }

    Graph graph;
    graph.name = text_of(block.name());
    graph.inputs = ids_of(block.inputs());
    for (auto& [tensor, details] : tensors_) {
      if (details->maker || (tensor.is_variable && details->stored))
        tensor.data = details->data ? details->data : Constant(Bytes());
      tensor.details = std::move(details);
      graph.add(std::move(tensor));
    }
    for (Operator& op : operators_) within("operator", op.file_index, [&] { graph.add(std::move(op)); });
    graph.set_outputs(ids_of(block.outputs()));
    return graph;
  }

 private:
  struct Entry {
    Tensor tensor;
    std::shared_ptr<TensorDetails> details = std::make_shared<TensorDetails>();
  };

  /// At most `most` of the bytes. Offsets of 0 and 1 mean that they are inline.
  Constant read_bytes(const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset, std::uint64_t size,
                      std::uint64_t most = std::numeric_limits<std::uint64_t>::max()) {
    if (offset > 1 && size > 0) {
      file_.stores_by_offset = true;
      return source_.constant(offset, std::min(size, most));
    }
    if (!inside || inside->size() == 0) return {};
    return source_.constant({inside->data(), std::min<std::size_t>(inside->size(), most)});
  }

  void add(Entry entry, const flatbuffers::Vector<std::uint8_t>* inside, std::uint64_t offset, std::uint64_t size) {
    TensorDetails& details = *entry.details;
    details.id = static_cast<TensorId>(tensors_.size());
    details.stored = read_bytes(inside, offset, size);
    details.data =
        bits_of(entry.tensor.type) == 0 ? details.stored : read_bytes(inside, offset, size, entry.tensor.bytes());
    if (!ids_.try_emplace(entry.tensor.name, details.id).second)
      fail("its name '{}' is taken", printable(entry.tensor.name));
    tensors_.push_back(std::move(entry));
  }

  void read_tensor(const tosa::TosaTensor& stored) {
    Entry entry{{.name = text_of(stored.name()),
                 .type = type_from_code(static_cast<std::uint32_t>(stored.type())),
                 .shape = shape_from_signature(numbers_of(stored.shape())),
                 .is_variable = stored.variable()}};
    TensorDetails& details = *entry.details;
    details.type_code = static_cast<std::uint32_t>(stored.type());
    details.is_unranked = stored.is_unranked();
    details.is_shape_among_tensors = entry.tensor.type == DataType::Shape;
    details.variable_name = text_of(stored.variable_name());
    details.scale_type = static_cast<std::uint32_t>(stored.scale_type());
    details.block_shape = static_cast<std::uint32_t>(stored.block_shape());
    details.scales = read_bytes(stored.scale_data(), stored.scale_offset(), stored.scale_size());
    add(std::move(entry), stored.data(), stored.offset(), stored.size());
  }

  void read_shape(const tosa::TosaShape& stored) {
    add({{.name = text_of(stored.name()), .type = DataType::Shape, .shape = {static_cast<int>(stored.rank())}}},
        stored.data(), 0, 0);
  }

  TensorIds ids_of(const Names* names) const {
    TensorIds ids;
    for (const flatbuffers::String* name : items_of(names)) {
      const auto found = ids_.find(name->str());
      if (found == ids_.end()) fail("there is no tensor '{}'", printable(name->string_view()));
      ids.push_back(found->second);
    }
    return ids;
  }

  void read_operator(const tosa::TosaOperator& stored, int index) {
    auto details = std::make_shared<OperatorDetails>();
    details->code = static_cast<std::uint32_t>(stored.op());
    details->kind = kind_from_code(Format::Tosa, details->code);
    details->location = stored.location() ? std::optional(text_of(stored.location()->text())) : std::nullopt;
    Operator op{.kind = details->kind,
                .inputs = ids_of(stored.inputs()),
                .outputs = ids_of(stored.outputs()),
                .version = 1,
                .file_index = index,
                .origins = {index},
                .details = details};
    details->options = read_union(static_cast<std::uint8_t>(stored.attribute_type()), stored.attribute(),
                                  attribute_union(), op.attributes);

    if (op.kind == Kind::TosaConst || op.kind == Kind::TosaConstShape) {
      make_constant(op, details);
      return;
    }
    if (op.kind == Kind::Unknown) op.custom_name = fmt::format("OPERATOR_{}", details->code);
    if (op.kind == Kind::TosaCustom) op.custom_name = op.attributes.string("operator_name");
    if (op.kind == Kind::TosaCondIf) link(op, "then_graph", "else_graph");
    if (op.kind == Kind::TosaWhileLoop) link(op, "cond_graph", "body_graph");
    if (details->options.has_table && details->options.type != details->code)
      cast_doubt(op, "its options are those of another operator");
    if (touches_block_scales(op)) cast_doubt(op, "Passlens does not interpret block scales");
    operators_.push_back(std::move(op));
  }

  bool touches_block_scales(const Operator& op) const {
    const auto is_scaled = [&](TensorId id) { return tensors_[slot(id)].details->block_shape != 0; };
    return std::ranges::any_of(op.inputs, is_scaled) || std::ranges::any_of(op.outputs, is_scaled);
  }

  void make_constant(const Operator& op, std::shared_ptr<const OperatorDetails> maker) {
    if (!op.inputs.empty() || op.outputs.size() != 1) fail("{} takes no input and has one output", op.type_name());
    if (!op.attributes.empty()) fail("{} takes no options", op.type_name());
    Entry& entry = tensors_[slot(op.output())];
    if (entry.details->maker) fail("'{}' is made twice", printable(entry.tensor.name));
    entry.details->maker = std::move(maker);
    entry.details->maker_index = op.file_index;
  }

  void link(Operator& op, std::string_view first, std::string_view second) const {
    Ints called;
    for (const std::string_view option : {first, second}) {
      const auto found = graphs_.find(std::string(op.attributes.string(option)));
      if (found == graphs_.end()) fail("there is no region or block '{}'", printable(op.attributes.string(option)));
      called.push_back(found->second);
    }
    op.attributes.set({kSubgraphsOption, called});
  }

  Source& source_;
  TosaDetails& file_;
  const GraphNumbers& graphs_;
  std::vector<Entry> tensors_;
  std::vector<Operator> operators_;
  std::unordered_map<std::string, TensorId> ids_;
};

struct Block {
  const tosa::TosaBasicBlock* stored = nullptr;
  std::size_t region = 0;
};

/// Every block, with those of the region "main" first.
std::vector<Block> list_blocks(const tosa::TosaGraph& root, TosaDetails& details) {
  std::vector<Block> blocks;
  std::size_t tensors = 0;
  std::size_t operators = 0;
  details.regions.clear();
  for (const tosa::TosaRegion* region : items_of(root.regions())) {
    for (const tosa::TosaBasicBlock* block : items_of(region->blocks())) {
      blocks.push_back({block, details.regions.size()});
      tensors += flatbuffers::VectorLength(block->tensors()) + flatbuffers::VectorLength(block->shapes());
      operators += flatbuffers::VectorLength(block->operators());
    }
    details.regions.push_back(text_of(region->name()));
  }
  if (blocks.empty()) fail("the model has no basic block");
  check_count(blocks.size(), limits::kSubgraphs, "block");
  check_count(tensors, limits::kTensors, "tensor");
  check_count(operators, limits::kOperators, "operator");
  std::ranges::stable_partition(blocks, [&](const Block& block) { return details.regions[block.region] == "main"; });
  return blocks;
}

/// Control flow names a region, and means its first block; some writers name the block itself.
GraphNumbers number_graphs(const std::vector<Block>& blocks, const TosaDetails& details) {
  GraphNumbers numbers;
  for (int index = 0; index < std::ssize(blocks); ++index)
    numbers.try_emplace(details.regions[blocks[index].region], index);
  for (int index = 0; index < std::ssize(blocks); ++index)
    numbers.try_emplace(text_of(blocks[index].stored->name()), index);
  return numbers;
}

void read_versions(const tosa::TosaGraph& root, TosaDetails& details) {
  const TableType& software = schema().table("SoftwareVersion");
  details.version = read_attributes(root.version(), schema().table("Version"));
  if (root.software_version()) details.software_version = read_attributes(root.software_version(), software);
  if (!root.compatibility()) return;
  details.features = root.compatibility()->features();
  if (const auto* least = root.compatibility()->min_reader_version())
    details.min_reader_version = read_attributes(least, software);
}

}  // namespace

Model read_tosa(Source& source) {
  const tosa::Version& version = read_version(source.bytes());
  auto details = std::make_shared<TosaDetails>();
  details->obstacle = obstacle_for_unknown(survey(source.bytes(), schema().root()).unknown);
  details->format_text =
      fmt::format("TOSA 1.{}.{}{}", version._minor(), version._patch(), version._draft() ? " draft" : "");
  const tosa::TosaGraph& root = *tosa::GetTosaGraph(source.bytes().data());
  read_versions(root, *details);

  Model model{.format = Format::Tosa, .details = details};
  const std::vector<Block> blocks = list_blocks(root, *details);
  const GraphNumbers numbers = number_graphs(blocks, *details);
  for (const Block& block : blocks) {
    within("block", model.graphs.size(), [&] {
      Graph graph = BlockReader(source, *details, numbers).read(*block.stored);
      auto place = std::make_shared<GraphDetails>();
      place->region = block.region;
      graph.details = std::move(place);
      model.graphs.push_back(std::make_shared<const Graph>(std::move(graph)));
    });
  }
  return model;
}

}  // namespace passlens::formats
