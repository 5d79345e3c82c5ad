#include "app/window/opener.h"

#include <QDir>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QStandardPaths>

#include "app/window/actions.h"
#include "app/window/document.h"
#include "app/window/saver.h"
#include "app/window/settings.h"
#include "base/error.h"
#include "formats/model_file.h"
#include "samples/samples.h"
#include "views/panels/welcome_page.h"
#include "views/text.h"

namespace passlens::app {
namespace {

using views::to_path;
using views::WelcomePage;

constexpr const char* kModelFilters = "Models (*.tflite *.tosa *.lite)";

std::vector<Path> files_in(const QMimeData& data) {
  std::vector<Path> files;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) files.push_back(to_path(url.toLocalFile()));
  }
  return files;
}

Path sample_folder() {
  return to_path(QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation)) / "passlens";
}

}  // namespace

Opener::Opener(Document& document, QMenu* menu, QWidget* window)
    : QObject(window), document_(document), window_(window) {
  add_action(menu, {"open", "&Open…", "Ctrl+O", views::Glyph::Open}, [this] { ask(); });
  fill_on_demand(menu->addMenu("Open &recent"), [this](QMenu* recent) { fill_recent(recent); });
  QMenu* sample_menu = menu->addMenu("Open a &sample");
  int index = 0;
  for (const samples::Sample& sample : samples::all()) {
    connect(sample_menu->addAction(views::shown(sample.title)), &QAction::triggered, this,
            [this, index] { open_sample(index); });
    ++index;
  }
  QAction* compare = add_action(menu, {"compare", "&Compare with…", "Ctrl+D"}, [this] { ask_to_compare(); });
  QAction* stop =
      add_action(menu, {"stop-comparing", "S&top comparing"}, [&document] { document.open(document.path()); });
  QAction* reload = add_action(menu, {"reload", "Relo&ad", "F5"}, [&document] { document.reload(); });
  QAction* close = add_action(menu, {"close", "Close", "Ctrl+W"}, [&document] { document.close(); });

  const auto enable = [=, &document] {
    for (QAction* action : {compare, reload, close}) action->setEnabled(document.is_open());
    stop->setVisible(document.other() != nullptr);
  };
  enable();
  connect(&document, &Document::closed, this, enable);
  connect(&document, &Document::opened, this, enable);
  connect(&document, &Document::opened, this, [&document](bool again) {
    if (!again && document.path().parent_path() != sample_folder()) add_recent_file(views::path_text(document.path()));
  });
  window->setAcceptDrops(true);
  window->installEventFilter(this);
}

void Opener::ask() {
  ask_to_open(window_, "Open a model", kModelFilters, [this](const Path& path) { document_.open(path); });
}

void Opener::ask_to_compare() {
  ask_to_open(window_, "Compare with", kModelFilters,
              [this](const Path& other) { document_.open(document_.path(), other); });
}

// A sample becomes a real file, so that a copied command works on it too.
void Opener::open_sample(int index) {
  const samples::Sample& sample = samples::all()[static_cast<std::size_t>(index)];
  const Path path = sample_folder() / sample.file_name;
  try {
    make_folder(sample_folder());
    save_model(sample.make(), path);
  } catch (const Error& error) {
    Q_EMIT document_.failed(views::shown(error.what()));
    return;
  }
  document_.close();
  document_.set_request(with_pipeline(document_.request(), std::string(sample.pipeline)));
  document_.open(path);
}

void Opener::fill_recent(QMenu* menu) {
  const QStringList files = recent_files();
  for (const QString& file : files) {
    connect(menu->addAction(views::menu_text(file)), &QAction::triggered, this,
            [this, file] { document_.open(to_path(file)); });
  }
  menu->addSeparator();
  add_action(menu, {"clear-recent", "Clear the list"}, clear_recent_files)->setEnabled(!files.isEmpty());
}

QWidget* Opener::make_welcome_page() {
  constexpr int kMostShown = 5;
  std::vector<WelcomePage::Entry> sample_entries;
  for (const samples::Sample& sample : samples::all())
    sample_entries.push_back({views::shown(sample.title), views::sentence(sample.description)});
  const QStringList files = recent_files().mid(0, kMostShown);
  std::vector<WelcomePage::Entry> recent_entries;
  for (const QString& file : files)
    recent_entries.push_back({QFileInfo(file).fileName(), QDir::toNativeSeparators(QFileInfo(file).path())});

  auto* page = new WelcomePage(sample_entries, recent_entries);
  connect(page, &WelcomePage::open_requested, this, &Opener::ask);
  connect(page, &WelcomePage::sample_picked, this, &Opener::open_sample);
  connect(page, &WelcomePage::recent_picked, this, [this, files](int index) { document_.open(to_path(files[index])); });
  return page;
}

// Two files dropped together are compared.
bool Opener::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::DragEnter && event->type() != QEvent::Drop) return false;
  auto* drop = dynamic_cast<QDropEvent*>(event);
  const std::vector<Path> files = files_in(*drop->mimeData());
  if (files.empty()) return false;
  drop->setDropAction(Qt::CopyAction);
  drop->accept();
  if (event->type() == QEvent::Drop) document_.open(files.front(), files.size() == 2 ? files.back() : Path());
  return true;
}

}  // namespace passlens::app
