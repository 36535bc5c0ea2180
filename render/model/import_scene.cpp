#include "render/model/import_scene.h"

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <fstream>
#include <mutex>
#include <span>
#include <sstream>

#include "base/fail.h"
#include "base/file.h"
#include "base/text.h"
#include "render/model/load_model.h"
#include "render/model/plain_obj.h"

namespace gnomon::render {
namespace {

std::mutex assimp_log_mutex;

/// Takes over assimp's log, of which a process has only one. Some of its readers only log that they have left
/// something out, and go on.
class Complaints {
 public:
  explicit Complaints(unsigned severities) : severities_(severities) {
    Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)->attachStream(&stream_, severities_);
  }
  ~Complaints() {
    Assimp::DefaultLogger::get()->detachStream(&stream_, severities_);
    Assimp::DefaultLogger::kill();
  }
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  /// Empty if there was none.
  const std::string& first() const { return stream_.first; }

 private:
  struct Stream : Assimp::LogStream {
    void write(const char* message) override {
      if (first.empty()) first = Trimmed(message);
    }

    std::string first;
  };

  std::scoped_lock<std::mutex> lock_{assimp_log_mutex};
  unsigned severities_;
  Stream stream_;
};

/// The file system, with `text` in place of one file's contents.
class ReplacedFile : public Assimp::DefaultIOSystem {
 public:
  ReplacedFile(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {}

  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name != name_) return DefaultIOSystem::Open(name, mode);
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(text_.data()), text_.size());
  }

 private:
  std::string name_;
  std::string text_;
};

/// Counts every instance, before they are made.
std::size_t CountTriangles(const aiScene& scene, const aiNode& node) {
  std::size_t count = 0;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces))
      count += std::max(face.mNumIndices, 2U) - 2;
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
    if (count <= kMaxModelTriangles) count += CountTriangles(scene, *child);
  }
  return count;
}

void CheckFileSize(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(file, error);
  if (error) Fail("{}", error.message());
  if (bytes > kMaxModelFileBytes) {
    Fail("it has {} MiB, over the limit of {}", bytes / kMebibyte, kMaxModelFileBytes / kMebibyte);
  }
}

/// Where a PLY file of text stops short, assimp repeats its last line, and logs nothing.
void CheckPlyIsWhole(const std::filesystem::path& file) {
  std::ifstream lines(file);
  std::int64_t missing = 0;
  for (std::string line; std::getline(lines, line) && !line.starts_with("end_header");) {
    std::string keyword;
    std::string name;
    std::uint32_t count = 0;
    std::istringstream(line) >> keyword >> name >> count;
    if (keyword == "format" && name != "ascii") return;
    if (keyword == "element" && (name == "vertex" || name == "face")) missing += count;
  }
  if (!lines) return;  // Its lines end in some other way.
  for (std::string line; std::getline(lines >> std::ws, line);) --missing;
  if (missing > 0) Fail("it has fewer vertices or faces than its header says");
}

const aiScene& ReadScene(const std::filesystem::path& file, Assimp::Importer& importer) {
  const std::string extension = Lowercased(file.extension().string());
  if (extension == ".ply") CheckPlyIsWhole(file);
  if (extension == ".obj") {
    // The importer deletes it.
    importer.SetIOHandler(new ReplacedFile(file.string(), PlainObj(ReadTextFile(file, kMaxModelFileBytes))));
  }
  const Complaints complaints(extension == ".stl" ? Assimp::Logger::Warn : Assimp::Logger::Err);
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_ValidateDataStructure);
  if (extension == ".off" && !complaints.first().empty()) {
    Fail("it is cut short, or a face names a vertex that it lacks or has over 9 corners (triangulate it): {}",
         complaints.first());
  }
  if (scene == nullptr) Fail("{}", importer.GetErrorString());
  if ((extension == ".stl" || extension == ".obj") && !complaints.first().empty()) {
    spdlog::warn("{} may not be whole: {}", file.string(), complaints.first());
  }
  return *scene;
}

}  // namespace

bool IsFormat(const aiScene& scene, std::string_view importer_name) {
  aiString name;
  return scene.mMetaData != nullptr && scene.mMetaData->Get(AI_METADATA_SOURCE_FORMAT, name) &&
         std::string_view(name.C_Str()).find(importer_name) != std::string_view::npos;
}

std::shared_ptr<const aiScene> ImportScene(const std::filesystem::path& file) {
  CheckFileSize(file);
  const auto importer = std::make_shared<Assimp::Importer>();
  const aiScene& raw = ReadScene(file, *importer);
  const std::size_t triangles = CountTriangles(raw, *raw.mRootNode);
  if (triangles == 0 || (raw.mFlags & AI_SCENE_FLAGS_INCOMPLETE) != 0) {
    Fail("it has no faces, only points, lines or a skeleton");
  }
  if (triangles > kMaxModelTriangles)
    Fail("it has more than {} triangles, which is the limit", kMaxModelTriangles);

  importer->SetPropertyInteger(AI_CONFIG_PP_SBP_REMOVE, aiPrimitiveType_POINT | aiPrimitiveType_LINE);
  // STL can only hold the normals of faces, even of a curved surface.
  const unsigned drop_normals = IsFormat(raw, "STL") ? unsigned{aiProcess_DropNormals} : 0;
  const aiScene* scene = importer->ApplyPostProcessing(
      aiProcess_GlobalScale | aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_GenUVCoords |
      aiProcess_TransformUVCoords | aiProcess_FlipUVs | aiProcess_JoinIdenticalVertices | drop_normals);
  if (scene == nullptr) Fail("{}", importer->GetErrorString());
  return {importer, scene};
}

}  // namespace gnomon::render
