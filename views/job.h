#pragma once

#include <QObject>
#include <QString>
#include <functional>
#include <vector>

#include "base/progress.h"

namespace passlens::views {

/// One kind of background work, of which only the latest request counts. Starting again, cancelling or destroying
/// the job never waits: the worker is told to stop and whatever it still delivers is dropped.
class Job : public QObject {
  Q_OBJECT

 public:
  /// Runs on the GUI thread, and only while its request is the latest.
  using Delivery = std::function<void()>;

  /// What a worker may use. Everything else that it reads must be its own copy.
  struct Worker {
    Progress progress;
    /// Hands over a partial result.
    std::function<void(Delivery)> post;
  };
  using Work = std::function<Delivery(const Worker&)>;

  explicit Job(QObject* parent = nullptr) : QObject(parent) {}
  ~Job() override;

  void start(const QString& activity, Work work);
  void cancel();
  /// Cancels without stopped(), for an owner that is in the middle of moving on.
  void abandon();

  bool running() const { return static_cast<bool>(cancel_request_); }
  QString activity() const { return detail_.isEmpty() ? activity_ : activity_ + ": " + detail_; }
  double fraction() const { return fraction_; }

 Q_SIGNALS:

  /// It finished, failed or was cancelled.
  void stopped();
  void failed(const QString& message);

 private:
  Progress::Listener listener_for(const Progress& request);

  std::function<void()> cancel_request_;
  QString activity_;
  QString detail_;
  double fraction_ = 0;
};

/// Every job that is running, oldest first.
class RunningJobs : public QObject {
  Q_OBJECT

 public:
  static RunningJobs& instance();
  const std::vector<Job*>& list() const { return jobs_; }

 Q_SIGNALS:
  void changed();

 private:
  friend class Job;
  std::vector<Job*> jobs_;
};

}  // namespace passlens::views
