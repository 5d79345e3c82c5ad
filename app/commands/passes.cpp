#include "app/commands/command.h"
#include "base/json.h"
#include "base/text.h"
#include "passes/pipelines.h"
#include "passes/plugin.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::vector<std::string> plugins;
  bool json = false;
};

std::vector<std::string> names_in(const passes::Pipeline& pipeline) {
  std::vector<std::string> names = pipeline.portable;
  names.insert(names.end(), pipeline.lowering.begin(), pipeline.lowering.end());
  return names;
}

std::string as_json() {
  Json::Array entries;
  for (const Pass* pass : all_passes()) {
    entries.push_back(Json::object({{"name", pass->name},
                                    {"summary", pass->summary},
                                    {"stage", name_of(pass->stage)},
                                    {"exactness", name_of(pass->exactness)}}));
  }
  Json lists = Json::object();
  for (const passes::Pipeline& pipeline : passes::pipelines())
    lists.add(pipeline.name, Json::array(names_in(pipeline)));
  return Json::object({{"passes", entries}, {"pipelines", lists}}).text();
}

std::string as_text() {
  std::vector<std::vector<std::string>> rows{{"pass", "stage", "exactness", ""}};
  for (const Pass* pass : all_passes()) {
    rows.push_back(
        {pass->name, std::string(name_of(pass->stage)), std::string(name_of(pass->exactness)), pass->summary});
  }
  std::string text = text_table(rows, "llll");
  for (const passes::Pipeline& pipeline : passes::pipelines()) {
    text += fmt::format("\n--pipeline {}: {}\n  {}\n", pipeline.name, pipeline.summary, joined(names_in(pipeline)));
  }
  return text;
}

Command describe_passes() {
  const auto arguments = std::make_shared<Arguments>();
  return {"passes",
          "List the passes and pipelines",
          {"passlens passes", "passlens passes --plugin ./libmine.so --json"},
          {{"--plugin", "LIBRARY", "Also list this library's passes", &arguments->plugins},
           {"--json", "", "Print JSON", &arguments->json}},
          [arguments] {
            for (const std::string& plugin : arguments->plugins) passes::load_plugin(plugin);
            fmt::print("{}", arguments->json ? as_json() : as_text());
            return kDone;
          }};
}

const CommandRegistration kPasses(20, describe_passes);

}  // namespace
}  // namespace passlens::app
