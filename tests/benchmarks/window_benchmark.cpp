// Times what a user does in the window, from the act until its result is painted.
// Usage: window_benchmark [MODEL...]; without models, the samples.

#include <fmt/core.h>

#include <QElapsedTimer>
#include <QEventLoop>
#include <QTimer>
#include <algorithm>

#include "app/window/settings.h"
#include "tests/window/driver.h"

namespace passlens {
namespace {

using test::Driver;

/// The longest time for which the window did not answer.
class StallMeter {
 public:
  StallMeter() {
    QObject::connect(&beat_, &QTimer::timeout, [this] { longest_ = std::max(longest_, since_.restart()); });
    beat_.start(1);
    since_.start();
  }
  qint64 longest() const { return longest_; }

 private:
  QTimer beat_;
  QElapsedTimer since_;
  qint64 longest_ = 0;
};

double milliseconds(const std::function<void()>& act, const std::function<bool()>& done) {
  QElapsedTimer clock;
  clock.start();
  act();
  while (!done()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  QApplication::processEvents();
  return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

double slowest_step(Driver& driver) {
  app::Navigator& navigator = driver.workspace.navigator;
  double slowest = 0;
  while (const auto step = navigator.neighbour(1, true)) {
    slowest = std::max(
        slowest, milliseconds([&] { navigator.go_to(*step); }, [&] { return driver.workspace.drawing.is_current(); }));
    driver.settle();
  }
  return slowest;
}

double slowest_keystroke(Driver& driver) {
  driver.press("Ctrl+F");
  double slowest = 0;
  for (const char letter : std::string_view("conv_2d")) {
    const auto type = [&] { QTest::keyClick(&driver.the("Search"), letter); };
    slowest = std::max(slowest, milliseconds(type, [&] { return driver.workspace.is_idle(); }));
  }
  return slowest;
}

void measure(Driver& driver, const Path& path) {
  app::Workspace& workspace = driver.workspace;
  const auto idle = [&] { return workspace.is_idle(); };
  const StallMeter stalls;
  const double open = milliseconds([&] { workspace.document.open(path); },
                                   [&] { return !workspace.document.is_loading() && workspace.drawing.is_current(); });
  const double passes = milliseconds([] {}, idle);
  const double search = slowest_keystroke(driver);
  driver.type("Search", {});
  const double select = milliseconds(
      [&] { workspace.navigator.follow({{0, workspace.navigator.frame().after->main().operators().back()->id}}); },
      idle);
  const double step = slowest_step(driver);
  workspace.navigator.go_to(0);
  driver.settle();
  const double target = milliseconds([&] { workspace.document.set_request({.target = {.name = "ethos-u65-256"}}); },
                                     [&] { return workspace.circumstances().cost_after != nullptr; });
  fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {} |\n", path.filename().string(),
             workspace.navigator.frame().after->operator_count(), open, passes, step, search, select, target,
             stalls.longest());
}

}  // namespace
}  // namespace passlens

int main(int argc, char** argv) {
  using namespace passlens;
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  app::ignore_settings();
  fmt::print(
      "| Model | Operators | Open, ms | All passes and costs, ms | Slowest step, ms | Slowest keystroke, ms | Select, "
      "ms | "
      "New target, ms | Longest stall, ms |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
  for (const QString& model : QApplication::arguments().mid(1)) {
    test::Driver driver;
    if (load_model(views::to_path(model))->main().operator_count() > 0) measure(driver, views::to_path(model));
  }
  for (const samples::Sample& sample : argc > 1 ? std::span<const samples::Sample>() : samples::all()) {
    test::Driver driver;
    measure(driver, driver.saved(sample.make(), std::string(sample.file_name).c_str()));
  }
}
