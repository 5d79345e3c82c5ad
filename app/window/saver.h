#pragma once

#include <QObject>
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/progress.h"

class QWidget;

namespace passlens::views {
class Banner;
}

namespace passlens::app {

class Document;

/// Asks for a file to read, without blocking.
void ask_to_open(QWidget* window, const QString& title, const QString& filters, std::function<void(const Path&)> use);

/// Every export goes through here: it asks for a file name, writes in the background and reports in the banner.
class Saver : public QObject {
 public:
  /// Runs in the background, and returns what the user should know.
  using Writer = std::function<std::vector<std::string>(const Path&, const Progress&)>;

  struct Export {
    QString title;
    /// As for QFileDialog, each with one pattern, such as "SVG (*.svg);;PNG (*.png)".
    QString filters;
    /// Without a folder.
    QString suggested_name;
    Writer write;
    /// Whether to offer to open the result.
    bool is_model = false;
  };

  Saver(Document& document, views::Banner& banner, QWidget* window);

  /// The open file's name without its extension.
  QString stem() const;
  void save(const Export& what);
  bool is_writing() const;
  /// Reports something that went well.
  void tell(const QString& text) const;

 private:
  void write(const Export& what, const Path& path);

  Document& document_;
  views::Banner& banner_;
  QWidget* window_;
};

}  // namespace passlens::app
