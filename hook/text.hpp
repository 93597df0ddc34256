#pragma once

#include <cstddef>

// Text with no libc and no heap.
namespace hook {

struct View {
  const char* data = "";
  std::size_t size = 0;

  View() = default;
  View(const char* start, std::size_t length) : data(start), size(length) {}
  View(const char* text) : data(text) {
    while (text[size] != 0) ++size;
  }

  View from(std::size_t start) const { return {data + start, size - start}; }

  bool starts_with(View start) const {
    if (start.size > size) return false;
    for (std::size_t i = 0; i < start.size; ++i) {
      if (data[i] != start.data[i]) return false;
    }
    return true;
  }

  bool ends_with(View end) const { return end.size <= size && from(size - end.size) == end; }
  bool operator==(View other) const { return size == other.size && starts_with(other); }

  bool has(View part) const {
    for (std::size_t i = 0; i < size; ++i) {
      if (from(i).starts_with(part)) return true;
    }
    return false;
  }

  // Of a path: what follows its last slash, and what stands before that.
  View name() const {
    auto start = size;
    while (start > 0 && data[start - 1] != '/') --start;
    return from(start);
  }
  View folder() const { return {data, name().size == size ? 0 : size - name().size - 1}; }

  // Takes the first item off a list.
  View take_until(char separator) {
    View item(data, 0);
    while (item.size < size && data[item.size] != separator) ++item.size;
    *this = from(item.size < size ? item.size + 1 : size);
    return item;
  }
};

// It is all zeros until it is used, so a static one takes no room in the file.
template <std::size_t Capacity>
class Buffer {
 public:
  // What does not fit is left out whole.
  Buffer& operator+=(View text) {
    if (size_ + text.size >= Capacity) return *this;
    for (std::size_t i = 0; i < text.size; ++i) bytes_[size_++] = text.data[i];
    bytes_[size_] = 0;
    return *this;
  }

  template <class... Parts>
  Buffer& assign(Parts... parts) {
    size_ = 0;
    bytes_[0] = 0;
    return ((*this += parts), ...);
  }

  View view() const { return {bytes_, size_}; }
  char* text() { return bytes_; }
  char* end() { return bytes_ + size_; }

 private:
  char bytes_[Capacity];
  std::size_t size_;
};

using PathBuffer = Buffer<4096>;

}  // namespace hook
