#include "app/commands/shared_options.h"
#include "base/text.h"
#include "cut/cut.h"
#include "formats/model_file.h"
#include "ir/describe.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string model;
  std::string output;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  int subgraph = 0;
};

void print_ports(const Graph& graph, std::string_view side, const TensorIds& ids) {
  for (const TensorId id : ids) fmt::print("  {:6}  {}  {}\n", side, printable(graph[id].name), form_text(graph[id]));
}

int extract(const Arguments& arguments) {
  const Snapshot model = load_model(arguments.model);
  const Graph& graph = model->graph(arguments.subgraph);
  const cut::Part part = cut::extract(*model, {arguments.subgraph, cut::find_tensors(graph, arguments.inputs),
                                               cut::find_tensors(graph, arguments.outputs)});
  const std::vector<std::string> remarks = save_model(part.model, arguments.output);

  const Graph& kept = part.model.main();
  fmt::print("Wrote {}, with {} of {}.\n", printable(arguments.output), with_commas(kept.operator_count()),
             counted(graph.operator_count(), "operator"));
  print_ports(kept, "input", kept.inputs);
  print_ports(kept, "output", kept.outputs());
  for (const auto* lines : {&part.messages, &remarks}) {
    for (const std::string& line : *lines) fmt::print("{}\n", line);
  }
  return kDone;
}

Command describe_extract() {
  const auto arguments = std::make_shared<Arguments>();
  return {"extract",
          "Cut out the part of a model between chosen tensors",
          {"passlens extract detector.tflite --outputs boxes,scores -o backbone.tflite",
           "passlens extract model.tflite --inputs 41 --outputs 57 -o block.tflite"},
          {model_option(arguments->model),
           {"--inputs", "T1,T2", "New inputs, by name or index; the model's own stay if they are needed",
            CommaList{&arguments->inputs}},
           {"--outputs", "T3,T4", "New outputs, by name or index; by default the model's own",
            CommaList{&arguments->outputs}},
           {"--subgraph", "N", "The subgraph to cut; by default the first", &arguments->subgraph},
           {"-o,--output", "FILE", "The model to write", &arguments->output, true}},
          [arguments] { return extract(*arguments); }};
}

const CommandRegistration kExtract(90, describe_extract);

}  // namespace
}  // namespace passlens::app
