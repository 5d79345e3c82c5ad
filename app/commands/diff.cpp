#include "app/commands/cost_table.h"
#include "app/commands/shared_options.h"
#include "app/gui.h"
#include "base/json.h"
#include "base/text.h"
#include "diff/changes.h"
#include "formats/model_file.h"

namespace passlens::app {
namespace {

struct Arguments {
  std::string first;
  std::string second;
  std::string output;
  PassRequest request;
  bool json = false;
};

/// An operator that was added, removed or changed.
struct Finding {
  int subgraph = 0;
  diff::Change change = diff::Change::Unchanged;
  const Operator* before = nullptr;
  const Operator* after = nullptr;
  std::vector<diff::Detail> details;
};

struct Findings {
  diff::Counts counts;
  std::vector<Finding> operators;
  std::vector<diff::Detail> outside;
};

Findings collect(const std::vector<diff::Comparison>& comparisons) {
  Findings findings;
  for (int subgraph = 0; subgraph < std::ssize(comparisons); ++subgraph) {
    const diff::Comparison& comparison = comparisons[subgraph];
    const diff::Counts counts = count_changes(comparison);
    findings.counts.added += counts.added;
    findings.counts.removed += counts.removed;
    findings.counts.changed += counts.changed;
    findings.counts.unchanged += counts.unchanged;
    for (const diff::Entry& entry : comparison.entries) {
      if (entry.change == diff::Change::Unchanged || (entry.moved_to >= 0 && entry.before == nullptr)) continue;
      const Operator* after = entry.moved_to < 0 ? entry.after : comparison.entries[entry.moved_to].after;
      findings.operators.push_back({subgraph, entry.change, entry.before, after, describe_change(comparison, entry)});
    }
  }
  return findings;
}

std::string_view word_for(diff::Change change) {
  if (change == diff::Change::Changed) return "changed";
  return change == diff::Change::Added ? "added" : "removed";
}

Json json_of(const std::vector<diff::Detail>& details) {
  Json::Array items;
  for (const diff::Detail& detail : details)
    items.push_back(Json::object({{"what", detail.what}, {"before", detail.before}, {"after", detail.after}}));
  return items;
}

Json json_of(const Findings& findings) {
  const auto index_of = [](const Operator* op) { return op == nullptr ? Json() : Json(op->file_index); };
  Json::Array operators;
  for (const Finding& finding : findings.operators) {
    operators.push_back(
        Json::object({{"subgraph", finding.subgraph},
                      {"change", word_for(finding.change)},
                      {"type", (finding.after != nullptr ? finding.after : finding.before)->type_name()},
                      {"before", index_of(finding.before)},
                      {"after", index_of(finding.after)},
                      {"details", json_of(finding.details)}}));
  }
  const diff::Counts& counts = findings.counts;
  return Json::object({{"added", counts.added},
                       {"removed", counts.removed},
                       {"changed", counts.changed},
                       {"unchanged", counts.unchanged},
                       {"interface", json_of(findings.outside)},
                       {"operators", operators}});
}

void print(const std::vector<diff::Detail>& details) {
  for (const diff::Detail& detail : details) fmt::print("    {}: {} -> {}\n", detail.what, detail.before, detail.after);
}

void print(const Findings& findings) {
  if (!findings.outside.empty()) fmt::print("changed  the model\n");
  print(findings.outside);
  for (const Finding& finding : findings.operators) {
    std::string line = fmt::format("{:8} {}", word_for(finding.change),
                                   (finding.before != nullptr ? finding.before : finding.after)->label());
    if (finding.change == diff::Change::Changed && finding.before->file_index != finding.after->file_index)
      line += fmt::format(", now #{}", finding.after->file_index);
    fmt::print("{}{}\n", line, finding.subgraph == 0 ? "" : fmt::format(" in subgraph {}", finding.subgraph));
    print(finding.details);
  }
  const diff::Counts& counts = findings.counts;
  fmt::print("{} added, {} removed, {} changed, {} unchanged\n", counts.added, counts.removed, counts.changed,
             counts.unchanged);
}

int compare(const Arguments& arguments) {
  const Snapshot first = load_model(arguments.first);
  const Snapshot second = load_model(arguments.second);
  const std::vector<diff::Comparison> comparisons = diff::compare_files(*first, *second);
  Findings findings = collect(comparisons);
  findings.outside = diff::describe_interface_change(*first, *second);
  const bool same = findings.operators.empty() && findings.outside.empty();
  if (!arguments.output.empty()) {
    save_diagram({.format = second->format,
                  .graph = second->graphs.front(),
                  .comparison = &comparisons.front(),
                  .output = arguments.output});
  }
  if (arguments.json) {
    fmt::print("{}", json_of(findings).text());
  } else {
    print(findings);
    if (!same) fmt::print("\n{}", cost_table(arguments.request, *first, *second));
  }
  return same ? kDone : kAnswerIsNo;
}

Command describe_diff() {
  const auto arguments = std::make_shared<Arguments>();
  Command command{"diff",
                  "Compare two models by structure; exit 1 if they differ",
                  {"passlens diff float.tflite int8.tflite", "passlens diff old.tflite new.tflite -o changes.svg"},
                  {{"A", "", "The model before", &arguments->first, true},
                   {"B", "", "The model after", &arguments->second, true},
                   {"-o,--output", "FILE", "Also draw the difference, as .svg, .dot, .png or .pdf", &arguments->output},
                   {"--json", "", "Print JSON", &arguments->json}},
                  [arguments] { return compare(*arguments); }};
  add_target_options(command, arguments->request.target);
  return command;
}

const CommandRegistration kDiff(60, describe_diff);

}  // namespace
}  // namespace passlens::app
