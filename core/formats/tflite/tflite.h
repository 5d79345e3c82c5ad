#pragma once

#include "formats/image.h"
#include "formats/source.h"
#include "ir/model.h"

namespace passlens::formats {

/// The model as the file has it, not yet admitted.
Model read_tflite(Source& source);
Written write_tflite(const Model& model, bool by_offset);

}  // namespace passlens::formats
