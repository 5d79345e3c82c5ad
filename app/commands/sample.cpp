#include <fmt/core.h>

#include <memory>

#include "app/commands/command.h"
#include "base/text.h"
#include "formats/model_file.h"
#include "samples/samples.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string name;
  std::string output;
};

void list_samples() {
  std::vector<std::vector<std::string>> rows;
  for (const samples::Sample& sample : samples::all()) {
    rows.push_back({std::string(sample.name), fmt::format("{}. {}", sample.title, sample.description)});
  }
  fmt::print("{}", text_table(rows, "ll"));
}

void write_sample(const Arguments& arguments) {
  const samples::Sample& sample = samples::find(arguments.name);
  const std::string output = arguments.output.empty() ? std::string(sample.file_name) : arguments.output;
  save_model(sample.make(), output);
  fmt::print("Wrote {}.\n", printable(output));
}

Command describe_sample() {
  const auto arguments = std::make_shared<Arguments>();
  return {"sample",
          "Write a built-in sample model, or list them",
          {"passlens sample", "passlens sample int8 -o model.tflite"},
          {{"NAME", "", "float, int8 or tosa", &arguments->name},
           {"-o,--output", "FILE", "The model to write; by default it is named after the sample", &arguments->output}},
          [arguments] {
            arguments->name.empty() && arguments->output.empty() ? list_samples() : write_sample(*arguments);
            return kDone;
          }};
}

const CommandRegistration kSample(100, describe_sample);

}  // namespace
}  // namespace passlens::app
