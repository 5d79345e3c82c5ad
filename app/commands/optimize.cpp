#include <algorithm>
#include <cstdio>
#include <future>

#include "app/commands/cost_table.h"
#include "app/commands/report.h"
#include "app/commands/shared_options.h"
#include "base/text.h"
#include "formats/model_file.h"
#include "memory/micro_estimate.h"
#include "npu/estimate.h"
#include "passes/micro/tradeoff.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string model;
  std::string output;
  PassRequest request;
  std::string dump;
  std::string report;
  bool verbose = false;
};

/// The passes that did or declined something, a line each.
void print_steps(const History& history, bool verbose) {
  std::vector<std::vector<std::string>> rows{{"step", "pass", "rewrites", "declined", "operators", "check"}};
  for (std::size_t index = 1; index < history.steps.size(); ++index) {
    const Step& step = *history.steps[index];
    if (step.rewrites.empty() && (step.declined.empty() || !verbose)) continue;
    rows.push_back({std::to_string(index), step.name() + (step.stage() == Stage::Lowering ? " (lowering)" : ""),
                    with_commas(std::ssize(step.rewrites)), with_commas(std::ssize(step.declined)),
                    with_commas(step.model->operator_count()), step.rewrites.empty() ? "" : step.verdict().text()});
  }
  if (rows.size() > 1) fmt::print("{}\n", text_table(rows, "rlrrrl"));
}

void print_refusals(const History& history, bool verbose) {
  for (const auto& step : history.steps) {
    const auto subject = [](const Refusal& refusal) {
      return refusal.file_index < 0 ? "" : fmt::format(" #{}", refusal.file_index);
    };
    int wanting_leave = 0;
    for (const Refusal& refusal : step->declined) {
      // What one flag would bring is worth a line even when not asked for.
      const bool first_wanting_leave = refusal.reason.find("--allow") != std::string::npos && wanting_leave++ == 0;
      if (verbose || first_wanting_leave)
        fmt::print("{} declined{}, because {}.\n", step->name(), subject(refusal), refusal.reason);
    }
    for (const Refusal& fault : step->rolled_back) {
      fmt::print(stderr, "passlens: {} was rolled back{}, as it failed its check: {}\n", step->name(), subject(fault),
                 fault.reason);
    }
  }
}

/// Says whether the model fits, and if not, what holds it at its size.
bool meets_budget(const PassRequest& request, const Model& model, std::int64_t budget) {
  const bool micro = targets_micro(request);
  const npu::Estimate estimate = micro ? npu::Estimate() : npu::estimate(model, npu_target(request));
  const std::int64_t size = micro ? memory::micro_arena(model).needed() : estimate.sram_bytes;
  fmt::print("The budget of {} bytes is {}: the model needs {}.\n", with_commas(budget),
             size <= budget ? "met" : "not met", with_commas(size));
  if (size <= budget) return true;
  if (micro) {
    fmt::print("{}\n", passes::explain_arena(model));
  } else if (!estimate.graphs.empty() && estimate.graphs.front().peak >= 0) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> names;
    for (const npu::Resident& resident : estimate.graphs.front().live_at(estimate.graphs.front().peak)) {
      if (names.size() < kMostNamed)
        names.push_back(
            fmt::format("{} ({})", printable(label_of(resident, model.main())), short_bytes(resident.bytes)));
    }
    fmt::print("The peak holds {}.\n", joined(names));
  }
  return false;
}

int optimize(const Arguments& arguments) {
  const PassRequest& request = arguments.request;
  const Snapshot original = load_model(arguments.model);
  // Never destroyed: the process ends next, and freeing a large history takes a tenth of its time.
  static const History& history = *new History(run_passes(original, make_recipe(request)));
  if (!history.failure.empty()) fail("{}", history.failure);
  const int last = static_cast<int>(history.steps.size()) - 1;
  const History exported = without_lowering(history, last);
  const Model& result = *exported.last().model;
  auto costs =
      std::async([&] { return history.recipe.entries.empty() ? "" : cost_table(request, *original, result) + "\n"; });

  if (!arguments.report.empty()) write_file(arguments.report, report_of(history).text());
  const std::vector<std::string> summary = export_step(request, history, last, arguments.output);
  if (!arguments.dump.empty()) dump_steps(history, arguments.dump);
  print_steps(history, arguments.verbose);
  fmt::print("{}", costs.get());
  print_refusals(history, arguments.verbose);
  fmt::print("Wrote {}.\n{}\n", printable(arguments.output), joined(summary, "\n"));
  if (targets_micro(request) && result.format == Format::Tflite && !memory::micro_runs(result)) {
    fmt::print("TFLite Micro cannot run all of this model; `passlens estimate --target tflite-micro` says why.\n");
  }
  const std::optional<std::int64_t>& budget = history.recipe.context.budget;
  return !budget || meets_budget(request, result, *budget) ? kDone : kAnswerIsNo;
}

Command describe_optimize() {
  const auto arguments = std::make_shared<Arguments>();
  Command command{
      "optimize",
      "Run passes, check the result and write it",
      {"passlens optimize model.tflite -o better.tflite",
       "passlens optimize model.tflite -o model.cc --pipeline micro --budget 256KiB",
       "passlens optimize model.tflite -o npu.tflite --pipeline ethos-u --target ethos-u55-128 --allow interface",
       "passlens optimize model.tosa -o out.tosa --passes fold-constants,remove-dead-operators --dump steps"},
      {model_option(arguments->model),
       {"-o,--output", "FILE", "The model to write, or a C array if it ends in .cc, .c or .h", &arguments->output,
        true},
       {"--dump", "DIR", "Write the listing, dot graph and model of every step", &arguments->dump},
       {"--report", "FILE.json", "Write what each pass did, and where each operator came from", &arguments->report},
       {"-v,--verbose", "", "List every match that was declined, with the reason", &arguments->verbose}},
      [arguments] { return optimize(*arguments); }};
  add_pass_options(command, arguments->request);
  return command;
}

const CommandRegistration kOptimize(30, describe_optimize);

}  // namespace
}  // namespace passlens::app
