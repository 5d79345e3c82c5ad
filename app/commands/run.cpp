#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <memory>

#include "app/commands/shared_options.h"
#include "base/text.h"
#include "eval/evaluator.h"
#include "eval/inputs.h"
#include "eval/npy.h"
#include "formats/model_file.h"
#include "ir/describe.h"

namespace passlens::app {
namespace {

using Values = std::vector<Tensor>;
using Table = std::vector<std::vector<std::string>>;

struct Arguments {
  std::string model;
  std::string folder;
  std::vector<std::string> inputs;
  int seed = 0;
  int subgraph = 0;
  int calls = 1;
};

/// An input is known by its tensor's name, its name in a signature, or its number.
std::size_t find_input(const Model& model, int subgraph, const std::string& name) {
  const Graph& graph = model.graph(subgraph);
  std::vector<std::string> names;
  for (const TensorId id : graph.inputs) names.push_back(graph[id].name);
  if (std::ranges::count(names, name) > 1) fail("several inputs are named '{}'; give a number", printable(name));
  if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  for (std::size_t index = 0; index < names.size(); ++index) {
    const auto names_it = [&](const Signature& signature) {
      return signature.subgraph == subgraph &&
             std::ranges::count(signature.inputs, Signature::Port{name, graph.inputs[index]}) > 0;
    };
    if (name == std::to_string(index) || std::ranges::any_of(model.signatures, names_it)) return index;
  }
  fail("there is no input '{}'; the inputs are: {}", printable(name), printable(joined(names)));
}

std::map<std::size_t, Tensor> read_inputs(const Model& model, const Arguments& arguments) {
  const Graph& graph = model.graph(arguments.subgraph);
  std::map<std::size_t, Tensor> given;
  for (const std::string& argument : arguments.inputs) {
    const std::size_t equals = argument.find('=');
    const bool is_named = equals != std::string::npos;
    if (!is_named && graph.inputs.size() != 1)
      fail("--input {} does not have the form NAME=FILE.npy", printable(argument));
    const std::size_t index = is_named ? find_input(model, arguments.subgraph, argument.substr(0, equals)) : 0;
    const Tensor value = eval::load_npy(is_named ? argument.substr(equals + 1) : argument);
    if (!given.emplace(index, eval::fitted(value, graph[graph.inputs[index]])).second)
      fail("input {} is given twice", index);
  }
  return given;
}

int run(const Arguments& arguments) {
  if (arguments.calls < 1) fail("--calls must be at least 1");
  const Snapshot model = load_model(arguments.model);
  const Graph& graph = model->graph(arguments.subgraph);
  const std::map<std::size_t, Tensor> given = read_inputs(*model, arguments);
  Values inputs;
  Values outputs;
  double seconds = 0;
  eval::try_guesses(graph, [&](const eval::Guess& guess) {
    inputs = eval::seeded_inputs(graph, arguments.seed, guess, given);
    const std::clock_t start = std::clock();
    eval::Evaluator evaluator(*model);
    for (int call = 0; call < arguments.calls; ++call) outputs = evaluator.run(inputs, arguments.subgraph);
    seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  });

  // Everything is encoded first, so that a type that NumPy lacks leaves no files behind.
  Table table;
  std::vector<std::string> contents;
  for (const auto& [role, values] : {std::pair("input", &inputs), std::pair("output", &outputs)}) {
    for (std::size_t index = 0; index < values->size(); ++index) {
      const Tensor& value = (*values)[index];
      contents.push_back(eval::npy_bytes(value));
      table.push_back(
          {fmt::format("{}_{}.npy", role, index), form_text(value), printable(value.name), quantization_text(value)});
    }
  }
  make_folder(arguments.folder);
  for (std::size_t index = 0; index < table.size(); ++index)
    write_file(Path(arguments.folder) / table[index][0], contents[index]);
  fmt::print("{}ran in {:.2f} ms of processor time\n", text_table(table, "llll"), 1000 * seconds);
  return kDone;
}

Command describe_run() {
  const auto arguments = std::make_shared<Arguments>();
  return {"run",
          "Run a model on the reference evaluator, and save its inputs and outputs",
          {"passlens run model.tflite -o results", "passlens run model.tflite --input image=cat.npy -o results"},
          {model_option(arguments->model),
           {"-o,--output", "DIR", "Where to write input_N.npy and output_N.npy", &arguments->folder, true},
           {"--input", "NAME=FILE.npy", "The value of an input, by name or number; the others are made up",
            &arguments->inputs},
           {"--seed", "N", "The seed of made-up inputs (default 0)", &arguments->seed},
           {"--calls", "N", "Call the model N times on those inputs, so that its state moves (default 1)",
            &arguments->calls},
           {"--subgraph", "N", "The subgraph to run (default 0)", &arguments->subgraph}},
          [arguments] { return run(*arguments); }};
}

const CommandRegistration kRun(80, describe_run);

}  // namespace
}  // namespace passlens::app
