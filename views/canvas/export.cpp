#include "views/canvas/export.h"

#include <QBuffer>
#include <QImageWriter>
#include <QPageSize>
#include <QPdfWriter>
#include <algorithm>
#include <cmath>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "diagram/dot.h"
#include "diagram/file_type.h"
#include "diagram/legend.h"
#include "diagram/svg.h"
#include "views/canvas/fonts.h"
#include "views/canvas/scene_painter.h"

namespace passlens::views {
namespace {

constexpr double kMostPixels = 64e6;
constexpr double kSharpScale = 2;
constexpr double kLeastReadableScale = 0.5;
/// QPainter's coordinates end at 32,767, libpng's at a million, and a PDF page at 14,400 points.
constexpr int kTile = 8192;
constexpr double kLongestImage = 1e6;
constexpr double kLongestPage = 14400;

/// The whole sheet, cut into tiles or pages that are painted one at a time.
class SheetPainter {
 public:
  SheetPainter(const diagram::Scene& scene, const diagram::Appearance& appearance, const Progress& progress)
      : picture_{scene, appearance, marks_},
        sheet_(scene, diagram::Artist(scene, appearance), text_metrics()),
        progress_(progress) {}

  QByteArray png(const Path& path) const {
    const diagram::Rect& bounds = sheet_.bounds;
    double scale = std::min({kSharpScale, std::sqrt(kMostPixels / (bounds.width() * bounds.height())),
                             kLongestImage / std::max(bounds.width(), bounds.height())});
    if (scale < kLeastReadableScale) {
      fail("{}: at {} by {} pixels the diagram is too large for a PNG; use .svg or .pdf", path.string(),
           with_commas(std::llround(bounds.width())), with_commas(std::llround(bounds.height())));
    }
    if (scale > 1) scale = std::floor(scale);
    QImage image(size_at(scale), QImage::Format_RGB32);
    if (image.isNull()) fail("{}: there is not enough memory for the picture", path.string());
    PaintCache cache;
    for (const QRect& part : parts(image.size(), kTile)) {
      QImage tile(image.scanLine(part.y()) + sizeof(QRgb) * part.x(), part.width(), part.height(), image.bytesPerLine(),
                  image.format());
      QPainter painter(&tile);
      paint(painter, scale, part, &cache);
    }
    QBuffer buffer;
    QImageWriter writer(&buffer, "png");
    // Flat colours shrink well at a low effort.
    constexpr int kEffort = 30;
    writer.setCompression(kEffort);
    if (!writer.write(image)) fail("{}: {}", path.string(), writer.errorString().toStdString());
    return buffer.data();
  }

  /// A diagram longer than a page may be continues on further pages.
  QByteArray pdf(const Path& path) const {
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter writer(&buffer);
    constexpr int kPointsPerInch = 72;
    writer.setResolution(kPointsPerInch);
    writer.setCreator(QStringLiteral("Passlens"));
    QPainter painter;
    for (const QRect& part : parts(size_at(1), static_cast<int>(kLongestPage))) {
      writer.setPageLayout({QPageSize(part.size(), QString(), QPageSize::ExactMatch), QPageLayout::Portrait, {}});
      if (!(painter.isActive() ? writer.newPage() : painter.begin(&writer)))
        fail("{}: cannot start a page", path.string());
      paint(painter, 1, part, nullptr);
    }
    painter.end();
    return buffer.data();
  }

 private:
  QSize size_at(double scale) const {
    return QSizeF(sheet_.bounds.width() * scale, sheet_.bounds.height() * scale).toSize();
  }

  static std::vector<QRect> parts(QSize whole, int side) {
    std::vector<QRect> result;
    for (int y = 0; y < whole.height(); y += side) {
      for (int x = 0; x < whole.width(); x += side) result.push_back(QRect(x, y, side, side) & QRect({}, whole));
    }
    return result;
  }

  void paint(QPainter& painter, double scale, const QRect& part, PaintCache* cache) const {
    progress_.poll();
    const Projection projection{
        scale, {std::round(sheet_.bounds.left * scale) + part.x(), std::round(sheet_.bounds.top * scale) + part.y()}};
    const QRect area({}, part.size());
    paint_scene(painter, picture_, projection, area, true, cache);
    if (!sheet_.legend) return;
    PainterSurface surface(painter, projection, area, cache);
    draw_legend(surface, sheet_.legend_box, *sheet_.legend, picture_.appearance.theme);
  }

  Marks marks_;
  Picture picture_;
  diagram::Sheet sheet_;
  const Progress& progress_;
};

std::string embedded(diagram::Font font) {
  return font_file(font).toBase64().toStdString();
}

}  // namespace

void export_scene(const diagram::Scene& scene, const diagram::Appearance& appearance, const Path& path,
                  const Progress& progress) {
  const diagram::FileType type = diagram::file_type_of(path);
  AtomicFile file(path);
  if (type == diagram::FileType::Svg) {
    write_svg(file, scene, appearance, text_metrics(), {embedded(diagram::Font::Body), embedded(diagram::Font::Title)},
              progress);
  } else if (type == diagram::FileType::Dot) {
    file.write(dot_text(scene, appearance.view));
  } else {
    const SheetPainter painter(scene, appearance, progress);
    const QByteArray bytes = type == diagram::FileType::Png ? painter.png(path) : painter.pdf(path);
    file.write(std::string_view(bytes.constData(), bytes.size()));
  }
  file.commit();
}

}  // namespace passlens::views
