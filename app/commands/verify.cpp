#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <memory>

#include "app/commands/command.h"
#include "base/text.h"
#include "eval/agreement.h"
#include "formats/model_file.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string first;
  std::string second;
  std::string tolerance;
  int seed = 0;
  int runs = eval::AgreementOptions().runs;
};

eval::AgreementOptions options_from(const Arguments& arguments) {
  if (arguments.runs < 1) fail("--runs must be at least 1");
  eval::AgreementOptions options{static_cast<std::uint64_t>(arguments.seed), arguments.runs, std::nullopt,
                                 printable(arguments.first), printable(arguments.second)};
  if (const std::string& text = arguments.tolerance; !text.empty()) {
    double share = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), share);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(share) || share < 0) {
      fail("--tolerance {} is not a number such as 0.01", printable(text));
    }
    options.tolerance = share;
  }
  return options;
}

std::string text_of(const eval::Gap& gap) {
  const eval::Difference& difference = gap.difference;
  if (difference.identical) return "bit-exact";
  if (std::isinf(difference.largest)) return "differs in shape, or by an infinity or a NaN";
  if (gap.in_steps)
    return fmt::format("differs by up to {:.0f} step{}", difference.largest, difference.largest == 1 ? "" : "s");
  return fmt::format("differs by up to {:.3g}, in values up to {:.3g}", difference.largest, difference.magnitude);
}

int verify(const Arguments& arguments) {
  const eval::AgreementOptions options = options_from(arguments);
  const Snapshot first = load_model(arguments.first);
  const eval::Agreement agreement = eval::measure_agreement(*first, *load_model(arguments.second), options);
  if (!agreement.mismatch.empty()) {
    fmt::print("The models cannot be called alike: {}\n", agreement.mismatch);
    return kAnswerIsNo;
  }
  std::vector<std::vector<std::string>> rows;
  for (const eval::Gap& gap : agreement.outputs) {
    rows.push_back({fmt::format("output {}", rows.size()), printable(gap.tensor), text_of(gap)});
  }
  fmt::print("{}", text_table(rows, "lll"));
  if (const auto& parting = agreement.parting) {
    fmt::print("They first part at '{}', from {}, which {}\n", printable(parting->tensor), agreement.parting_operator,
               text_of(*parting));
  }
  fmt::print("The models {} on {}\n", agreement.holds() ? "agree" : "differ", counted(options.runs, "seeded run"));
  return agreement.holds() ? kDone : kAnswerIsNo;
}

Command describe_verify() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      "verify",
      "Compare two models by their results; exit 1 if they differ",
      {"passlens verify model.tflite optimized.tflite", "passlens verify float.tflite int8.tflite --tolerance 0.05"},
      {{"A", "", "The reference model", &arguments->first, true},
       {"B", "", "The model to check", &arguments->second, true},
       {"--tolerance", "SHARE", "Of each output's largest value (default 0.0001 for floats, 0 for integers)",
        &arguments->tolerance},
       {"--runs", "N", "Consecutive runs, each on other inputs (default 6)", &arguments->runs},
       {"--seed", "N", "The seed of the first run (default 0)", &arguments->seed}},
      [arguments] { return verify(*arguments); }};
}

const CommandRegistration kVerify(70, describe_verify);

}  // namespace
}  // namespace passlens::app
