#include "views/tables/operator_table.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/json.h"
#include "base/text.h"
#include "ir/describe.h"
#include "views/tables/table.h"
#include "views/text.h"

namespace passlens::views {
namespace {

enum Field : std::uint8_t {
  Index,
  Type,
  Output,
  Form,
  Macs,
  Parameters,
  Weights,
  Result,
  Memory,
  Cycles,
  Placement,
  kFields
};

struct FieldInfo {
  const char* title;
  std::string_view key;
  int width;
  bool numeric;
};

constexpr std::array<FieldInfo, kFields> kInfo{{{"#", "index", 5, true},
                                                {"Type", "type", 18, false},
                                                {"Output", "output", 0, false},
                                                {"Shape", "shape", 19, false},
                                                {"MACs", "macs", 10, true},
                                                {"Parameters", "parameters", 9, true},
                                                {"Weights", "weight_bytes", 7, true},
                                                {"Result", "output_bytes", 7, true},
                                                {"Live", "live_bytes", 7, true},
                                                {"Cycles", "cycles", 8, true},
                                                {"Runs on", "placement", 9, false}}};

}  // namespace

struct OperatorTable::Value {
  std::optional<std::int64_t> number{};
  std::string text{};

  auto operator<=>(const Value&) const = default;
};

OperatorTable::OperatorTable(const Frame& frame, CostPointer cost, const SearchIndex& index,
                             const Arrangement& arrangement, const Progress& progress)
    : subgraph_(frame.subgraph), graph_(frame.graph(Side::After)), cost_(std::move(cost)), rows_(graph_->operators()) {
  if (!arrangement.filter.trimmed().isEmpty()) filter(index, arrangement.filter, progress);
  sort(arrangement.column, arrangement.descending);
}

OperatorTable::Value OperatorTable::value_of(const Operator& op, int column) const {
  const Tensor* result = graph_->has(op.output()) ? &(*graph_)[op.output()] : nullptr;
  if (column == Index) return op.file_index < 0 ? Value{} : Value{op.file_index};
  if (column == Type) return {.text = std::string(op.title())};
  if (column == Output) return {.text = result != nullptr ? result->name : ""};
  if (column == Form) return {.text = result != nullptr ? form_text(*result) : ""};
  if (!cost_) return {};

  const OperatorCost& cost = cost_->graphs.at(static_cast<std::size_t>(subgraph_)).operators.at(slot(op.id));
  if (column >= Memory && !cost_->failure.empty()) return {};
  switch (column) {
    case Macs: return {cost.work.macs};
    case Parameters: return {cost.work.parameters};
    case Weights: return {cost.work.weight_bytes};
    case Result: return {cost.work.output_bytes};
    case Memory: return {cost.memory_bytes};
    case Cycles: return cost_->has_cycles && cost.place == Place::Npu ? Value{cost.cycles} : Value{};
    default: return {.text = std::string(name_of(cost.place))};
  }
}

void OperatorTable::filter(const SearchIndex& index, const QString& query, const Progress& progress) {
  std::vector<bool> found(graph_->operator_slots());
  for (const Item& item : index.find(query, progress)) {
    if (item.is_operator() && item.side == Side::After) found[slot(item.op)] = true;
  }
  const std::string place = query.trimmed().toLower().toStdString();
  std::erase_if(rows_, [&](const Operator* op) {
    return !found[slot(op->id)] && lower_case(value_of(*op, Placement).text) != place;
  });
}

void OperatorTable::sort(int column, bool descending) {
  if (column == Index) {
    if (descending) std::ranges::reverse(rows_);
    return;
  }
  std::vector<Value> keys(graph_->operator_slots());
  for (const Operator* op : rows_) keys[slot(op->id)] = value_of(*op, column);
  std::ranges::stable_sort(rows_, [&](const Operator* a, const Operator* b) {
    return keys[slot((descending ? b : a)->id)] < keys[slot((descending ? a : b)->id)];
  });
}

Table OperatorTable::view_of(const std::shared_ptr<const OperatorTable>& table) {
  Table view{.rows = table->size()};
  for (const FieldInfo& field : kInfo) view.columns.push_back({field.title, field.width, field.numeric});
  view.cell = [table](int row, int column) -> Cell {
    const Value value = table->value_of(*table->rows_[static_cast<std::size_t>(row)], column);
    if (column == Index) return {value.number ? QString::number(*value.number) : "new", Tone::Muted};
    if (column == Placement) {
      const bool fine = value.text == name_of(table->cost_ && table->cost_->on_npu ? Place::Npu : Place::Cpu);
      return {shown(value.text), fine ? Tone::Muted : Tone::Bad};
    }
    if (column == Form) return {shown_form(value.text), Tone::Muted};
    if (!value.number) return {shown(value.text), column == Type ? Tone::Plain : Tone::Muted};
    if (*value.number == 0) return {"–", Tone::Muted};
    const bool bytes = column == Weights || column == Result || column == Memory;
    return shown(bytes ? short_bytes(*value.number) : with_commas(*value.number));
  };
  return view;
}

Item OperatorTable::item_at(int row) const {
  return {subgraph_, rows_.at(static_cast<std::size_t>(row))->id};
}

int OperatorTable::row_of(OperatorId id) const {
  const auto found = std::ranges::find(rows_, id, &Operator::id);
  return found == rows_.end() ? -1 : static_cast<int>(found - rows_.begin());
}

std::string OperatorTable::csv() const {
  std::vector<std::string> cells;
  for (const FieldInfo& field : kInfo) cells.emplace_back(field.key);
  std::string text = joined(cells, ",") + '\n';
  for (const Operator* op : rows_) {
    cells.clear();
    for (int column = 0; column < kFields; ++column) {
      const Value value = value_of(*op, column);
      cells.push_back(value.number ? std::to_string(*value.number) : csv_cell(value.text));
    }
    text += joined(cells, ",") + '\n';
  }
  return text;
}

std::string OperatorTable::json() const {
  Json::Array operators;
  for (const Operator* op : rows_) {
    Json& record = operators.emplace_back(Json::object());
    int column = 0;
    for (const FieldInfo& field : kInfo) {
      const Value value = value_of(*op, column++);
      const Json number = value.number ? Json(*value.number) : Json();
      record.add(field.key, field.numeric ? number : Json(value.text));
    }
  }
  return Json::object(
             {{"target", cost_ ? cost_->target : ""}, {"subgraph", subgraph_}, {"operators", std::move(operators)}})
      .text();
}

}  // namespace passlens::views
