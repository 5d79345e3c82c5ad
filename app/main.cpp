#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "app/command_line.h"
#include "app/commands/command.h"
#include "base/files.h"
#include "base/text.h"

namespace {

extern "C" void stop_cleanly(int signal) {
  passlens::AtomicFile::abandon_all();
  std::_Exit(128 + signal);
}

void handle_signals() {
  std::signal(SIGINT, stop_cleanly);
  std::signal(SIGTERM, stop_cleanly);
#ifdef SIGXFSZ
  // A write past the user's limit on file size then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  using namespace passlens;
  handle_signals();
  std::string subject;
  std::string cause;
  try {
    const int status = app::run_command_line(argc, argv, subject);
    if (std::fflush(stdout) == 0) return status;
    cause = "cannot write to standard output";
  } catch (const std::bad_alloc&) {
    cause = "there is not enough memory for this model";
  } catch (const std::exception& error) {
    cause = error.what();
  }
  if (cause.find(subject) == std::string::npos) cause = fmt::format("{}: {}", subject, cause);
  std::fprintf(stderr, "passlens: %s\n", printable(cause).c_str());
  return app::kBadInput;
}
