#pragma once

#include <cstdint>

#include "ir/model.h"

namespace passlens::app {

enum class MicroReport : std::uint8_t { Text, Json, Csv };

/// Prints what a model needs on TFLite Micro to the standard output.
void print_micro_estimate(const Model& model, MicroReport form);

}  // namespace passlens::app
