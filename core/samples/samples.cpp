#include "samples/samples.h"

#include <array>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "samples/network.h"

namespace passlens::samples {
namespace {

constexpr std::array kSamples{
    Sample{"float", "Float CNN from PyTorch",
           "Transposes around every convolution, with padding, batch norm and activations left unfused.",
           "sample_float.tflite", "portable", make_float_classifier},
    Sample{"int8", "Int8 CNN for a microcontroller",
           "Inverted residual blocks with an early memory peak, and operators that an Ethos-U leaves to the CPU.",
           "sample_int8.tflite", "ethos-u", make_int8_classifier},
    Sample{"tosa", "Int8 CNN in TOSA", "Convolutions with their RESCALE and CLAMP, as PyTorch hands them to Vela.",
           "sample_int8.tosa", "ethos-u", make_tosa_classifier},
};

}  // namespace

std::span<const Sample> all() {
  return kSamples;
}

const Sample& find(std::string_view name) {
  std::vector<std::string> names;
  for (const Sample& sample : kSamples) {
    if (sample.name == lower_case(name)) return sample;
    names.emplace_back(sample.name);
  }
  fail("there is no sample '{}'; the samples are {}", name, joined(names));
}

}  // namespace passlens::samples
