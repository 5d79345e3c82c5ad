#include "diagram/layout/worker.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string>
#include <utility>

namespace passlens::diagram {
namespace {

constexpr int kMostFailures = 2;
// A piece takes a few milliseconds.
constexpr timeval kPatience{.tv_sec = 1, .tv_usec = 0};

}  // namespace

Worker::Worker(std::filesystem::path program) : program_(std::move(program)) {}

Worker::~Worker() {
  stop();
}

std::optional<WorkerMessage> Worker::ask(const WorkerMessage& request) {
  if (failures_ >= kMostFailures) return std::nullopt;
  if (process_ < 0) start();
  if (process_ >= 0 && send_message(socket_, request)) {
    if (auto reply = receive_message(socket_); reply && std::ssize(*reply) == request.front()) return reply;
  }
  ++failures_;
  stop();
  return std::nullopt;
}

void Worker::start() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return;
  socket_ = sockets[0];
  for (const int limit : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket_, SOL_SOCKET, limit, &kPatience, sizeof kPatience);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  std::string name = program_.string();
  const std::array<char*, 2> arguments{name.data(), nullptr};
  if (posix_spawn(&process_, name.c_str(), &actions, nullptr, arguments.data(), environ) != 0) process_ = -1;
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
}

void Worker::stop() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  if (process_ < 0) return;
  kill(process_, SIGKILL);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
  process_ = -1;
}

}  // namespace passlens::diagram
