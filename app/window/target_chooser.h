#pragma once

#include <QWidget>

#include "npu/target.h"

class QComboBox;
class QMenu;

namespace passlens::app {

class Document;
struct Menus;

/// The target, and for an Ethos-U the settings that Vela would be given.
class TargetChooser : public QWidget {
 public:
  TargetChooser(Document& document, const Menus& menus);

 private:
  using Setting = std::string npu::TargetOptions::*;

  void show_request();
  void fill_settings(QMenu* menu);
  void add_setting(QMenu* menu, const char* title, Setting setting, const std::vector<std::string>& values,
                   const std::string& current);
  void ask_for_cache_size();
  void change(Setting setting, const std::string& value);

  Document& document_;
  QComboBox* targets_;
  QMenu* settings_;
  QWidget* button_;
};

}  // namespace passlens::app
