#include "app/request.h"

#include "base/text.h"
#include "formats/c_array.h"
#include "formats/model_file.h"
#include "memory/micro_estimate.h"

namespace passlens::app {
namespace {

bool names_micro(const PassRequest& request) {
  return lower_case(request.target.name) == kMicroTarget;
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shell_word(word));
  return line;
}

std::string vela_command(const PassRequest& request, const Path& model) {
  std::vector<std::string> words = npu::vela_arguments(npu_target(request));
  words.insert(words.begin(), {"vela", model.string()});
  return shell_line(words);
}

}  // namespace

Recipe make_recipe(const PassRequest& request) {
  Recipe recipe = passes::make_recipe(request.selection);
  Context& context = recipe.context;
  if (!request.budget.empty()) context.budget = parse_bytes(request.budget);
  if (names_micro(request)) {
    if (context.runtime == Runtime::EthosU) fail("the ethos-u pipeline needs an Ethos-U target, not {}", kMicroTarget);
  } else if (request.target != npu::TargetOptions{} || (context.budget && context.runtime == Runtime::EthosU)) {
    context.npu = std::make_shared<const npu::Target>(npu_target(request));
  }
  return recipe;
}

npu::Target npu_target(const PassRequest& request) {
  npu::TargetOptions options = request.target;
  if (options.arena_cache_size.empty() && options.optimise.empty() && !request.budget.empty()) {
    options.arena_cache_size = std::to_string(parse_bytes(request.budget));
  }
  return npu::make_target(options);
}

bool targets_micro(const PassRequest& request) {
  return names_micro(request) ||
         (request.target == npu::TargetOptions{} && lower_case(request.selection.pipeline) == "micro");
}

std::string optimize_command(const PassRequest& request, const Path& model, const Path& output) {
  std::vector<std::string> words{"passlens", "optimize", model.string(), "-o", output.string()};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  const passes::Selection& selection = request.selection;
  for (const std::string& plugin : selection.plugins) add("--plugin", plugin);
  add("--pipeline", selection.pipeline);
  add("--passes", joined(selection.passes, ","));
  add("--skip", joined(selection.skip, ","));
  add("--until", selection.until);
  add("--allow", joined(selection.allow, ","));
  add("--budget", request.budget);
  add("--target", request.target.name);
  add("--config", request.target.config);
  add("--system-config", request.target.system_config);
  add("--memory-mode", request.target.memory_mode);
  add("--optimise", request.target.optimise);
  add("--arena-cache-size", request.target.arena_cache_size);
  return shell_line(words);
}

std::vector<std::string> export_step(const PassRequest& request, const History& history, int step, const Path& output,
                                     const Progress& progress) {
  const Export prepared = prepare_export(history, step, progress);
  const Model& model = *prepared.model;
  const bool is_source = formats::is_c_source(output);
  const bool states_arena = is_source && model.format == Format::Tflite && !model.is_compiled();
  const auto remarks = save_model(model, output, {states_arena ? memory::micro_arena(model).needed() : 0, progress});

  std::vector<std::string> lines = prepared.messages;
  const bool changed = prepared.model != history.steps.front()->model;
  lines.insert(lines.begin(),
               changed ? fmt::format("Against the original: {}.", prepared.verdict.text()) : "The model is unchanged.");
  lines.insert(lines.end(), remarks.begin(), remarks.end());
  if (history.recipe.context.runtime == Runtime::EthosU && !model.is_compiled() && !is_source) {
    lines.push_back("Next: " + vela_command(request, output));
  }
  return lines;
}

}  // namespace passlens::app
