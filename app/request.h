#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "npu/target.h"
#include "passes/pipelines.h"
#include "rewrite/export.h"

// What the commands and the window both do with a user's wishes.
namespace passlens::app {

constexpr std::string_view kMicroTarget = "tflite-micro";

struct PassRequest {
  passes::Selection selection;
  /// Its name is empty if the user chose none, and may be kMicroTarget.
  npu::TargetOptions target;
  /// As typed, such as "256KiB"; empty for none.
  std::string budget;
};

/// Throws an Error that names what is wrong in the request.
Recipe make_recipe(const PassRequest& request);
/// Whether figures are for TFLite Micro rather than for an Ethos-U.
bool targets_micro(const PassRequest& request);
/// The Ethos-U that figures are for. Under a budget, Vela is told to keep within it, unless the user says otherwise.
npu::Target npu_target(const PassRequest& request);
/// The `passlens optimize` line that does the same.
std::string optimize_command(const PassRequest& request, const Path& model, const Path& output);

/// Checks and writes the model at a step. Returns the lines of the summary: the verdict, what the user should know,
/// and the `vela` command to run next where that applies.
std::vector<std::string> export_step(const PassRequest& request, const History& history, int step, const Path& output,
                                     const Progress& progress = {});

}  // namespace passlens::app
