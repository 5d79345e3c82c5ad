#pragma once

#include "eval/kernel.h"

// TFLite's arithmetic on two quantised operands of 8 or 16 bits.
namespace passlens::eval {

/// ADD and SUB.
void add_quantized(Call& call);
void multiply_quantized(Call& call);
void divide_quantized(Call& call);
void square_difference_quantized(Call& call);
void prelu_quantized(Call& call);

}  // namespace passlens::eval
