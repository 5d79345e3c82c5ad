#include <memory>

#include "app/commands/shared_options.h"
#include "app/gui.h"

namespace passlens::app {
namespace {

Command window_command() {
  const auto request = std::make_shared<WindowRequest>();
  Command command{
      .summary = "See, step through and price the optimisation of TFLite and TOSA models",
      .examples = {"passlens model.tflite", "passlens model.tflite --pipeline ethos-u --target ethos-u55-128",
                   "passlens float.tflite --compare int8.tflite",
                   "passlens model.tflite --step last --screenshot window.png"},
      .options = {{"MODEL", "", "A .tflite or .tosa file to open in the window", &request->model},
                  {"--step", "N|PASS", "The step to show; 0 is the model as loaded", &request->step},
                  {"--compare", "OTHER", "Show how another file differs", &request->compare},
                  {"--find", "TEXT", "Search for an operator and select it", &request->find},
                  {"--panel", "NAME", "The panel to show: operators, memory, cost or problems", &request->panel},
                  {"--theme", "NAME", "light or dark, for this run", &request->theme},
                  {"--screenshot", "FILE",
                   "Save the window as .png or .bmp once the graph is painted, and exit; with --step, --compare, "
                   "--find or --panel, once every figure is in",
                   &request->screenshot}},
      .run = [request] { return run_window(*request); }};
  add_pass_options(command, request->passes);
  return command;
}

const CommandRegistration kRegistration(0, window_command);

}  // namespace
}  // namespace passlens::app
