#pragma once

#include "formats/image.h"
#include "formats/source.h"
#include "ir/model.h"

namespace passlens::formats {

/// The model as the file has it, not yet admitted. CONST and CONST_SHAPE become constant tensors.
Model read_tosa(Source& source);
Written write_tosa(const Model& model, bool by_offset);

}  // namespace passlens::formats
