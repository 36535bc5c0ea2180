#pragma once

#include <string>
#include <string_view>

namespace gnomon::render {

/// The text of an OBJ file, in the one spelling that assimp reads whole. Without a word, it skips a line that
/// is indented, and a vertex that has a number like ".5" or a count of numbers that it does not expect; the
/// faces then join the wrong vertices. Throws, with the line's number, at a vertex that makes no sense.
/// tinyobjloader would need the same: it reads 0 for a coordinate that is missing, "nan" or on the next line.
std::string PlainObj(std::string_view text);

}  // namespace gnomon::render
