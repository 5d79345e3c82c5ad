#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "diagram/drawing.h"
#include "diagram/stages.h"

namespace passlens::diagram {
namespace {

constexpr double kPadding = 5;
constexpr double kTitleStep = 22;
constexpr int kTitlePlacesTried = 12;

bool route_meets(const Route& route, const Rect& area) {
  for (std::size_t point = 1; point < route.size(); ++point) {
    if (Rect::between(route[point - 1], route[point]).intersects(area)) return true;
  }
  return false;
}

class Framer {
 public:
  Framer(Scene& scene, const TextMetrics& metrics)
      : scene_(scene), metrics_(metrics), frame_of_(scene.cards.size(), -1) {}

  /// A frame is drawn only if it would hold the block's cards and no other operator that they stand beside.
  void try_block(const Block& block) {
    std::vector<int> cards;
    for (const OperatorId op : block.operators) {
      const int card = scene_.card_of(OperatorRef{Side::After, op});
      if (card < 0 || scene_.cards[card].role != Role::Operator || frame_of_[card] >= 0) return;
      cards.push_back(card);
    }
    Frame frame{.key = block.key, .change = Change::Added, .box = extent_of(scene_.cards[cards.front()])};
    for (const int card : cards) {
      frame.box = frame.box.united(extent_of(scene_.cards[card]));
      if (scene_.cards[card].change != Change::Added) frame.change = Change::Unchanged;
    }
    std::ranges::sort(cards);
    const std::vector<int> inside = scene_.card_index.find(frame.box);
    const auto is_stranger = [&](int card) {
      const Card& other = scene_.cards[card];
      return other.role == Role::Operator && other.change != Change::Removed &&
             !std::ranges::binary_search(cards, card);
    };
    if (std::ranges::any_of(inside, is_stranger)) return;
    for (const int card : cards) frame_of_[card] = static_cast<int>(scene_.frames.size());
    frame.box = frame.box.grown(kPadding);
    frame.title = block.title;
    scene_.frames.push_back(std::move(frame));
  }

  /// Each title takes the first free place along its frame, inside or just outside.
  void place_titles() {
    for (Frame& frame : scene_.frames) {
      if (const auto place = free_place(frame.box, frame_title_size(frame.title, metrics_))) {
        frame.title_box = *place;
        titles_.push_back(*place);
      } else {
        frame.title.clear();
      }
      scene_.bounds = scene_.bounds.united(frame.title.empty() ? frame.box : frame.box.united(frame.title_box));
    }
  }

 private:
  std::optional<Rect> free_place(const Rect& frame, Size size) const {
    for (int step = -1; step < kTitlePlacesTried && frame.top + step * kTitleStep < frame.bottom; ++step) {
      const double top = step < 0 ? frame.top - size.height : frame.top + step * kTitleStep;
      for (const double left : {frame.left, frame.right - size.width, frame.left - size.width, frame.right}) {
        const bool corner_only = step < 0 && (left < frame.left || left >= frame.right);
        if (const Rect place = Rect::at({left, top}, size); !corner_only && is_free(place.grown(2))) return place;
      }
    }
    return std::nullopt;
  }

  bool is_free(const Rect& area) const {
    constexpr std::size_t kRecentTitles = 256;
    const auto recent = std::span(titles_).last(std::min(titles_.size(), kRecentTitles));
    return scene_.card_index.find(area).empty() &&
           std::ranges::none_of(recent, [&](const Rect& title) { return title.intersects(area); }) &&
           std::ranges::none_of(scene_.edge_index.find(area),
                                [&](int edge) { return route_meets(scene_.edges[edge].route, area); });
  }

  Scene& scene_;
  const TextMetrics& metrics_;
  std::vector<int> frame_of_;
  std::vector<Rect> titles_;
};

}  // namespace

void add_frames(Scene& scene, const std::vector<Block>& blocks, const SceneOptions& options,
                const TextMetrics& metrics) {
  Framer framer(scene, metrics);
  for (const Block& block : blocks) {
    if (block.source == Block::Source::Group || (options.outline_blocks && block.parent < 0)) framer.try_block(block);
  }
  framer.place_titles();
}

}  // namespace passlens::diagram
