#include "npu/estimate.h"

#include <fmt/format.h>

#include <memory>

#include "app/commands/command.h"
#include "app/commands/estimate_micro.h"
#include "app/commands/estimate_report.h"
#include "app/commands/shared_options.h"
#include "base/error.h"
#include "base/text.h"
#include "formats/model_file.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string model;
  npu::TargetOptions target;
  bool json = false;
  bool csv = false;
  bool all = false;
};

int run(Arguments arguments) {
  if (arguments.json && arguments.csv) fail("choose one of --json and --csv");
  if (lower_case(arguments.target.name) == kMicroTarget) {
    const MicroReport form = arguments.json ? MicroReport::Json : arguments.csv ? MicroReport::Csv : MicroReport::Text;
    print_micro_estimate(*load_model(arguments.model), form);
    return kDone;
  }

  const Snapshot model = load_model(arguments.model);
  // A compiled file runs on one NPU only.
  if (const auto compiled = npu::read_compiled(*model); compiled && arguments.target.name.empty())
    arguments.target.name = compiled->target;
  const npu::Target target = npu::make_target(arguments.target);
  const npu::Estimate estimate = npu::estimate(*model, target);
  const EstimateReport report{*model, target, estimate};
  fmt::print("{}", arguments.json ? report.json() : arguments.csv ? report.csv() : report.text(arguments.all));
  return kDone;
}

Command make() {
  const auto arguments = std::make_shared<Arguments>();
  Command command{"estimate",
                  "Say what runs on the NPU, how fast and in how much memory",
                  {"passlens estimate model.tflite --target ethos-u55-128",
                   "passlens estimate model.tflite --target ethos-u55-256 --optimise Size --all",
                   "passlens estimate model.tosa --target ethos-u85-256 --config board.ini --json",
                   "passlens estimate model.tflite --target tflite-micro"},
                  {model_option(arguments->model)},
                  [arguments] { return run(*arguments); }};
  add_target_options(command, arguments->target);
  command.options.push_back({"--all", "", "List every operator, not only the costliest", &arguments->all});
  command.options.push_back({"--json", "", "Print JSON", &arguments->json});
  command.options.push_back({"--csv", "", "Print one CSV row for each operator", &arguments->csv});
  return command;
}

const CommandRegistration kRegistration(50, make);

}  // namespace
}  // namespace passlens::app
