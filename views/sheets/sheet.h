#pragma once

#include <QString>
#include <optional>
#include <vector>

#include "views/item.h"
#include "views/style/theme.h"

namespace passlens::views {

/// A page of headings, labelled values and links. Whatever it is given stays plain text. Any thread may build one.
class Sheet {
 public:
  struct Span {
    Span(QString words, Tone manner = Tone::Plain) : text(std::move(words)), tone(manner) {}
    Span(QString words, const Link& target) : text(std::move(words)), link(target) {}

    QString text;
    Tone tone = Tone::Plain;
    std::optional<Link> link;
  };
  using Spans = std::vector<Span>;

  void title(const QString& text, const QString& remark = {});
  /// Appears only if something follows it.
  void heading(const QString& text);
  void paragraph(const Spans& spans);
  /// Text in a fixed-width font that keeps its lines.
  void code(const QString& text);
  /// A labelled value; left out if the value is empty.
  void row(const QString& label, const QString& value, Tone tone = Tone::Plain);
  void row(const QString& label, const Spans& value);
  /// A value with its old and its new state side by side.
  void change(const QString& label, const QString& before, const QString& after);

  QString html() const;
  const std::vector<Link>& links() const { return links_; }

 private:
  void begin_block(bool in_table);
  QString markup(const Spans& spans);

  QString html_;
  QString pending_heading_;
  bool in_table_ = false;
  std::vector<Link> links_;
};

/// Appends a link to a list of them with commas between, or an ellipsis once the list is too long to read.
void append_listed(Sheet::Spans& list, const QString& text, const Link& link);

}  // namespace passlens::views
