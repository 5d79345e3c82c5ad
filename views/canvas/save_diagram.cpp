#include <QGuiApplication>
#include <QLoggingCategory>
#include <array>
#include <optional>
#include <string>

#include "app/gui.h"
#include "diagram/blocks.h"
#include "views/canvas/export.h"
#include "views/canvas/fonts.h"

void passlens_save_diagram(const passlens::app::DiagramRequest& request) {
  using namespace passlens;  // NOLINT(google-build-using-namespace): the entry point itself must be global.
  // Fonts need an application, but no display and none of the desktop's plug-ins.
  std::string name = "passlens";
  std::array<char*, 2> arguments{name.data(), nullptr};
  int count = 1;
  std::optional<QGuiApplication> application;
  if (QCoreApplication::instance() == nullptr) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    // Qt remarks on the desktop's set-up, which has no bearing on a file.
    QLoggingCategory::setFilterRules(QStringLiteral("*.warning=false"));
    application.emplace(count, arguments.data());
  }

  diagram::SceneOptions options;
  options.direction = request.left_to_right ? diagram::Direction::LeftToRight : diagram::Direction::TopDown;
  options.fold_unchanged = request.fold_unchanged;
  if (request.collapse) {
    for (const diagram::Block& block :
         diagram::find_blocks(request.comparison != nullptr ? *request.comparison->after : *request.graph)) {
      if (block.source != diagram::Block::Source::Scope && block.parent < 0) options.collapsed.insert(block.key);
    }
  }
  const diagram::ScenePointer scene = request.comparison != nullptr
                                          ? diagram::build_scene(*request.comparison, views::text_metrics(), options)
                                          : diagram::build_scene(request.graph, views::text_metrics(), options);
  views::export_scene(*scene, {.theme = request.dark ? diagram::Theme::dark() : diagram::Theme::light()},
                      request.output);
}
