// The module's entry point for the window.

#include <QApplication>
#include <QFile>
#include <QIcon>
#include <QTimer>
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "app/commands/command.h"
#include "app/gui.h"
#include "app/window/appearance.h"
#include "app/window/lower_panels.h"
#include "app/window/main_window.h"
#include "app/window/screenshot.h"
#include "app/window/settings.h"
#include "app/window/workspace.h"
#include "base/error.h"
#include "base/text.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::ThemeChoice;

/// Ends the process without waiting for background jobs, which can only be working on things nobody will see.
[[noreturn]] void leave(int status, const QString& complaint = {}) {
  if (!complaint.isEmpty()) std::fprintf(stderr, "passlens: %s\n", qPrintable(complaint));
  AtomicFile::abandon_all();
  std::fflush(nullptr);
  std::_Exit(status);
}

std::optional<ThemeChoice> theme_named(const std::string& name) {
  if (name.empty()) return std::nullopt;
  if (lower_case(name) == "light") return ThemeChoice::Light;
  if (lower_case(name) == "dark") return ThemeChoice::Dark;
  fail("--theme takes light or dark, not '{}'", name);
}

int panel_named(const std::string& name) {
  const auto* found = std::ranges::find(LowerPanels::kNames, name.empty() ? "operators" : lower_case(name));
  if (found == LowerPanels::kNames.end()) fail("--panel takes operators, memory, cost or problems, not '{}'", name);
  return static_cast<int>(found - LowerPanels::kNames.begin());
}

void check_request(const WindowRequest& request) {
  const std::string extension = extension_of(request.screenshot);
  if (!request.screenshot.empty() && extension != ".png" && extension != ".bmp")
    fail("{}: a screenshot is a .png or a .bmp", request.screenshot);
  if (!request.compare.empty() && request.model.empty()) fail("--compare needs a MODEL to compare with");
  if (!request.compare.empty() && !request.step.empty())
    fail("--compare shows two files as they are, so it takes no --step");
}

void choose_platform(bool needs_display) {
#ifdef Q_OS_LINUX
  const auto is_set = [](const char* name) { return !qEnvironmentVariableIsEmpty(name); };
  if (!is_set("QT_QPA_PLATFORM") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) {
    if (needs_display) fail("there is no display for the window; see passlens --help for commands that need none");
    qputenv("QT_QPA_PLATFORM", "offscreen");
  }
  // Nothing here uses OpenGL, and loading its drivers would take longer than all the rest of the start.
  if (!is_set("QT_XCB_GL_INTEGRATION")) qputenv("QT_XCB_GL_INTEGRATION", "none");
  // Where no D-Bus is running, asking for one would launch it.
  if (!is_set("DBUS_SESSION_BUS_ADDRESS") && !QFile::exists(qEnvironmentVariable("XDG_RUNTIME_DIR") + "/bus")) {
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
  }
#endif
}

/// Qt aborts if it cannot reach the display.
void report_only_fatal(QtMsgType type, const QMessageLogContext& /*context*/, const QString& text) {
  if (type == QtFatalMsg) leave(kBadInput, "cannot open the window: " + text.section('\n', 0, 0));
}

void arrange_screenshot(const WindowRequest& request, Workspace& workspace, QWidget& window) {
  const auto give_up = [](const QString& cause) { leave(kBadInput, cause); };
  QObject::connect(&workspace.document, &Document::failed, give_up);
  QObject::connect(&workspace.drawing, &Drawing::failed, give_up);
  const auto shoot = [&window, path = request.screenshot] {
    try {
      save_screenshot(window, path);
    } catch (const Error& error) {
      leave(kBadInput, views::shown(error.what()));
    }
    leave(kDone);
  };
  if (!request.model.empty() && (request.step + request.compare + request.find + request.panel).empty()) {
    QObject::connect(&workspace.drawing, &Drawing::finished, &window, shoot, Qt::QueuedConnection);
    return;
  }
  auto* poll = new QTimer(&window);
  QObject::connect(poll, &QTimer::timeout, [&workspace, &window, shoot] {
    if (workspace.is_idle() && !window.findChild<QWidget*>("Activity")->isVisible()) shoot();
  });
  poll->start(10);
}

/// Once the wanted step is drawn, goes to what was asked for there.
void arrange_first_look(const WindowRequest& request, Workspace& workspace, MainWindow& window) {
  if (request.find.empty() && request.step.empty() && request.compare.empty()) return;
  auto* once = new QObject(&window);
  QObject::connect(&workspace.drawing, &Drawing::finished, once, [&workspace, &window, once, query = request.find] {
    if (!workspace.drawing.is_current()) return;
    workspace.drawing.disconnect(once);
    if (query.empty()) {
      Q_EMIT workspace.diff_requested();
    } else {
      window.find_operator(QString::fromStdString(query));
    }
  });
}

int show_window(const WindowRequest& request) {
  check_request(request);
  const std::optional<ThemeChoice> theme = theme_named(request.theme);
  const int panel = panel_named(request.panel);
  const Recipe recipe = make_recipe(request.passes);
  const std::size_t step = request.step.empty() ? 0 : steps_until(recipe, request.step);
  choose_platform(request.screenshot.empty());
  if (!request.screenshot.empty()) ignore_settings();

  std::string name = "passlens";
  std::array<char*, 2> arguments{name.data(), nullptr};
  int argument_count = 1;
  qInstallMessageHandler(report_only_fatal);
  const QApplication application(argument_count, arguments.data());
  // A screenshot is for scripts, which have no use for the warnings of the offscreen platform.
  if (request.screenshot.empty()) qInstallMessageHandler(nullptr);
  QApplication::setDesktopFileName("passlens");
  QApplication::setWindowIcon(QIcon(":/passlens.png"));

  Workspace workspace(request.passes);
  if (!request.model.empty()) workspace.document.open(request.model, request.compare);
  if (step > 0) workspace.navigator.await_step(static_cast<int>(step));
  prepare_appearance(theme);
  MainWindow window(workspace);
  if (!request.panel.empty()) window.show_panel(panel);
  arrange_first_look(request, workspace, window);
  if (!request.screenshot.empty()) arrange_screenshot(request, workspace, window);
  window.show();
  leave(QApplication::exec());
}

}  // namespace
}  // namespace passlens::app

int passlens_run_window(const passlens::app::WindowRequest& request) {
  return passlens::app::show_window(request);
}
