#include "diagram/drawing.h"

#include <algorithm>
#include <string>

#include "diagram/measures.h"

namespace passlens::diagram {
namespace {

using Align = TextStyle::Align;

std::string_view sign_of(Change change) {
  constexpr std::array<std::string_view, 4> kSigns{"", "~", "+", "−"};
  return kSigns.at(static_cast<std::size_t>(change));
}

std::string_view sign_of(const Card& card) {
  return card.moved ? "↕" : sign_of(card.change);
}

}  // namespace

Artist::Artist(const Scene& scene, const Appearance& appearance)
    : scene_(scene),
      appearance_(appearance),
      theme_(appearance.theme),
      shows_changes_(scene.has_changes && appearance.view == View::Diff) {}

const Overlay::Mark* Artist::mark_of(const Card& card) const {
  const Overlay& overlay = appearance_.overlay;
  if (card.role != Role::Block) return overlay.find(card.op.in(appearance_.view));
  const Side side = appearance_.view == View::Before || card.change == Change::Removed ? Side::Before : Side::After;
  const Overlay::Mark* heaviest = nullptr;
  for (const OperatorRef member : card.members) {
    const Overlay::Mark* mark = member.side == side ? overlay.find(member) : nullptr;
    if (mark != nullptr && (heaviest == nullptr || mark->weight > heaviest->weight)) heaviest = mark;
  }
  return heaviest;
}

Colour Artist::change_colour(const Card& card) const {
  return card.moved ? theme_.moved : theme_.of(card.change);
}

Colour Artist::colour_of(const Card& card) const {
  if (!appearance_.overlay.title.empty() && !is_pill(card)) {
    const Overlay::Mark* mark = mark_of(card);
    return mark != nullptr ? mark->colour : theme_.neutral;
  }
  if (shows_changes_ && card.change != Change::Unchanged && card.role != Role::Stub) {
    // What is gone is hollow and what is new is solid, which shows without any sense of colour.
    return card.change == Change::Removed ? mixed(theme_.card, change_colour(card), kHollow) : change_colour(card);
  }
  if (card.role == Role::Stub) return theme_.background;
  return card.role == Role::Operator && !shows_changes_ ? diagram::colour_of(card.category) : theme_.neutral;
}

Stroke Artist::stroke_of(const Edge& edge) const {
  if (!shows_changes_ || edge.change == Change::Unchanged) return {theme_.edge};
  return edge.change == Change::Added ? Stroke{theme_.added, 2} : Stroke{theme_.removed, 1, true};
}

Plate Artist::plate_of(const Card& card) const {
  const Colour colour = colour_of(card);
  const bool coloured = colour != theme_.neutral && card.role != Role::Stub;
  Plate plate{
      .radius = kRadius, .body = theme_.card, .outline = {coloured ? mixed(colour, theme_.edge, 0.3) : theme_.outline}};
  if (card.role == Role::Stub) plate.outline.colour = mixed(theme_.selection, theme_.background, 0.45);
  if (card.role == Role::Block) plate.outline = {theme_.edge, 2};
  if (shows_changes_ && card.change != Change::Unchanged) {
    const bool removed = card.change == Change::Removed;
    plate.outline = {change_colour(card), removed || card.role == Role::Stub ? 1.0 : 2.0, removed};
  }
  if (is_pill(card)) plate.radius = std::min(kHeadHeight, card.box.height()) / 2;
  if (card.rows.empty()) {
    plate.body = colour;
    return plate;
  }
  plate.head = colour;
  plate.head_height = kHeadHeight;
  for (const Row& row : card.rows) plate.foot_height += row.is_footer && shows(row.change) ? kFooterHeight : 0;
  const bool plain = shows_changes_ || !appearance_.overlay.title.empty();
  plate.foot = mixed(theme_.card, plain ? theme_.edge : diagram::colour_of(Category::Activation), plain ? 0.1 : 0.16);
  return plate;
}

std::optional<Overlay> Artist::legend() const {
  if (!appearance_.overlay.title.empty()) return Overlay{appearance_.overlay.title, appearance_.overlay.legend};
  if (!shows_changes_) return std::nullopt;
  Overlay legend{"Changes",
                 {{theme_.added, "+ added"}, {theme_.removed, "− removed", true}, {theme_.changed, "~ changed"}}};
  if (scene_.has_moves) legend.legend.push_back({theme_.moved, "↕ moved"});
  return legend;
}

void Artist::draw(Surface& surface, const Frame& frame) const {
  if (!shows(frame.change)) return;
  const Colour fill = mixed(theme_.background, theme_.selection, 0.05);
  const Colour line = mixed(theme_.background, theme_.selection, 0.25);
  surface.plate(frame.box, {.radius = kRadius + 3, .body = fill, .outline = {line}});

  surface.plate(frame.title_box, {.radius = 4, .body = line, .outline = {line}});
  const double y = baseline(frame.title_box.centre().y, Font::Small);
  surface.text({frame.title_box.left + 4, y}, "▼", {Font::Small, theme_.muted_text});
  surface.text({frame.title_box.left + 6 + kSignWidth, y}, frame.title, {Font::Small, theme_.text});
}

void Artist::draw(Surface& surface, const Edge& edge) const {
  if (shows(edge.change))
    surface.arrow(std::span(edge.route).subspan(edge.shared_points), scene_.direction, stroke_of(edge));
}

void Artist::draw(Surface& surface, const Card& card) const {
  if (!shows(card.change)) return;
  surface.plate(card.box, plate_of(card));
  draw_title(surface, card);
  draw_rows(surface, card);
  if (is_pill(card)) return;
  const Colour band = colour_of(card);
  const Overlay::Mark* mark = appearance_.overlay.title.empty() || card.role == Role::Block ? nullptr : mark_of(card);
  const bool badge = mark != nullptr && !mark->badge.empty();
  const std::string_view tag =
      badge ? mark->badge : (shows_changes_ && card.moved ? "moved" : std::string_view(card.tag));
  surface.text({card.box.right - kPadding + 1, baseline(card.box.top + kHeadHeight / 2, Font::Title)}, tag,
               {Font::Small, mixed(ink_on(band), band, badge ? 0 : 0.25), Align::Right});
}

void Artist::draw_title(Surface& surface, const Card& card) const {
  const bool signed_title = shows_changes_ && card.change != Change::Unchanged;
  TextStyle style{title_font(card), card.role == Role::Stub ? theme_.selection : ink_on(colour_of(card))};
  const double middle = is_pill(card) ? card.box.centre().y : card.box.top + kHeadHeight / 2;
  Point anchor{card.box.left + kPadding, baseline(middle, style.font)};
  const auto lead_with = [&](std::string_view sign, Font font) {
    surface.text(anchor, sign, {font, style.colour});
    anchor.x += kSignWidth;
  };
  if (signed_title) lead_with(sign_of(card), style.font);
  if (card.role == Role::Block) lead_with("▶", Font::Small);
  if (is_pill(card)) {
    anchor.x = card.box.centre().x + (signed_title ? kSignWidth / 2 : 0);
    style.align = Align::Centre;
  }
  style.struck = signed_title && card.change == Change::Removed && !card.moved;
  if (card.old_title.empty() || appearance_.view == View::After) {
    surface.text(anchor, card.title, style);
  } else {
    surface.text(anchor, appearance_.view == View::Before ? card.old_title : diff_title(card), style);
  }
}

void Artist::draw_rows(Surface& surface, const Card& card) const {
  const double left = card.box.left + kPadding;
  const double indent = shows_changes_ && has_changed_rows(card) ? kSignWidth : 0;
  double top = card.box.top + kHeadHeight + kRowMargin;
  double footer_top = card.box.bottom;
  for (const Row& row : card.rows) footer_top -= row.is_footer && shows(row.change) ? kFooterHeight : 0;
  for (const Row& row : card.rows) {
    if (!shows(row.change)) continue;
    double& cursor = row.is_footer ? footer_top : top;
    const double height = row.is_footer ? kFooterHeight : kRowHeight;
    const double y = baseline(cursor + height / 2, Font::Body);
    cursor += height;
    TextStyle name{Font::Body, theme_.muted_text};
    TextStyle value{Font::Body, theme_.text, row.is_footer ? Align::Left : Align::Right};
    if (shows_changes_ && row.change != Change::Unchanged) {
      name.colour = value.colour = mixed(theme_.of(row.change), theme_.text, row.change == Change::Changed ? 0.45 : 0);
      surface.text({left, y}, sign_of(row.change), name);
      value.struck = row.change == Change::Removed;
    }
    surface.text({left + indent, y}, row.name, name);
    surface.text({row.is_footer ? left + indent : card.box.right - kPadding, y}, row.value, value);
  }
}

void Artist::draw_labels(Surface& surface, const Card& card) const {
  if (!shows(card.change)) return;
  for (const Port& port : card.ports) {
    if (port.caption == Port::Caption::None) continue;
    const Side side = appearance_.view == View::Before ? Side::Before : Side::After;
    if (appearance_.view != View::Diff && port.tensor.on(side) == TensorId::None) continue;
    Point anchor{port.label_box.left, baseline(port.label_box.top + kLabelHeight / 2, Font::Small)};
    if (port.old_label.empty() || appearance_.view != View::Diff) {
      const bool old = !port.old_label.empty() && appearance_.view == View::Before;
      surface.text(anchor, caption_of(port, old ? port.old_label : port.label), {Font::Small, theme_.muted_text});
      continue;
    }
    surface.text(anchor, caption_of(port, port.old_label), {Font::Small, theme_.removed, Align::Left, true});
    anchor.y += kLabelHeight;
    surface.text(anchor, caption_of(port, port.label), {Font::Small, theme_.added});
  }
}

}  // namespace passlens::diagram
