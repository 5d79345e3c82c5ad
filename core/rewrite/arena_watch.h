#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/model.h"

namespace passlens {

/// Follows a run of the main graph with the values laid out by its memory plan, and notices one that is overwritten
/// while it is still to be read.
class ArenaWatch {
 public:
  explicit ArenaWatch(const Model& model);

  void begin(std::span<const Tensor> inputs);
  void computed(const Operator& op, const Tensor& value);
  void end();
  /// Empty while all is well.
  const std::string& fault() const { return fault_; }

 private:
  int offset_of(TensorId id) const;
  void write(TensorId id, const Constant& data);
  void expect_intact(TensorId id);

  const Graph& graph_;
  Ints offsets_;
  Bytes arena_;
  std::vector<Constant> values_;
  const Operator* current_ = nullptr;
  std::size_t next_output_ = 0;
  std::string fault_;
};

}  // namespace passlens
