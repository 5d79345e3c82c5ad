#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "views/canvas/scene_painter.h"

namespace passlens::views {
namespace {

using diagram::Colour;
using diagram::Point;
using diagram::Rect;

constexpr double kDimmed = 0.8;
/// In pixels: what has changed or is marked stays this large however far away it is.
constexpr double kLeastMarkedSize = 4;

class Sketcher {
 public:
  Sketcher(QImage& image, const Projection& projection, const QRect& area, QSizeF stretch)
      : pixels_(reinterpret_cast<QRgb*>(image.bits())),
        stride_(image.bytesPerLine() / static_cast<qsizetype>(sizeof(QRgb))),
        scale_{projection.scale * stretch.width(), projection.scale * stretch.height()},
        offset_(projection.offset),
        area_(Rect::at({static_cast<double>(area.x()), static_cast<double>(area.y())},
                       {static_cast<double>(area.width()), static_cast<double>(area.height())})) {}

  Rect sight() const {
    const Rect area = area_.grown(kLeastMarkedSize);
    return {(area.left + offset_.x) / scale_.x, (area.top + offset_.y) / scale_.y, (area.right + offset_.x) / scale_.x,
            (area.bottom + offset_.y) / scale_.y};
  }
  /// The length in the scene that one pixel covers.
  double pixel() const { return 1 / std::max(scale_.x, scale_.y); }

  void clear(Colour colour) { fill(area_, colour); }

  void box(const Rect& box, Colour colour, double least_size) {
    const Point centre = project(box.centre());
    const double half_width = std::max(box.width() * scale_.x, least_size) / 2;
    const double half_height = std::max(box.height() * scale_.y, least_size) / 2;
    fill({centre.x - half_width, centre.y - half_height, centre.x + half_width, centre.y + half_height}, colour);
  }

  void line(Point from, Point to, Colour colour) {
    from = project(from);
    to = project(to);
    const Rect bounds = Rect::between(from, to).grown(0.5);
    if (!bounds.intersects(area_)) return;
    if (from.x == to.x || from.y == to.y) {
      fill(bounds, colour);
      return;
    }
    // One step for each row, or each column if there are fewer of those; a step fills the run that it covers.
    const bool by_rows = bounds.height() < bounds.width();
    const auto major = by_rows ? &Point::y : &Point::x;
    const auto minor = by_rows ? &Point::x : &Point::y;
    if (from.*major > to.*major) std::swap(from, to);
    const double slope = (to.*minor - from.*minor) / (to.*major - from.*major);
    const auto minor_at = [&](double at) {
      return from.*minor + slope * (std::clamp(at, from.*major, to.*major) - from.*major);
    };
    const int last = static_cast<int>(std::min(to.*major, by_rows ? area_.bottom : area_.right));
    for (int step = static_cast<int>(std::max(from.*major, by_rows ? area_.top : area_.left)); step <= last; ++step) {
      const auto [low, high] = std::minmax({minor_at(step), minor_at(step + 1)});
      const double end = std::max(high, low + 1);
      fill(by_rows ? Rect{low, step + 0.0, end, step + 1.0} : Rect{step + 0.0, low, step + 1.0, end}, colour);
    }
  }

 private:
  Point project(Point point) const { return {point.x * scale_.x - offset_.x, point.y * scale_.y - offset_.y}; }

  void fill(const Rect& box, Colour colour) {
    const auto column = [&](double x) { return static_cast<int>(std::clamp(x + 0.5, area_.left, area_.right)); };
    const auto row = [&](double y) { return static_cast<int>(std::clamp(y + 0.5, area_.top, area_.bottom)); };
    const int left = column(box.left);
    const int width = column(box.right) - left;
    for (int y = row(box.top), end = row(box.bottom); y < end; ++y) {
      std::fill_n(pixels_ + y * stride_ + left, width, colour | 0xFF000000U);
    }
  }

  QRgb* pixels_;
  qsizetype stride_;
  Point scale_;
  Point offset_;
  Rect area_;
};

void sketch_edges(Sketcher& sketcher, const Picture& picture, const diagram::Artist& artist) {
  const diagram::Theme& theme = picture.appearance.theme;
  const Colour plain = diagram::mixed(theme.edge, theme.background, 0.55);
  const Colour dimmed = diagram::mixed(plain, theme.background, kDimmed);
  for (const int index : picture.scene.edge_index.find(sketcher.sight(), 2 * sketcher.pixel())) {
    const diagram::Edge& edge = picture.scene.edges[index];
    if (!artist.shows(edge.change)) continue;
    const Marks::Flags flags = picture.marks.of_edge(index);
    Colour colour = picture.marks.dims(flags) ? dimmed : plain;
    if ((flags & Marks::kSelected) != 0) colour = theme.selection;
    for (std::size_t point = flags == 0 ? edge.shared_points + 1 : 1; point < edge.route.size(); ++point)
      sketcher.line(edge.route[point - 1], edge.route[point], colour);
  }
}

}  // namespace

void sketch_scene(QImage& image, const Picture& picture, const Projection& projection, const QRect& area,
                  QSizeF stretch) {
  const auto& [scene, appearance, marks] = picture;
  const diagram::Theme& theme = appearance.theme;
  const diagram::Artist artist(scene, appearance);
  Sketcher sketcher(image, projection, area, stretch);
  sketcher.clear(theme.background);
  sketch_edges(sketcher, picture, artist);

  struct Late {
    int rank;
    int card;
    Colour colour;
    auto operator<=>(const Late&) const = default;
  };
  std::vector<Late> late;
  const bool shows_changes =
      scene.has_changes && appearance.view == diagram::View::Diff && appearance.overlay.title.empty();
  const Colour neutral = diagram::mixed(theme.neutral, theme.edge, 0.35);
  for (const int index : scene.card_index.find(sketcher.sight())) {
    const diagram::Card& card = scene.cards[index];
    if (!artist.shows(card.change)) continue;
    const Marks::Flags flags = marks.of_card(index);
    if ((flags & Marks::kSelected) != 0) {
      late.push_back({2, index, theme.selection});
    } else if (flags != 0 && marks.glows()) {
      late.push_back({1, index, theme.match});
    } else if (shows_changes && card.change != diff::Change::Unchanged && !marks.dims(flags)) {
      late.push_back({0, index, card.moved ? theme.moved : theme.of(card.change)});
    } else {
      Colour colour = artist.colour_of(card);
      if (colour == theme.neutral || colour == theme.background) colour = neutral;
      sketcher.box(card.box, marks.dims(flags) ? diagram::mixed(colour, theme.background, kDimmed) : colour, 1);
    }
  }
  std::ranges::sort(late);
  for (const Late& item : late) sketcher.box(scene.cards[item.card].box, item.colour, kLeastMarkedSize);
}

}  // namespace passlens::views
