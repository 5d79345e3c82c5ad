#pragma once

#include <tflite_generated.h>

#include <cstdint>

#include "formats/tflite/vocabulary.h"

namespace passlens::formats::lite {

/// `is_written` says that it is an input or a result, and so no constant whatever its buffer holds.
Tensor read_tensor(const tflite::Tensor& stored, TensorId id, const Constant& buffer, bool is_written);

/// The place in the file of each tensor of a graph, which closes the gaps that passes leave between ids.
class TensorNumbers {
 public:
  explicit TensorNumbers(const Graph& graph);

  /// -1 for TensorId::None. Throws Error for a tensor that the graph lacks.
  int operator()(TensorId id) const;
  Ints operator()(const TensorIds& ids) const;

 private:
  Ints numbers_;
};

/// What belongs in the tensor's buffer.
const Constant& buffer_of(const Tensor& tensor);

flatbuffers::Offset<tflite::Tensor> write_tensor(flatbuffers::FlatBufferBuilder& builder, const Tensor& tensor,
                                                 std::uint32_t buffer, const TensorNumbers& numbers);

}  // namespace passlens::formats::lite
