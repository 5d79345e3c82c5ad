#pragma once

#include "app/commands/command.h"
#include "app/request.h"

namespace passlens::app {

/// The positional MODEL.
Option model_option(std::string& path);
/// --pipeline, --passes, --skip, --until, --allow, --plugin, --budget and the target's options.
void add_pass_options(Command& command, PassRequest& request);
/// --target and Vela's options.
void add_target_options(Command& command, npu::TargetOptions& target);

}  // namespace passlens::app
