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

/// Something that assimp only logs, before it goes on to give a model that is not the file's.
struct Remark {
  std::string_view logged;
  std::string_view meaning;
  bool is_fatal;
};

constexpr std::string_view kCutShort = "it has fewer vertices or faces than its header says";

constexpr std::array<Remark, 5> kRemarks = {{
    {"OFF: Faces with zero indices",
     "a face has no corners, or more than the 9 that can be read (triangulate it)", true},
    {"OFF: Vertex index is out of range", "a face names a vertex that the file does not have", true},
    {"OFF: The number of", kCutShort, true},
    {"STL: unexpected EOF", "it has no \"endsolid\", so it may be cut short", false},
    {"OBJ: Unable to locate fallback material", "its .mtl file is missing; drawing it in grey", false},
}};

std::mutex assimp_log_mutex;

/// Takes over assimp's log, of which a process has only one, and notes the remarks in it.
class RemarkListener {
 public:
  RemarkListener() {
    Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
        ->attachStream(&stream_, Assimp::Logger::Warn | Assimp::Logger::Err);
  }
  ~RemarkListener() {
    Assimp::DefaultLogger::get()->detachStream(&stream_, Assimp::Logger::Warn | Assimp::Logger::Err);
    Assimp::DefaultLogger::kill();
  }
  RemarkListener(const RemarkListener&) = delete;
  RemarkListener& operator=(const RemarkListener&) = delete;

  /// Throws the first fatal one, and logs the others.
  void Report(const std::filesystem::path& file) const {
    for (const Remark* remark : stream_.heard) {
      if (remark->is_fatal) Fail("{}", remark->meaning);
      spdlog::warn("{}: {}", file.string(), remark->meaning);
    }
  }

 private:
  struct Stream : Assimp::LogStream {
    void write(const char* message) override {
      for (const Remark& remark : kRemarks) {
        if (std::string_view(message).find(remark.logged) != std::string_view::npos &&
            std::ranges::count(heard, &remark) == 0) {
          heard.push_back(&remark);
        }
      }
    }

    std::vector<const Remark*> heard;
  };

  std::scoped_lock<std::mutex> lock_{assimp_log_mutex};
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
  if (missing > 0) Fail("{}", kCutShort);
}

const aiScene& ReadScene(const std::filesystem::path& file, Assimp::Importer& importer) {
  const std::string extension = Lowercased(file.extension().string());
  if (extension == ".ply") CheckPlyIsWhole(file);
  if (extension == ".obj") {
    // The importer deletes it.
    importer.SetIOHandler(new ReplacedFile(file.string(), PlainObj(ReadTextFile(file, kMaxModelFileBytes))));
  }
  const RemarkListener remarks;
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_ValidateDataStructure);
  remarks.Report(file);
  if (scene == nullptr) Fail("{}", importer.GetErrorString());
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
