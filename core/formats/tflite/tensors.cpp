#include "formats/tflite/tensors.h"

#include <algorithm>
#include <limits>

#include "base/error.h"

namespace passlens::formats::lite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;
using tflite::QuantizationDetails;
using tflite::SparseIndexVector;

const EnumType& schemes() {
  static const EnumType& kUnion = schema().enumeration("QuantizationDetails");
  return kUnion;
}

const EnumType& index_vectors() {
  static const EnumType& kUnion = schema().enumeration("SparseIndexVector");
  return kUnion;
}

void read_shape(const tflite::Tensor& stored, Tensor& tensor, TensorDetails& details) {
  Ints sizes = numbers_of(stored.shape());
  tensor.shape = shape_from_signature(sizes);
  if (!tensor.shape.is_static()) details.open_sizes = std::move(sizes);
  Ints signature = numbers_of(stored.shape_signature());
  if (std::ssize(signature) == tensor.shape.rank()) {
    for (int axis = 0; axis < tensor.shape.rank(); ++axis) {
      if (signature[axis] == -1) tensor.shape = tensor.shape.with(axis, tensor.shape[axis], true);
    }
  }
  if (tensor.shape.is_static() || signature != tensor.shape.signature()) tensor.stored_signature = std::move(signature);
}

Quantization read_quantization(const tflite::QuantizationParameters& stored, TensorDetails& details) {
  Quantization result{.scales = numbers_of(stored.scale()),
                      .zero_points = numbers_of(stored.zero_point()),
                      .axis = stored.quantized_dimension(),
                      .minimums = numbers_of(stored.min()),
                      .maximums = numbers_of(stored.max())};
  Attributes& fields = details.scheme_fields;
  details.scheme = read_union(static_cast<std::uint8_t>(stored.details_type()), stored.details(), schemes(), fields);
  if (fields.find("scales")) {
    result.blocks = {TensorId{fields.integer("scales")}, TensorId{fields.integer("zero_points")},
                     fields.integer("block_size")};
  }
  return result;
}

Ints read_indices(SparseIndexVector type, const void* table) {
  Attributes fields;
  read_union(static_cast<std::uint8_t>(type), table, index_vectors(), fields);
  if (type != SparseIndexVector::Uint8Vector) return fields.integers("values");
  Ints indices;
  for (const std::byte byte : fields.bytes("values")) indices.push_back(std::to_integer<int>(byte));
  return indices;
}

std::shared_ptr<const Sparsity> read_sparsity(const tflite::SparsityParameters& stored, TensorDetails& details) {
  Sparsity result{.traversal_order = numbers_of(stored.traversal_order()), .block_map = numbers_of(stored.block_map())};
  for (const tflite::DimensionMetadata* dimension : items_of(stored.dim_metadata())) {
    if (!*EnumNameDimensionType(dimension->format())) fail("its sparse format is unknown");
    result.dimensions.push_back({dimension->format() == tflite::DimensionType::DENSE, dimension->dense_size(),
                                 read_indices(dimension->array_segments_type(), dimension->array_segments()),
                                 read_indices(dimension->array_indices_type(), dimension->array_indices())});
    details.index_types.emplace_back(static_cast<std::uint8_t>(dimension->array_segments_type()),
                                     static_cast<std::uint8_t>(dimension->array_indices_type()));
  }
  return std::make_shared<const Sparsity>(std::move(result));
}

/// Nearly every tensor has nothing to note but `has_rank`, so those share their details.
std::shared_ptr<const FileDetails> share(TensorDetails details, DataType type) {
  const bool is_plain = type != DataType::Unknown && details.variants.empty() && details.scheme.type == 0 &&
                        details.index_types.empty() && details.external_buffer == 0 && !details.overwritten_data &&
                        details.open_sizes.empty();
  if (!is_plain) return std::make_shared<const TensorDetails>(std::move(details));
  static const auto kWithoutRank = [] {
    auto plain = std::make_shared<TensorDetails>();
    plain->has_rank = false;
    return plain;
  }();
  return details.has_rank ? nullptr : kWithoutRank;
}

Offset<tflite::QuantizationParameters> write_quantization(FlatBufferBuilder& builder, const Tensor& tensor,
                                                          const TensorNumbers& numbers) {
  const Quantization& source = tensor.quantization;
  const auto& details = details_of<TensorDetails>(tensor);
  const bool had_blocks = details.scheme_fields.find("scales") != nullptr;
  const bool keeps_scheme = had_blocks == source.blocks.has_value();
  StoredUnion scheme = keeps_scheme ? details.scheme : StoredUnion();
  Attributes fields = keeps_scheme ? details.scheme_fields : Attributes();
  if (source.blocks) {
    if (!had_blocks) scheme = {static_cast<std::uint8_t>(QuantizationDetails::BlockwiseQuantization), true};
    fields.set({"scales", std::int64_t{numbers(source.blocks->scales)}});
    fields.set({"zero_points", std::int64_t{numbers(source.blocks->zero_points)}});
    fields.set({"block_size", std::int64_t{source.blocks->size}});
  }
  if (scheme.type == 0 && source == Quantization()) return {};
  const auto minimums = unless_empty(builder, source.minimums);
  const auto maximums = unless_empty(builder, source.maximums);
  const auto scales = unless_empty(builder, source.scales);
  const auto zero_points = unless_empty(builder, source.zero_points);
  return tflite::CreateQuantizationParameters(builder, minimums, maximums, scales, zero_points,
                                              QuantizationDetails{scheme.type},
                                              write_union(builder, scheme, schemes(), fields), source.axis);
}

/// Indices keep the width that they had, if they still fit it.
std::pair<SparseIndexVector, Offset<void>> write_indices(FlatBufferBuilder& builder, const Ints& indices,
                                                         std::uint8_t stored_type) {
  auto type = SparseIndexVector{stored_type};
  const int most = type == SparseIndexVector::Uint8Vector    ? std::numeric_limits<std::uint8_t>::max()
                   : type == SparseIndexVector::Uint16Vector ? std::numeric_limits<std::uint16_t>::max()
                                                             : -1;
  if (std::ranges::any_of(indices, [&](int index) { return index < 0 || index > most; })) {
    type = SparseIndexVector::Int32Vector;
  }
  const TableType* table = index_vectors().table_of(static_cast<std::uint8_t>(type));
  return {type, table ? write_attributes(builder, {{"values", indices}}, *table) : Offset<void>()};
}

Offset<tflite::SparsityParameters> write_sparsity(FlatBufferBuilder& builder, const Tensor& tensor) {
  if (!tensor.sparsity) return {};
  auto types = details_of<TensorDetails>(tensor).index_types;
  types.resize(tensor.sparsity->dimensions.size());
  std::vector<Offset<tflite::DimensionMetadata>> dimensions;
  for (const Sparsity::Dimension& dimension : tensor.sparsity->dimensions) {
    const auto segments = write_indices(builder, dimension.segments, types[dimensions.size()].first);
    const auto indices = write_indices(builder, dimension.indices, types[dimensions.size()].second);
    dimensions.push_back(tflite::CreateDimensionMetadata(
        builder, dimension.is_dense ? tflite::DimensionType::DENSE : tflite::DimensionType::SPARSE_CSR,
        dimension.dense_size, segments.first, segments.second, indices.first, indices.second));
  }
  return tflite::CreateSparsityParametersDirect(builder, &tensor.sparsity->traversal_order, &tensor.sparsity->block_map,
                                                &dimensions);
}

tflite::TensorType type_code_of(const Tensor& tensor) {
  const auto& details = details_of<TensorDetails>(tensor);
  if (tensor.type == DataType::Unknown && tensor.details) return tflite::TensorType{details.type_code};
  const std::optional<std::int8_t> code = code_of_type(tensor.type);
  if (!code) fail("a .tflite file has no type {}", name_of(tensor.type));
  return tflite::TensorType{*code};
}

}  // namespace

Tensor read_tensor(const tflite::Tensor& stored, TensorId id, const Constant& buffer, bool is_written) {
  TensorDetails details;
  details.id = id;
  details.has_rank = stored.has_rank();
  details.type_code = static_cast<std::int8_t>(stored.type());
  details.external_buffer = stored.external_buffer();
  for (const tflite::VariantSubType* variant : items_of(stored.variant_tensors())) {
    details.variants.push_back(
        {numbers_of(variant->shape()), static_cast<std::int8_t>(variant->type()), variant->has_rank()});
  }

  Tensor tensor{
      .name = text_of(stored.name()), .type = type_from_code(details.type_code), .is_variable = stored.is_variable()};
  read_shape(stored, tensor, details);
  if (stored.quantization()) tensor.quantization = read_quantization(*stored.quantization(), details);
  if (stored.sparsity()) tensor.sparsity = read_sparsity(*stored.sparsity(), details);
  (is_written ? details.overwritten_data : tensor.data) = buffer;
  // A file cannot tell an empty constant, such as the shape of a scalar, from a tensor without data.
  if (!is_written && !buffer && !tensor.is_variable && tensor.shape.is_static() && tensor.shape.elements() == 0) {
    tensor.data = Constant(Bytes());
  }
  tensor.details = share(std::move(details), tensor.type);
  return tensor;
}

TensorNumbers::TensorNumbers(const Graph& graph) : numbers_(graph.tensor_slots(), -1) {
  int next = 0;
  for (const Tensor* tensor : graph.tensors()) numbers_[slot(tensor->id)] = next++;
}

int TensorNumbers::operator()(TensorId id) const {
  if (id == TensorId::None) return -1;
  if (slot(id) >= numbers_.size() || numbers_[slot(id)] < 0) fail("tensor {} is missing", static_cast<int>(id));
  return numbers_[slot(id)];
}

Ints TensorNumbers::operator()(const TensorIds& ids) const {
  Ints numbers(ids.size());
  std::ranges::transform(ids, numbers.begin(), [this](TensorId id) { return (*this)(id); });
  return numbers;
}

const Constant& buffer_of(const Tensor& tensor) {
  const auto& details = details_of<TensorDetails>(tensor);
  return !tensor.data && details.id == tensor.id ? details.overwritten_data : tensor.data;
}

Offset<tflite::Tensor> write_tensor(FlatBufferBuilder& builder, const Tensor& tensor, std::uint32_t buffer,
                                    const TensorNumbers& numbers) {
  const auto& details = details_of<TensorDetails>(tensor);
  const bool is_original = details.id == tensor.id;
  const bool has_open_sizes =
      is_original && !tensor.shape.is_static() && details.open_sizes == tensor.shape.signature();
  const bool needs_signature = tensor.stored_signature.empty() && !tensor.shape.is_static() && !has_open_sizes;

  std::vector<Offset<tflite::VariantSubType>> variant_list;
  for (const TensorDetails::Variant& variant : details.variants) {
    variant_list.push_back(tflite::CreateVariantSubTypeDirect(builder, &variant.shape, tflite::TensorType{variant.type},
                                                              variant.has_rank));
  }
  const auto variants = unless_empty(builder, variant_list);
  const auto shape = builder.CreateVector(has_open_sizes ? details.open_sizes : tensor.shape.sizes());
  const auto signature = unless_empty(builder, needs_signature ? tensor.shape.signature() : tensor.stored_signature);
  const auto name = builder.CreateString(tensor.name);
  const auto quantization = write_quantization(builder, tensor, numbers);
  const auto sparsity = write_sparsity(builder, tensor);
  return tflite::CreateTensor(builder, shape, type_code_of(tensor), buffer, name, quantization, tensor.is_variable,
                              sparsity, signature, details.has_rank, variants,
                              is_original ? details.external_buffer : 0);
}

}  // namespace passlens::formats::lite
