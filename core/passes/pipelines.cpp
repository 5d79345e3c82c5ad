#include "passes/pipelines.h"

namespace passlens::passes {
namespace {

Pipeline portable() {
  return {
      .name = "portable",
      .summary = "Smaller and faster on any runtime, with the same results and interface",
      .portable =
          {
              "settle",
          },
  };
}

Pipeline micro() {
  return {
      .name = "micro",
      .summary = "The least arena on TFLite Micro, bit for bit",
      .runtime = Runtime::Micro,
      .portable = {},
  };
}

Pipeline ethos_u() {
  return {
      .name = "ethos-u",
      .summary = "More operators on the NPU and fewer cycles; then what Vela would do",
      .runtime = Runtime::EthosU,
      .portable = {},

      .lowering = {},
  };
}

Pipeline gpu() {
  return {
      .name = "gpu",
      .summary = "What the TFLite GPU delegate does",
      .lowering = {},
  };
}

Pipeline cpu_acc() {
  return {
      .name = "cpu-acc",
      .summary = "What Arm NN's CPU back end does",
      .lowering = {},
  };
}

Pipeline nnc() {
  return {
      .name = "nnc",
      .summary = "What Samsung's nnc does",
      .lowering = {},
  };
}

}  // namespace

const std::vector<Pipeline>& pipelines() {
  static const std::vector<Pipeline> all{portable(), micro(), ethos_u(), gpu(), cpu_acc(), nnc()};
  return all;
}

}  // namespace passlens::passes
