#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gnomon {

std::string_view Trimmed(std::string_view text, std::string_view unwanted = " \t\n");

/// UTF-8 without its byte order mark, and with "\n" for every kind of line end.
std::string PlainText(std::string_view bytes);

/// Of ASCII letters; other bytes stay.
std::string Lowercased(std::string_view text);

/// The pieces between any of `separators`, empty ones included.
std::vector<std::string_view> Split(std::string_view text, std::string_view separators);

/// The finite number that is the whole of `text`.
std::optional<double> ParseNumber(std::string_view text);

/// The start of a user's text, in quotes, for an error message.
std::string Quoted(std::string_view text);

}  // namespace gnomon
