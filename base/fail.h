#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace gnomon {

/// Throws std::runtime_error with a formatted message for the user.
template <typename... Arguments>
[[noreturn]] void Fail(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Runs `work`, and puts "place: " before the message of any std::runtime_error that it throws.
template <typename Work>
auto At(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    Fail("{}: {}", place, error.what());
  }
}

}  // namespace gnomon
