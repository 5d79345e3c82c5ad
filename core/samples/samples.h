#pragma once

#include <span>
#include <string_view>

#include "ir/model.h"

// Models to try the product on. Their weights are seeded, not trained.
namespace passlens::samples {

struct Sample {
  /// For the command line: "float", "int8", "tosa".
  std::string_view name;
  std::string_view title;
  std::string_view description;
  /// A name for its file, with the extension of its format.
  std::string_view file_name;
  /// The pipeline that has the most to do on it.
  std::string_view pipeline;
  /// The model as if it had been read from a file.
  Model (*make)();
};

std::span<const Sample> all();
/// Throws an Error that lists the names if there is no such sample.
const Sample& find(std::string_view name);

}  // namespace passlens::samples
