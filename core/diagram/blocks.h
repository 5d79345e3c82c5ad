#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace passlens::diagram {

/// Operators that can be collapsed into one card.
struct Block {
  enum class Source : std::uint8_t {
    /// Made as a unit by a pass; see Operator::group.
    Group,
    /// Operators of the same types and shapes, several times in a row. Its children are the single repeats.
    Repetition,
    /// A shared prefix of result names, such as "encoder/layer_3".
    Scope,
  };

  Source source = Source::Scope;
  /// For SceneOptions::collapsed. It stays the same from step to step, as far as the block does.
  std::string key;
  /// "strip 2", "12 × block of 52", "layer_3".
  std::string title;
  /// An index into the same list, always a lower one, or -1.
  int parent = -1;
  /// In execution order, those of its children included.
  OperatorIds operators;
};

/// Groups, then repetitions, then scopes. Blocks from different sources may overlap; when both are collapsed, the
/// larger takes the shared operators.
std::vector<Block> find_blocks(const Graph& graph);

/// The blocks that hold an operator, smallest first.
std::vector<const Block*> blocks_around(const std::vector<Block>& blocks, OperatorId op);

}  // namespace passlens::diagram
