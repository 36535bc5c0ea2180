#include "render/model/load_model.h"

#include <gmock/gmock.h>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <set>

#include "tests/service/support/scratch.h"

namespace gnomon::render {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::filesystem::path kTestModels = "/usr/share/assimp/models";

/// A tetrahedron that reaches 1 east, 2 north and 3 up, with y up.
constexpr const char* kTetrahedron =
    "v 0 0 0\nv 1 0 0\nv 0 0 -2\nv 0 3 0\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

MATCHER_P3(Reaches, east, north, up, "") {
  return arg.Bounds().max().isApprox(Eigen::Vector3d(east, north, up).cast<float>(), 1e-4F);
}

class ModelFile : public testing::Test {
 protected:
  std::string Export(const std::string& format, const std::string& name) const {
    Assimp::Importer importer;
    EXPECT_EQ(Assimp::Exporter().Export(importer.ReadFile(obj, 0), format, folder / name), AI_SUCCESS);
    return folder / name;
  }

  /// Replaces the first `from` after `anchor`.
  std::string Edit(const std::string& name, const std::string& anchor, const std::string& from,
                   const std::string& to) const {
    std::string text = folder.Read(name);
    return folder.Write(name, text.replace(text.find(from, text.find(anchor)), from.size(), to));
  }

  static auto Refuses(const char* cause) { return ThrowsMessage<std::runtime_error>(HasSubstr(cause)); }

  Scratch folder;
  std::string obj = folder.Write("model.obj", kTetrahedron);
};

TEST_F(ModelFile, EveryFormatGivesTheSameUprightModel) {
  EXPECT_THAT(LoadModel(obj), Reaches(1, 2, 3));
  for (const auto& [format, name] : {std::pair{"gltf2", "a.gltf"},
                                     {"glb2", "b.glb"},
                                     {"collada", "a.dae"},
                                     {"ply", "a.ply"},
                                     {"stlb", "a.stl"}}) {
    EXPECT_THAT(LoadModel(Export(format, name)), Reaches(1, 2, 3)) << name;
  }
  const Model off =
      LoadModel(folder.Write("a.off", "OFF\n4 2 0\n0 0 0\n1 0 0\n0 0 -2\n0 3 0\n3 0 2 1\n3 0 1 3\n"));
  EXPECT_THAT(off, Reaches(1, 2, 3));
  EXPECT_TRUE(off.vertices[off.triangles[0][0]].normal.isApprox(-Eigen::Vector3f::UnitZ()));
}

TEST_F(ModelFile, ColladaAndFbxStateTheirUnitAndAxis) {
  Export("collada", "a.dae");
  Edit("a.dae", "<unit", "meter=\"1\"", "meter=\"0.1\"");
  const Model collada = LoadModel(Edit("a.dae", "<up_axis", "Y_UP", "Z_UP"));
  EXPECT_TRUE(collada.Bounds().sizes().isApprox(Eigen::Vector3f(0.1F, 0.3F, 0.2F)));
  EXPECT_THAT([&] { LoadModel(folder / "a.dae", {.unit_m = 1}); }, Refuses("states its own unit"));

  EXPECT_THAT(LoadModel(Export("fbxa", "a.fbx")),
              Reaches(0.01, 0.02, 0.03));  // FBX's default is centimetres.
  const Model fbx = LoadModel(Edit("a.fbx", "\"UpAxis\"", "1", "2"));
  EXPECT_TRUE(fbx.Bounds().sizes().isApprox(Eigen::Vector3f(0.01F, 0.03F, 0.02F)));
}

TEST_F(ModelFile, FacesAreSmoothedAcrossAShallowBendOnly) {
  const auto ridge_of = [&](const std::string& drop) {
    const Model model = LoadModel(folder.Write(
        "a.off", "OFF\n4 2 0\n0 0 1\n0 0 -1\n1 " + drop + " 0\n-1 " + drop + " 0\n3 0 2 1\n3 0 1 3\n"));
    return model.vertices[model.triangles[0][0]].normal;
  };
  EXPECT_TRUE(ridge_of("-0.2").isApprox(Eigen::Vector3f::UnitZ()));
  EXPECT_TRUE(ridge_of("-1").isApprox(Eigen::Vector3f(1, 0, 1).normalized()));
}

TEST_F(ModelFile, ObjIsReadWholeHoweverItIsTyped) {
  // The last vertex is unused, so that a skipped one would give a wrong model and no error.
  const Model model =
      LoadModel(folder.Write("typed.OBJ",
                             "\xEF\xBB\xBFv 0 0 0\r\n"
                             "# from C:\\models\\\r\n"
                             "v .5 0 0 # 2\r\n"
                             "\tv 0 0 \\\r\n -2\r\n"
                             "v 0 .3e1 0\r\nv 9 9 9\r\nvt .25 .75\r\n"
                             "f 1/1 3/1 2/1\r\nf 1/1 2/1 4/1 # front\r\n  f 2/1 3/1 4/1\r\nf 3/1 1/1 4/1"));
  EXPECT_THAT(model, Reaches(0.5, 2, 3));
  EXPECT_EQ(model.triangles.size(), 4);
  EXPECT_EQ(model.vertices[0].uv, Eigen::Vector2f(0.25F, 0.25F));
  EXPECT_THAT(
      LoadModel(folder.Write("rgba.obj", "v 1 0 0 1 0 0 1\nv 0 0 -2 1 0 0 1\nv 0 3 0 1 0 0 1\nf 1 2 3\n")),
      Reaches(1, 2, 3));
}

TEST_F(ModelFile, MirroredPartIsNotInsideOut) {
  Export("collada", "a.dae");
  const Model model = LoadModel(Edit("a.dae", "<matrix", ">1 0 0 0", ">-1 0 0 5"));
  EXPECT_THAT(model, Reaches(5, 2, 3));
  const auto volume = [](const Model& solid) {
    float sum = 0;
    for (const Triangle& triangle : solid.triangles)
      sum += solid.AreaVector(triangle).dot(solid.Centroid(triangle)) / 3;
    return sum;
  };
  EXPECT_NEAR(volume(model), volume(LoadModel(obj)), 1e-4);
}

TEST_F(ModelFile, OptionsSizeAndStandIt) {
  EXPECT_THAT(LoadModel(obj, {.unit_m = 0.01F}), Reaches(0.01, 0.02, 0.03));
  EXPECT_THAT(LoadModel(obj, {.height_m = 1.5F}), Reaches(0.5, 1, 1.5));
  EXPECT_THAT(LoadModel(obj, {.z_up = true, .stand = true}), Reaches(0.5, 1.5, 2));
}

TEST_F(ModelFile, MaterialsAndTexturesAreRead) {
  folder.Write("look.mtl", "newmtl a\nKd 0.1 0.2 0.3\nKs 0 0 0\nd 0.25\n");
  const Model model =
      LoadModel(folder.Write("b.obj", std::string("mtllib look.mtl\nusemtl a\n") + kTetrahedron));
  const Material& plain = model.materials[model.batches[0].material];
  EXPECT_TRUE(plain.colour.isApprox(Rgb(0.1F, 0.2F, 0.3F)));
  EXPECT_EQ(plain.gloss, 0);
  EXPECT_EQ(plain.opacity, 0.25F);
  EXPECT_EQ(plain.alpha, Material::Alpha::kBlended);
  for (const char* name : {"glTF2/BoxTextured-glTF-Binary/BoxTextured.glb",
                           "glTF2/BoxTextured-glTF/BoxTextured.gltf", "OBJ/spider.obj"}) {
    const Model textured = LoadModel(kTestModels / name);
    EXPECT_FALSE(textured.materials[textured.batches[0].material].colour_texture.empty()) << name;
  }
}

TEST_F(ModelFile, BadOnesGetAnErrorThatNamesTheCause) {
  const auto loading = [&](const std::string& name, const std::string& text) {
    return [file = folder.Write(name, text)] { LoadModel(file); };
  };
  EXPECT_THAT([&] { LoadModel(folder / "missing.glb"); }, Refuses("missing.glb: No such file"));
  EXPECT_THAT(loading("lines.obj", "v 0 0 0\nv 1 1 1\nl 1 2\n"), Refuses("no faces"));
  EXPECT_THAT(loading("nan.obj", "v nan 0 0\nv 1 1 1\nv 1 0 1\nf 1 2 3\n"), Refuses("not a finite number"));
  EXPECT_THAT(loading("short.obj", std::string("\nv 1 2\n") + kTetrahedron),
              Refuses("line 2: a vertex has 2 numbers"));
  const std::string off = "OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
  EXPECT_THAT(loading("index.off", off + "3 0 1 7\n"), Refuses("names a vertex"));
  EXPECT_THAT(loading("polygon.off", off + "10 0 1 2 0 1 2 0 1 2 0\n"), Refuses("triangulate"));
  Export("ply", "whole.ply");
  const std::string ply = folder.Read("whole.ply");
  EXPECT_THAT(loading("cut.ply", ply.substr(0, ply.rfind("\n3 "))), Refuses("fewer vertices or faces"));
  EXPECT_THAT(loading("vast.obj", "v 0 0 0\nv 1e6 1 1\nv 1 0 1\nf 1 2 3\n"), Refuses("--unit"));
  EXPECT_THAT(loading("notes.txt", "no model at all"), Refuses("notes.txt"));
  std::filesystem::resize_file(obj, kMaxModelFileBytes + 1);
  EXPECT_THAT([&] { LoadModel(obj); }, Refuses("over the limit"));
}

TEST_F(ModelFile, VastTextureIsRefusedByItsHeader) {
  folder.Write("vast.ppm", "P6\n9000 9000\n255\n");
  folder.Write("look.mtl", "newmtl a\nmap_Kd vast.ppm\n");
  const std::string file = folder.Write("b.obj", std::string("mtllib look.mtl\nusemtl a\n") + kTetrahedron);
  EXPECT_THAT([&] { LoadModel(file); }, Refuses("vast.ppm is 9000 x 9000"));
}

TEST(AssimpTestModels, EachLoadsOrNamesItsCause) {
  const std::set<std::string> extensions = {".gltf", ".glb", ".obj", ".dae", ".DAE",
                                            ".fbx",  ".ply", ".stl", ".STL", ".off"};
  int loaded = 0;
  for (const char* format : {"glTF", "glTF2", "OBJ", "Collada", "FBX", "PLY", "STL", "OFF"}) {
    for (const std::filesystem::path& file :
         std::filesystem::recursive_directory_iterator(kTestModels / format)) {
      if (!extensions.contains(file.extension())) continue;
      try {
        loaded += LoadModel(file).triangles.empty() ? 0 : 1;
      } catch (const std::runtime_error& error) {
        EXPECT_THAT(error.what(), testing::ContainsRegex(file.filename().string() + ": .{10}"));
      }
    }
  }
  EXPECT_GT(loaded, 90);
}

}  // namespace
}  // namespace gnomon::render
