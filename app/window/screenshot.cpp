#include "app/window/screenshot.h"

#include <QBackingStore>
#include <QCoreApplication>
#include <QEvent>
#include <QIODevice>
#include <QWidget>
#include <QWindow>
#include <exception>

#include "base/error.h"

namespace passlens::app {
namespace {

/// Lets Qt's encoders write to an AtomicFile.
class FileDevice : public QIODevice {
 public:
  explicit FileDevice(const Path& path) : file_(path) { QIODevice::open(WriteOnly); }

  bool isSequential() const override { return true; }
  void commit() {
    if (failure_) std::rethrow_exception(failure_);
    file_.commit();
  }

 protected:
  qint64 readData(char* /*data*/, qint64 /*size*/) override { return -1; }
  qint64 writeData(const char* data, qint64 size) override {
    // An exception must not pass through the encoder.
    try {
      file_.write(std::string_view(data, static_cast<std::size_t>(size)));
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    return size;
  }

 private:
  AtomicFile file_;
  std::exception_ptr failure_;
};

/// The pixels that are on the screen already, which spares painting the window a second time.
QImage picture_of(QWidget& window) {
  QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  QCoreApplication::sendPostedEvents(&window, QEvent::UpdateRequest);
  const auto* painted = dynamic_cast<const QImage*>(window.backingStore()->paintDevice());
  const bool complete = window.windowHandle()->isExposed() && painted != nullptr &&
                        painted->size() == window.size() * window.devicePixelRatio();
  return complete ? *painted : window.grab().toImage();
}

}  // namespace

void save_screenshot(QWidget& window, const Path& path) {
  FileDevice file(path);
  if (!picture_of(window).save(&file, extension_of(path) == ".png" ? "PNG" : "BMP"))
    fail("{}: cannot encode the picture", path.string());
  file.commit();
}

}  // namespace passlens::app
