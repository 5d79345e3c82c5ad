#include "views/panels/activity_bar.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

#include "views/controls.h"
#include "views/job.h"

namespace passlens::views {
namespace {

constexpr int kTickMilliseconds = 200;

}  // namespace

ActivityBar::ActivityBar(QWidget* parent)
    : QWidget(parent), label_(make_label({}, Tone::Muted)), progress_(new QProgressBar) {
  setObjectName("Activity");
  progress_->setFixedWidth(120);
  auto* cancel = new QAction("Cancel", this);
  cancel->setObjectName("cancel");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->addWidget(label_);
  row->addWidget(progress_);
  row->addWidget(make_button(cancel));
  hide();

  const RunningJobs& jobs = RunningJobs::instance();
  connect(cancel, &QAction::triggered, this, [&jobs] {
    if (!jobs.list().empty()) jobs.list().front()->cancel();
  });
  connect(&ticks_, &QTimer::timeout, this, &ActivityBar::show_job);
  connect(&jobs, &RunningJobs::changed, this, [this] {
    if (!ticks_.isActive()) ticks_.start(kTickMilliseconds);
  });
  ticks_.start(kTickMilliseconds);
}

void ActivityBar::show_job() {
  const std::vector<Job*>& jobs = RunningJobs::instance().list();
  setVisible(!jobs.empty());
  if (jobs.empty()) {
    ticks_.stop();
    return;
  }
  label_->setText(jobs.front()->activity());
  progress_->setValue(qRound(100 * jobs.front()->fraction()));
  progress_->setVisible(jobs.front()->fraction() > 0);
}

}  // namespace passlens::views
