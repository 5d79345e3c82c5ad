#include "app/commands/command.h"

#include <map>

namespace passlens::app {
namespace {

std::multimap<int, Command (*)()>& makers() {
  static std::multimap<int, Command (*)()> by_position;
  return by_position;
}

}  // namespace

CommandRegistration::CommandRegistration(int position, Command (*make)()) {
  makers().emplace(position, make);
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto& [position, make] : makers()) commands.push_back(make());
  return commands;
}

}  // namespace passlens::app
