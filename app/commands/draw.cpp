#include <fmt/core.h>

#include <memory>
#include <string>
#include <utility>

#include "app/commands/shared_options.h"
#include "app/gui.h"
#include "base/error.h"
#include "diagram/file_type.h"
#include "formats/model_file.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string model;
  std::string output;
  PassRequest passes;
  std::string step = "0";
  bool diff = false;
  int subgraph = 0;
  DiagramRequest diagram;
};

int draw(const Arguments& arguments) {
  DiagramRequest request = arguments.diagram;
  request.output = arguments.output;
  diagram::file_type_of(request.output);
  if (request.fold_unchanged && !arguments.diff) fail("--fold needs --diff");
  Recipe recipe = make_recipe(arguments.passes);
  const std::size_t step = steps_until(recipe, arguments.step);
  if (arguments.diff && step == 0) fail("--diff needs a --step after 0, to compare with the step before it");
  recipe.until = step;

  Snapshot original = load_model(arguments.model);
  original->graph(arguments.subgraph);
  const History history = run_passes(std::move(original), std::move(recipe));
  if (!history.failure.empty()) fail("{}", history.failure);
  const Snapshot& after = history.last().model;

  request.format = after->format;
  request.graph = after->graphs.at(arguments.subgraph);
  diff::Comparison comparison;
  if (arguments.diff) {
    const auto& before = history.steps[step - 1]->model->graphs[arguments.subgraph];
    if (before == request.graph) fmt::print("{} changed nothing here.\n", history.last().name());
    comparison = diff::compare_steps(before, request.graph);
    request.comparison = &comparison;
  }
  save_diagram(request);
  return kDone;
}

Command describe_draw() {
  const auto arguments = std::make_shared<Arguments>();
  DiagramRequest& diagram = arguments->diagram;
  Command command{
      "draw",
      "Write a diagram of a model, or of what one pass changed",
      {"passlens draw model.tflite -o model.svg",
       "passlens draw model.tflite -o change.png --step sink-transpose --diff --fold",
       "passlens draw model.tosa -o overview.pdf --collapse --left-to-right"},
      {model_option(arguments->model),
       {"-o,--output", "FILE", "The diagram to write: .svg, .dot, .png or .pdf", &arguments->output, true},
       {"--step", "N|PASS", "Draw the model after this step; 0, the default, is the model as loaded; 'last' is the end",
        &arguments->step},
       {"--diff", "", "Show what the step changed", &arguments->diff},
       {"--fold", "", "With --diff, fold away what is not next to a change", &diagram.fold_unchanged},
       {"--collapse", "", "Draw each run of repeated blocks, and each strip, as one card", &diagram.collapse},
       {"--subgraph", "N", "The subgraph to draw; the default is 0", &arguments->subgraph},
       {"--left-to-right", "", "Let the graph flow sideways", &diagram.left_to_right},
       {"--dark", "", "Use the dark theme", &diagram.dark}},
      [arguments] { return draw(*arguments); }};
  add_pass_options(command, arguments->passes);
  return command;
}

const CommandRegistration kDraw(40, describe_draw);

}  // namespace
}  // namespace passlens::app
