#include "app/window/target_chooser.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QInputDialog>
#include <QLabel>
#include <QMenu>
#include <QToolButton>
#include <algorithm>
#include <utility>

#include "app/window/actions.h"
#include "app/window/document.h"
#include "app/window/saver.h"
#include "base/error.h"
#include "base/text.h"
#include "views/controls.h"
#include "views/text.h"

namespace passlens::app {

using npu::TargetOptions;
using views::shown;

TargetChooser::TargetChooser(Document& document, const Menus& menus)
    : document_(document),
      targets_(views::make_chooser("Target")),
      settings_(menus.passes->addMenu("&Vela settings")),
      button_(views::make_menu_button("Vela settings", views::icon(views::Glyph::Settings), settings_)) {
  targets_->addItem({}, QString());
  targets_->setItemData(0, "No target is chosen, so passes take only what pays on all", Qt::ToolTipRole);
  for (const std::string& name : npu::target_names()) targets_->addItem(shown(name), shown(name));
  targets_->addItem(shown(kMicroTarget), shown(kMicroTarget));
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(4, 0, 0, 0);
  row->setSpacing(5);
  row->addWidget(views::make_label("Target", views::Tone::Muted));
  row->addWidget(targets_);
  row->addWidget(button_);
  setFocusProxy(targets_);
  show_request();

  fill_on_demand(settings_, [this](QMenu* menu) { fill_settings(menu); });
  add_action(menus.passes, {"choose-target", "Choose the &target", "Ctrl+T"}, [this] { targets_->showPopup(); });
  connect(&document, &Document::request_changed, this, &TargetChooser::show_request);
  connect(targets_, &QComboBox::activated, this, [this] {
    if (!document_.set_request(with_target(document_.request(), targets_->currentData().toString().toStdString())))
      show_request();
  });
}

void TargetChooser::show_request() {
  PassRequest unchosen = document_.request();
  const QString name = shown(lower_case(std::exchange(unchosen.target, {}).name));
  targets_->setItemText(0, "Any, as " + shown(targets_micro(unchosen) ? kMicroTarget : npu::kDefaultTarget));
  targets_->setCurrentIndex(std::max(targets_->findData(name), 0));
  button_->setEnabled(!targets_micro(document_.request()));
  settings_->setEnabled(button_->isEnabled());
}

void TargetChooser::add_setting(QMenu* menu, const char* title, Setting setting, const std::vector<std::string>& values,
                                const std::string& current) {
  menu->addAction(title)->setEnabled(false);
  for (const std::string& value : values)
    add_ticked(menu, shown(value), value == current, [this, setting, value] { change(setting, value); });
  menu->addSeparator();
}

void TargetChooser::fill_settings(QMenu* menu) {
  try {
    const TargetOptions now = npu::make_target(document_.request().target).options;
    add_setting(menu, "System configuration", &TargetOptions::system_config, npu::system_config_names(now),
                now.system_config);
    add_setting(menu, "Memory mode", &TargetOptions::memory_mode, npu::memory_mode_names(now), now.memory_mode);
    add_setting(menu, "Optimise for", &TargetOptions::optimise, {"Performance", "Size"}, now.optimise);
  } catch (const Error& error) {
    Q_EMIT document_.failed(views::sentence(error.what()));
  }
  add_action(menu, {"arena-cache-size", "Arena cache size…"}, [this] { ask_for_cache_size(); });
  add_action(menu, {"vela-config", "Use a configuration file…"}, [this] {
    ask_to_open(window(), "Vela configuration", "Configurations (*.ini)",
                [this](const Path& path) { change(&TargetOptions::config, path.string()); });
  });
  add_action(menu, {"vela-defaults", "Back to Vela's defaults"}, [this] {
    PassRequest request = document_.request();
    request.target = {.name = request.target.name};
    document_.set_request(request);
  });
}

void TargetChooser::ask_for_cache_size() {
  auto* dialog = new QInputDialog(window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Arena cache size");
  dialog->setLabelText("The SRAM that Vela may fill, such as 384KiB; empty for the default");
  dialog->setTextValue(shown(document_.request().target.arena_cache_size));
  connect(dialog, &QInputDialog::textValueSelected, this,
          [this](const QString& text) { change(&TargetOptions::arena_cache_size, text.trimmed().toStdString()); });
  dialog->open();
}

void TargetChooser::change(Setting setting, const std::string& value) {
  PassRequest request = document_.request();
  request.target.*setting = value;
  if (request.target.name.empty()) request.target.name = npu::kDefaultTarget;
  document_.set_request(with_target(request, request.target.name));
}

}  // namespace passlens::app
