#pragma once

#include <umockdev.h>

#include <memory>

namespace gnomon {

/// A copy of the client's memory, which umockdev writes back when the request completes.
class ClientMemory {
 public:
  /// Follows the pointer at `offset` in `parent`.
  ClientMemory(UMockdevIoctlData* parent, size_t offset, size_t size)
      : data_(umockdev_ioctl_data_resolve(parent, offset, size, nullptr), &g_object_unref) {}

  template <typename Type>
  Type& As() const {
    return *reinterpret_cast<Type*>(data_->data);
  }

  UMockdevIoctlData* get() const { return data_.get(); }

 private:
  std::unique_ptr<UMockdevIoctlData, void (*)(void*)> data_;
};

}  // namespace gnomon
