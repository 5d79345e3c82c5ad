#include "views/sheets/sheet.h"

namespace passlens::views {
namespace {

QString escaped(const QString& text) {
  return text.toHtmlEscaped().replace('\n', "<br>");
}

}  // namespace

void Sheet::begin_block(bool in_table) {
  if (in_table_ && (!in_table || !pending_heading_.isEmpty())) {
    html_ += "</table>";
    in_table_ = false;
  }
  if (!pending_heading_.isEmpty()) html_ += "<p class=heading>" + escaped(pending_heading_.toUpper()) + "</p>";
  pending_heading_.clear();
  if (in_table && !in_table_) html_ += "<table width=100% cellspacing=0>";
  in_table_ = in_table;
}

QString Sheet::markup(const Spans& spans) {
  QString result;
  for (const Span& span : spans) {
    if (span.link) {
      result += "<a href=" + QString::number(links_.size()) + ">" + escaped(span.text) + "</a>";
      links_.push_back(*span.link);
    } else {
      result +=
          "<span class=tone" + QString::number(static_cast<int>(span.tone)) + ">" + escaped(span.text) + "</span>";
    }
  }
  return result;
}

void Sheet::title(const QString& text, const QString& remark) {
  begin_block(false);
  html_ += "<p><span class=title>" + escaped(text) + "</span>&nbsp; " + markup({{remark, Tone::Muted}}) + "</p>";
}

void Sheet::heading(const QString& text) {
  pending_heading_ = text;
}

void Sheet::paragraph(const Spans& spans) {
  begin_block(false);
  html_ += "<p>" + markup(spans) + "</p>";
}

void Sheet::code(const QString& text) {
  begin_block(false);
  html_ += "<p class=code>" + escaped(text) + "</p>";
}

void Sheet::row(const QString& label, const QString& value, Tone tone) {
  if (!value.isEmpty()) row(label, Spans{{value, tone}});
}

void Sheet::row(const QString& label, const Spans& value) {
  if (value.empty()) return;
  begin_block(true);
  html_ += "<tr><td width=36%>" + markup({{label, Tone::Muted}}) + "</td><td width=64%>" + markup(value) + "</td></tr>";
}

void Sheet::change(const QString& label, const QString& before, const QString& after) {
  const bool first = !in_table_ || !pending_heading_.isEmpty();
  begin_block(true);
  const auto add = [this](const Span& left, const Span& right) {
    html_ += "<tr><td width=50%>" + markup({left}) + "</td><td width=50%>" + markup({right}) + "</td></tr>";
  };
  const auto value = [](const QString& text, Tone tone) {
    return text.isEmpty() ? Span("none", Tone::Muted) : Span(text, tone);
  };
  if (first) add({"Before"}, {"After"});
  html_ += "<tr><td colspan=2 class=label>" + markup({{label, Tone::Muted}}) + "</td></tr>";
  add(value(before, Tone::Bad), value(after, Tone::Good));
}

QString Sheet::html() const {
  return in_table_ ? html_ + "</table>" : html_;
}

void append_listed(Sheet::Spans& list, const QString& text, const Link& link) {
  constexpr std::size_t kMostSpans = 80;
  if (list.size() > kMostSpans + 1) return;
  if (!list.empty()) list.emplace_back(", ", Tone::Muted);
  list.push_back(list.size() > kMostSpans ? Sheet::Span("…", Tone::Muted) : Sheet::Span(text, link));
}

}  // namespace passlens::views
