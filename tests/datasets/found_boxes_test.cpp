#include "datasets/boxes/found_boxes.hpp"

#include "tests/datasets/user_files.hpp"
#include "tests/fuzz.hpp"

namespace brood::datasets {
namespace {

class OtherDetectorsBoxes : public UserFiles {
 protected:
  FoundBoxes read(const std::string& name, const std::string& text) {
    save(name, text);
    return read_found_boxes(folder() / name, frames, 1, {{0, "ball"}, {1, "robot"}, {2, "post"}});
  }

  std::vector<Frame> frames{{.name = "test/007.png", .width = 100, .height = 50},
                            {.name = "train/007.png", .width = 100, .height = 50}};
  std::string table =
      "file,class,score,x,y,width,height\n"
      "data/train/007.png,robot,0.9,10,10,4,4\ndata/test/007.png,ball,0.8,50,25,10,10\n";
};

TEST_F(OtherDetectorsBoxes, ThoseOfANamesakeInAnotherSplitAreLeftOut) {
  const FoundBoxes found = read("boxes.csv", table);
  ASSERT_EQ(found.at(0).size(), 1);
  EXPECT_EQ(found[0][0].class_name, "ball");
  EXPECT_DOUBLE_EQ(found[0][0].area.top, 0.4);
}

TEST_F(OtherDetectorsBoxes, CategoriesThatMayCountFromZeroOrOneAreRefused) {
  const auto results = [](int category) {
    return fmt::format(
        R"([{{"image_id": 7, "category_id": {}, "bbox": [1, 2, 3, 4], "score": 0.5}}])", category);
  };
  EXPECT_EQ(read("a.json", results(0)).at(0).at(0).class_name, "ball");
  EXPECT_EQ(read("a.json", results(3)).at(0).at(0).class_name, "post");
  EXPECT_THROW(read("a.json", results(1)), Error);
}

TEST_F(OtherDetectorsBoxes, ADamagedTableGivesSoundBoxesOrAnError) {
  const FuzzCounts counts = fuzz(table, 300, [&](const std::string& text) {
    const FoundBoxes found = read("boxes.csv", text);
    for (const FoundBox& box : found.at(0))
      EXPECT_TRUE(box.score >= 0 && box.score <= 1 && box.area.width >= 0) << text;
  });
  EXPECT_GT(counts.accepted, 5);
}

}  // namespace
}  // namespace brood::datasets
