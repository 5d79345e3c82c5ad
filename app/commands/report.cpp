#include "app/commands/report.h"

#include "diagram/dot.h"
#include "formats/model_file.h"
#include "ir/describe.h"
#include "ir/workload.h"
#include "rewrite/export.h"

namespace passlens::app {
namespace {

Json refusals_of(const std::vector<Refusal>& refusals) {
  Json::Array items;
  for (const Refusal& refusal : refusals) {
    items.push_back(Json::object({{"subgraph", refusal.subgraph},
                                  {"operator", refusal.file_index < 0 ? Json() : Json(refusal.file_index)},
                                  {"reason", refusal.reason}}));
  }
  return items;
}

Json report_of(const Step& step) {
  Json types = Json::object();
  for (const auto& [type, count] : count_types(step.model->main())) types.add(type, count);
  return Json::object({
      {"pass", step.name()},
      {"stage", name_of(step.stage())},
      {"rewrites", step.rewrites.size()},
      {"checked", std::ssize(step.rewrites) - step.unchecked()},
      {"unchecked", step.unchecked()},
      {"rolled_back", step.rolled_back.size()},
      {"verdict", step.verdict().text()},
      {"declined", refusals_of(step.declined)},
      {"faults", refusals_of(step.rolled_back)},
      {"messages", Json::array(step.messages)},
      {"operator_types", types},
      {"seconds", step.seconds},
  });
}

Json origins_of(const Model& model) {
  Json::Array items;
  for (int index = 0; index < model.graph_count(); ++index) {
    const Graph& graph = model.graph(index);
    for (const Operator* op : graph.operators()) {
      items.push_back(Json::object({{"subgraph", index},
                                    {"type", op->type_name()},
                                    {"output", graph.has(op->output()) ? graph[op->output()].name : ""},
                                    {"from", Json::array(op->origins)}}));
    }
  }
  return items;
}

}  // namespace

Json report_of(const History& history) {
  Json::Array steps;
  for (const auto& step : history.steps) {
    if (step->pass != nullptr) steps.push_back(report_of(*step));
  }
  return Json::object().add("steps", std::move(steps)).add("origins", origins_of(*history.last().model));
}

void dump_steps(const History& history, const Path& folder) {
  make_folder(folder);
  const History exported = without_lowering(history, static_cast<int>(history.steps.size()) - 1);
  for (std::size_t index = 0; index < history.steps.size(); ++index) {
    const Step& step = *history.steps[index];
    const auto path = [&](std::string_view extension) {
      return folder / fmt::format("{:02}-{}.{}", index, step.name(), extension);
    };
    write_file(path("txt"), listing(*step.model));
    write_file(path("dot"), diagram::dot_text(step.model->main()));
    save_model(*exported.steps[index]->model, path(name_of(step.model->format)));
  }
}

}  // namespace passlens::app
