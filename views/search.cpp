#include "views/search.h"

#include <QRegularExpression>
#include <algorithm>
#include <optional>

namespace passlens::views {
namespace {

std::string lines_of(const Tensor& tensor) {
  return tensor.name + '\n' + tensor.shape.text() + '\n' + std::string(name_of(tensor.type)) + '\n';
}

std::string lines_of(const Graph& graph, const Operator& op) {
  std::string text = std::string(op.type_name()) + '\n' + std::string(op.title()) + '\n' + op.group + '\n';
  for (const TensorId id : op.outputs) {
    if (graph.has(id)) text += lines_of(graph[id]);
  }
  for (const TensorId id : op.inputs) {
    if (!graph.has(id) || !graph[id].is_constant()) continue;
    text += graph[id].name + '\n' + graph[id].shape.text() + '\n';
  }
  return text;
}

/// One word of a query.
class Term {
 public:
  explicit Term(QString word) : literal_(word.toLower()) {
    static const QRegularExpression kShape(R"(^\[?[\d?]+([,×][\d?]*)+\]?$)");
    static const QRegularExpression kBrackets(R"([\[\]])");
    static const QRegularExpression kSpecial(R"([\\^$.|?*+(\[{])");
    if (kShape.match(word).hasMatch()) {
      literal_.remove(kBrackets).replace(',', 'x').replace(u'×', 'x');
      return;
    }
    index_only_ = word.startsWith('#');
    bool is_number = false;
    const int number = word.mid(index_only_ ? 1 : 0).toInt(&is_number);
    if (is_number && number >= 0) index_ = number;
    if (!word.contains(kSpecial)) return;
    const QRegularExpression pattern(word,
                                     QRegularExpression::CaseInsensitiveOption | QRegularExpression::MultilineOption);
    if (pattern.isValid()) pattern_ = pattern;
  }

  bool matches(const QString& text, int file_index) const {
    if (index_ == file_index) return true;
    if (index_only_ && index_) return false;
    return text.contains(literal_) || (pattern_ && pattern_->match(text).hasMatch());
  }

 private:
  QString literal_;
  std::optional<int> index_;
  bool index_only_ = false;
  std::optional<QRegularExpression> pattern_;
};

}  // namespace

void SearchIndex::build() const {
  const auto before = frame_.graph(Side::Before);
  const auto after = frame_.graph(Side::After);
  const auto add = [this](const Item& item, int file_index, const std::string& text) {
    entries_.push_back({item, file_index, QString::fromStdString(text).toLower()});
  };
  const auto add_operator = [&](const Operator& op, Side side) {
    add({frame_.subgraph, op.id, TensorId::None, side}, op.file_index,
        lines_of(side == Side::After ? *after : *before, op));
  };

  for (const TensorId id : after->inputs) add(Item{frame_.subgraph}.with(id), -1, lines_of((*after)[id]));
  if (!frame_.comparison) {
    for (const Operator* op : after->operators()) add_operator(*op, Side::After);
    return;
  }
  for (const diff::Entry& entry : frame_.comparison->entries) {
    if (entry.after != nullptr) add_operator(*entry.after, Side::After);
    if (entry.change == diff::Change::Removed) add_operator(*entry.before, Side::Before);
  }
}

void SearchIndex::prepare() const {
  std::call_once(built_, [this] { build(); });
}

std::vector<Item> SearchIndex::find(const QString& query, const Progress& progress) const {
  static const QRegularExpression kSpaceInShape(R"((?<=\d,)\s+(?=\d))");
  prepare();
  std::vector<Term> terms;
  for (const QString& word : query.simplified().remove(kSpaceInShape).split(' ', Qt::SkipEmptyParts))
    terms.emplace_back(word);

  std::vector<Item> found;
  for (const Entry& entry : entries_) {
    progress.poll();
    const auto matches = [&](const Term& term) { return term.matches(entry.text, entry.file_index); };
    if (std::ranges::all_of(terms, matches)) found.push_back(entry.item);
  }
  return found;
}

}  // namespace passlens::views
