#include "formats/decode.h"

#include "formats/details.h"
#include "ir/workload.h"

namespace passlens {

std::string format_text(const Model& model) {
  const std::string& stated = formats::details_of<formats::ModelDetails>(model).format_text;
  if (!stated.empty()) return stated;
  return model.format == Format::Tflite ? "TFLite, schema 3" : "TOSA 1.0.0";
}

std::string export_obstacle(const Model& model) {
  return formats::details_of<formats::ModelDetails>(model).obstacle;
}

std::map<std::string, int> count_file_types(Format format, const Graph& graph) {
  std::map<std::string, int> counts = count_types(graph);
  if (format != Format::Tosa) return counts;
  for (const Tensor* tensor : graph.tensors()) {
    if (tensor->is_constant()) ++counts[tensor->type == DataType::Shape ? "CONST_SHAPE" : "CONST"];
  }
  return counts;
}

}  // namespace passlens
