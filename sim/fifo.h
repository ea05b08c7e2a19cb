// A queue for the usual case of one or two items: unlike std::deque, it allocates nothing until it is used.
#pragma once

#include <utility>
#include <vector>

namespace klamm::sim {

template <class Item>
class Fifo {
 public:
  bool empty() const { return items_.empty(); }
  Item& front() { return items_[head_]; }
  Item& back() { return items_.back(); }
  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = head_; index < items_.size(); ++index) visit(items_[index]);
  }

  void push(Item item) { items_.push_back(std::move(item)); }
  Item pop() {
    Item item = std::move(items_[head_++]);
    if (head_ == items_.size()) {
      clear();
    } else if (head_ * 2 >= items_.size()) {
      items_.erase(items_.begin(), items_.begin() + head_);
      head_ = 0;
    }
    return item;
  }
  void pop_back() {
    items_.pop_back();
    if (head_ == items_.size()) clear();
  }
  void clear() {
    items_.clear();
    head_ = 0;
  }

 private:
  std::vector<Item> items_;
  size_t head_ = 0;
};

}  // namespace klamm::sim
