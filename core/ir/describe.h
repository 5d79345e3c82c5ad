#pragma once

#include <string>

#include "ir/model.h"

namespace passlens {

/// "int8 1x32x32x3".
std::string form_text(const Tensor& tensor);
/// "scale 0.0235, zero point -128", "16 scales along axis 0"; empty without quantisation.
std::string quantization_text(const Tensor& tensor);
/// What an input slot is for, such as "weights" or "bias"; empty if it has no better name than its number.
std::string_view input_role(const Operator& op, std::size_t input);
/// Every operator with its operands, options and notes.
std::string listing(const Model& model);

}  // namespace passlens
