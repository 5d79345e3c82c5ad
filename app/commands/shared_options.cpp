#include "app/commands/shared_options.h"

namespace passlens::app {

Option model_option(std::string& path) {
  return {"MODEL", "", "A .tflite or TOSA file", &path, true};
}

void add_pass_options(Command& command, PassRequest& request) {
  passes::Selection& selection = request.selection;
  command.options.insert(
      command.options.end(),
      {
          {"--pipeline", "NAME", "portable (default), micro, ethos-u, gpu, cpu-acc or nnc", &selection.pipeline},
          {"--passes", "A,B", "Run exactly these passes, or none", CommaList{&selection.passes}},
          {"--skip", "A,B", "Leave these passes out", CommaList{&selection.skip}},
          {"--until", "PASS|N", "Stop after this pass or step", &selection.until},
          {"--allow", "A,B", "Admit changes to the interface, lossy results, or growth of the file",
           CommaList{&selection.allow}},
          {"--plugin", "LIBRARY", "Load more passes, which run first", &selection.plugins},
          {"--budget", "BYTES", "The arena or SRAM to fit in, such as 256KiB", &request.budget},
      });
  add_target_options(command, request.target);
}

void add_target_options(Command& command, npu::TargetOptions& target) {
  command.options.insert(
      command.options.end(),
      {
          {"--target", "NAME", "ethos-u55-{32..256}, ethos-u65-{256,512}, ethos-u85-{128..2048} or tflite-micro",
           &target.name},
          {"--config", "FILE.ini", "Vela's file of system configurations and memory modes", &target.config},
          {"--system-config", "NAME", "A system configuration, as for Vela", &target.system_config},
          {"--memory-mode", "NAME", "A memory mode, as for Vela", &target.memory_mode},
          {"--optimise", "GOAL", "Performance (default) or Size, as for Vela", &target.optimise},
          {"--arena-cache-size", "BYTES", "The SRAM that Vela may fill", &target.arena_cache_size},
      });
}

}  // namespace passlens::app
