#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <string_view>

namespace passlens {

/// Thrown out of a long job once it has been cancelled.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

/// A long job's link to whoever waits for it. Copies share one flag, which any thread may set.
class Progress {
 public:
  using Listener = std::function<void(std::string_view activity, double fraction)>;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  void cancel() const { *cancelled_ = true; }
  bool cancelled() const { return *cancelled_; }

  /// Throws Cancelled if the job should stop. Cheap enough for a loop over operators.
  void poll() const {
    if (cancelled()) throw Cancelled();
  }

  /// Polls, and tells the listener on the calling thread.
  void report(std::string_view activity, double fraction) const {
    poll();
    if (listener_) listener_(activity, fraction);
  }

 private:
  std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
  Listener listener_;
};

}  // namespace passlens
