#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>

#include "diagram/layout/worker_protocol.h"

namespace passlens::diagram {

/// Graphviz in a process of its own: it is not thread-safe, cannot be interrupted and sometimes crashes.
/// The process starts on the first question, and again after a failure, until it has failed a few times.
class Worker {
 public:
  explicit Worker(std::filesystem::path program);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  /// The x of each node, or nothing if the worker is missing, crashed or overran.
  std::optional<WorkerMessage> ask(const WorkerMessage& request);

 private:
  void start();
  void stop();

  std::filesystem::path program_;
  pid_t process_ = -1;
  int socket_ = -1;
  int failures_ = 0;
};

}  // namespace passlens::diagram
