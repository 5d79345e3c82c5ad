#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace passlens::diagram {

/// The positions in a list of items, grouped by one of their fields, in two flat arrays.
class Adjacency {
 public:
  Adjacency() = default;

  template <class Item>
  Adjacency(std::size_t keys, const std::vector<Item>& items, int Item::* key)
      : starts_(keys + 2), members_(items.size()) {
    for (const Item& item : items) ++starts_[item.*key + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t index = 0; index < items.size(); ++index) {
      members_[starts_[items[index].*key + 1]++] = static_cast<int>(index);
    }
  }

  std::span<const int> operator[](int key) const {
    return {members_.data() + starts_[key], members_.data() + starts_[key + 1]};
  }
  std::span<int> operator[](int key) { return {members_.data() + starts_[key], members_.data() + starts_[key + 1]}; }

 private:
  std::vector<int> starts_;
  std::vector<int> members_;
};

}  // namespace passlens::diagram
