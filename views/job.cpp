#include "views/job.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QThreadPool>
#include <memory>
#include <new>
#include <utility>

#include "views/text.h"

namespace passlens::views {
namespace {

/// More than there are jobs, so that a quick one never queues behind long ones.
constexpr int kThreads = 32;
constexpr int kReportMilliseconds = 50;

void post(const Progress& request, Job::Delivery delivery) {
  if (request.cancelled()) return;
  const auto deliver = [request, delivery = std::move(delivery)] {
    if (!request.cancelled()) delivery();
  };
  QMetaObject::invokeMethod(QCoreApplication::instance(), deliver, Qt::QueuedConnection);
}

// On the worker `job` may already be gone, so only a delivery touches it.
Job::Delivery attempt(Job* job, const Job::Work& work, const Job::Worker& worker) {
  QString message;
  try {
    return work(worker);
  } catch (const Cancelled&) {
    return {};
  } catch (const std::bad_alloc&) {
    message = "There is not enough memory.";
  } catch (const std::exception& error) {
    message = shown(error.what());
  }
  return [job, message] { Q_EMIT job->failed(message); };
}

}  // namespace

RunningJobs& RunningJobs::instance() {
  static RunningJobs jobs;
  return jobs;
}

Job::~Job() {
  abandon();
}

void Job::cancel() {
  if (!running()) return;
  abandon();
  Q_EMIT stopped();
}

void Job::abandon() {
  if (!running()) return;
  std::exchange(cancel_request_, nullptr)();
  std::erase(RunningJobs::instance().jobs_, this);
  Q_EMIT RunningJobs::instance().changed();
}

Progress::Listener Job::listener_for(const Progress& request) {
  return [this, request, quiet = std::make_shared<QDeadlineTimer>(0)](std::string_view activity, double fraction) {
    if (!quiet->hasExpired()) return;
    quiet->setRemainingTime(kReportMilliseconds);
    post(request, [this, text = shown(activity), fraction] {
      detail_ = text;
      fraction_ = fraction;
    });
  };
}

void Job::start(const QString& activity, Work work) {
  abandon();
  const Progress request;
  const Worker worker{Progress(listener_for(request)), [request](Delivery part) { post(request, std::move(part)); }};
  cancel_request_ = [request, progress = worker.progress] {
    request.cancel();
    progress.cancel();
  };
  activity_ = activity;
  detail_.clear();
  fraction_ = 0;

  QThreadPool::globalInstance()->setMaxThreadCount(kThreads);
  QThreadPool::globalInstance()->start([this, worker, work = std::move(work)] {
    worker.post([this, delivery = attempt(this, work, worker)] {
      abandon();
      if (delivery) delivery();
      if (!running()) Q_EMIT stopped();
    });
  });
  RunningJobs::instance().jobs_.push_back(this);
  Q_EMIT RunningJobs::instance().changed();
}

}  // namespace passlens::views
