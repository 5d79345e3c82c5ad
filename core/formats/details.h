#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "ir/model.h"

namespace passlens::formats {

/// What both readers note about a file as a whole.
struct ModelDetails : FileDetails {
  /// "TFLite, schema 3".
  std::string format_text;
  /// Why an export would lose something; empty if it would not.
  std::string obstacle;
  /// Weights lay beyond the FlatBuffer, located by their offset in the file.
  bool stores_by_offset = false;
};

/// What a reader left on a record, or defaults for one that no file of that format held.
template <typename Details>
const Details& details_of(const auto& record) {
  static const Details kDefaults{};
  const auto* details = dynamic_cast<const Details*>(record.details.get());
  return details ? *details : kDefaults;
}

/// Runs a step of reading, and says in any Error which record it was about.
void within(std::string_view noun, auto index, const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    fail("{} {}: {}", noun, index, error.what());
  }
}

std::string label_of(const Tensor& tensor);
inline std::string label_of(const Operator& op) {
  return op.label();
}

/// Likewise for a step of writing a tensor or an operator.
void writing(const auto& record, const auto& step) {
  try {
    step();
  } catch (const Error& error) {
    fail("{} cannot be written: {}", label_of(record), error.what());
  }
}

/// The obstacle for content that a survey could not account for; empty if there is none.
std::string obstacle_for_unknown(const std::string& unknown);

/// Throws Error if there are more of something than the limit allows.
void check_count(std::size_t count, int limit, std::string_view noun);

/// Sizes as a file stores them, where -1 is a dynamic axis.
Shape shape_from_signature(const Ints& sizes);

/// Marks an operator as one that nothing may reason about.
void cast_doubt(Operator& op, std::string reason);

/// The kind to write. Throws Error if files of that format cannot hold it.
Kind kind_in_file(const Operator& op, Format format);

/// Whether the weights must, or did, lie beyond the FlatBuffer.
bool stores_by_offset(const Model& model, bool prefers_inline);

}  // namespace passlens::formats
