#pragma once

#include <QString>
#include <memory>
#include <mutex>
#include <vector>

#include "base/progress.h"
#include "views/frame.h"

namespace passlens::views {

/// Finds the operators and inputs of a frame. Any thread may ask; the first question builds the index.
class SearchIndex {
 public:
  explicit SearchIndex(Frame frame) : frame_(std::move(frame)) {}

  /// Every word of the query must match a type, a name, a shape or an element type, in any letter case, as it is or as
  /// a regular expression. "#12" matches that index alone. The result is in drawing order.
  std::vector<Item> find(const QString& query, const Progress& progress = {}) const;

  /// Builds the index now.
  void prepare() const;

 private:
  struct Entry {
    Item item;
    int file_index = -1;
    /// One line for each thing that may be searched for, in lower case.
    QString text;
  };

  void build() const;

  Frame frame_;
  mutable std::once_flag built_;
  mutable std::vector<Entry> entries_;
};

}  // namespace passlens::views
