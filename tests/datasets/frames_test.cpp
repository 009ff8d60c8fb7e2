#include "tests/datasets/frames_fixture.hpp"

namespace brood::datasets {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each has a ball of 20x10 pixels at 20,10 in a frame of 40x40.
const std::string yolo_ball = "0 0.5 0.25 0.5 0.25\n";
const std::string voc_ball =
    "<annotation><filename>old.jpg</filename><size><width>40</width><height>40</height></size>"
    "<object><name>ball</name><bndbox><xmin>10</xmin><ymin>5</ymin><xmax>30.0</xmax><ymax>15</ymax>"
    "</bndbox><part><name>patch</name><bndbox><xmin>1</xmin></bndbox></part></object></annotation>";
const std::string cvat_ball =
    R"(<annotations><image name="a.png" subset="Test" width="40" height="40">)"
    R"(<box label="ball" xtl="15" ytl="0" xbr="25" ybr="20" rotation="90"/></image></annotations>)";

Json coco_ball(const std::string& file_name) {
  Json coco = Json::parse(R"({"images": [{"id": 7, "width": 40, "height": 40}],
    "categories": [{"id": 0, "name": "objects"}, {"id": 5, "name": "ball"}],
    "annotations": [{"id": 1, "image_id": 7, "category_id": 5, "bbox": [10, 5, 20, 10]}]})");
  coco["images"][0]["file_name"] = file_name;
  return coco;
}

TEST_F(Frames, AYoloBoxIsTheSameHoweverItWasWritten) {
  frame("a.png");
  save("classes.txt", "\xef\xbb\xbfpost\r\nrobot\r\nball\r\n");
  for (const char* text :
       {"2 0.5 0.25 0.5 0.25", "\r\n2\t0,5  0,25 0,5 0,25 \r\n\r\n", "2,0.5,0.25,0.5,0.25",
        "# boxes\n2.0, 5e-1, .25, .5, .25, 0.9", "2 .5 .25 .5 .25 17",
        "2 .25 .125 .75 .125 .5 .375", "2 .25 .125 .75 .125 .75 .375 .25 .375 17",
        "2 .5 .25 .5 .25 .4 .2 2 0 0 0"}) {
    save("a.txt", text);
    EXPECT_THAT(read(), ElementsAre(ball("train a.png"))) << text;
  }
  save("a.txt", "0 .5 .5 .1 .1\n0 320 240 20 20");
  EXPECT_ERROR(read(), Error, "a.txt, line 2: \"320\" is no fraction");
}

TEST_F(Frames, KeypointsAreToldFromPolygonsByTheYamlFileOrElseByTheirPlaces) {
  frame("a.png");
  save("a.txt", "0 .75 .5 .2 .1 .7 .5 .8 .52");
  EXPECT_THAT(read(), ElementsAre("train a.png 0 30,20 8x4"));
  save("a.txt", "0 .5 .25 .5 .25 .4 .2 .6 .2");
  save("pose.yaml", "kpt_shape: [2, 2]\nnames: [ball]");
  EXPECT_THAT(read(), ElementsAre(ball("train a.png")));
}

TEST_F(Frames, RoboflowsPathsStartAFolderTooHighAndItsCopiesShareAName) {
  yolo_frame("train/images/a_jpg.rf.01.png", "train/labels/a_jpg.rf.01.txt");
  yolo_frame("valid/images/a_jpg.rf.02.png", "valid/labels/a_jpg.rf.02.txt");
  save("README.roboflow.txt", "Exported today.");
  save("data.yaml",
       "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: ['ball']");
  EXPECT_THAT(read(), ElementsAre(ball("train train/images/a_jpg.rf.01.png"),
                                  ball("validation valid/images/a_jpg.rf.02.png")));
  EXPECT_THAT(remarks(), HasSubstr("../test/images, which is not there"));
  EXPECT_THAT(remarks(), HasSubstr("02.png (as train/images/a_jpg.rf.01.png): the same picture"));
  EXPECT_THAT(data.remarks.left_out, IsEmpty());
}

TEST_F(Frames, TheYamlFilesSplitsWinOverTheFoldersNamesWhereverItLies) {
  for (const std::string name : {"monday/a", "test/b", "friday/c", "spare/d"})
    yolo_frame("set/images/" + name + ".png", "set/labels/" + name + ".txt");
  frame("set/images/monday/empty.png");
  save("set/held.txt", "./images/friday/c.png\r\n./images/friday/gone.png\r\n");
  const std::string splits = "train: [images/monday, images/test]\nval: held.txt\nnames: {0: ball}";
  save("set/data.yaml", "path: /content/datasets/set\n" + splits);
  const auto expected =
      ElementsAre(ball("validation images/friday/c.png"), ball("train images/monday/a.png"),
                  "train images/monday/empty.png", ball("train images/test/b.png"));
  EXPECT_THAT(read("set"), expected);
  const Fingerprint of_folder = data.fingerprint;
  EXPECT_THAT(read("set/data.yaml"), expected);
  EXPECT_EQ(data.fingerprint, of_folder);
  EXPECT_THAT(remarks(), HasSubstr("Left out images/spare/d.png: the data lists it in no split"));
  EXPECT_THAT(remarks(), HasSubstr("gone.png: held.txt lists it, but it is not there"));
  EXPECT_THAT(remarks(), HasSubstr("Check images/monday/empty.png"));
  save("configs/balls.yaml", "path: ../set\n" + splits);
  EXPECT_THAT(read("configs/balls.yaml"),
              testing::Contains(ball("validation ../set/images/friday/c.png")));
  EXPECT_EQ(data.frames.size(), 4);
}

TEST_F(Frames, AYamlFileBesideSeveralDataSetsTakesOnlyItsOwn) {
  for (const std::string set : {"old", "new"}) {
    for (const std::string split : {"train", "test"})
      yolo_frame(fmt::format("{}/images/{}/a.png", set, split),
                 fmt::format("{}/labels/{}/a.txt", set, split));
  }
  save("new.yaml", "path: new\ntrain: images/train\nnames: [ball]");
  EXPECT_THAT(read("new.yaml"), ElementsAre(ball("test new/images/test/a.png"),
                                            ball("train new/images/train/a.png")));
  EXPECT_THAT(data.remarks.left_out, IsEmpty());
}

TEST_F(Frames, DataThatValidatesOnItsTrainSplitIsSplitAnew) {
  for (int i = 0; i < 10; ++i)
    yolo_frame(fmt::format("images/{}.png", i), fmt::format("labels/{}.txt", i));
  save("data.yaml", "train: images\nval: images\nnames: [ball]");
  const LabelledFrames split = read_frames(folder());
  EXPECT_FALSE(split.has_own_splits);
  for (const Split each : all_splits)
    EXPECT_GT(std::ranges::count(split.frames, each, &Frame::split), 0);
}

TEST_F(Frames, DarknetListsItsSplitsInItsDataFile) {
  yolo_frame("obj/a.png", "obj/a.txt");
  yolo_frame("obj/b.png", "obj/b.txt");
  save("obj.names", "ball\n");
  save("train.txt", "data/obj/a.png\n");
  save("test.txt", "C:\\darknet\\data\\obj\\b.png\n");
  EXPECT_THAT(read(), ElementsAre(ball("train obj/a.png"), ball("test obj/b.png")));
  save("obj.data",
       "classes = 1\ntrain = data/train.txt\nvalid = data/test.txt\nnames = data/obj.names");
  EXPECT_THAT(read(), ElementsAre(ball("train obj/a.png"), ball("validation obj/b.png")));
}

TEST_F(Frames, FaultyLabelsAreReportedWithTheirFiles) {
  for (const char* name : {"a.png", "twin.png", "twin.bmp", "bare.png"}) frame(name);
  save("twin.txt", yolo_ball);
  save("lone.txt", yolo_ball);
  save("classes.txt", "ball");
  save("a.txt",
       yolo_ball + "0 1 .5 .5 .5\n0 1.3 .5 .2 .2\n0 .5 .5 0 .1\n3 .5 .5 .1 .1\n" + yolo_ball);
  EXPECT_THAT(read(), ElementsAre(ball("train a.png") + " ball 35,20 10x20 3 20,20 4x4"));
  for (const char* words :
       {"twin.bmp, twin.png: another image has the same labels",
        "lone.txt: the labels fit no image", "bare.png: it has no label file",
        "a.txt, line 2: the box reaches outside", "a.txt, line 3: the box lies outside",
        "a.txt, line 4: the box has no width", "a.txt, line 5: class 3 has no name",
        "a.txt, line 6: the box repeats"}) {
    EXPECT_THAT(remarks(), HasSubstr(words));
  }
  save("more/classes.txt", "robot");
  EXPECT_ERROR(read(), Error, "class 0 is robot in");
  save("data.yaml", "names:\r  0: ball\r  3:\r");
  read();
  EXPECT_THAT(data.classes, ElementsAre("ball", "3"));
}

TEST_F(Frames, CocoFindsItsImagesInTheSiblingFolderOfItsSplit) {
  for (const char* name : {"images/train2017/a.png", "images/val2017/a.png", "images/new/b.png"})
    frame(name);
  save("annotations/instances_train2017.json", to_text(coco_ball("a.png")));
  save("annotations/instances_val2017.json", to_text(coco_ball("a.png")));
  save("annotations/person_keypoints_val2017.json", to_text(coco_ball("a.png")));
  save("annotations/captions_val2017.json", R"({"images": [], "annotations": []})");
  EXPECT_THAT(read(), ElementsAre(ball("train images/train2017/a.png"),
                                  ball("validation images/val2017/a.png")));
  EXPECT_THAT(data.classes, ElementsAre("ball"));
  EXPECT_THAT(data.remarks.warnings, IsEmpty());
  EXPECT_THAT(remarks(), HasSubstr("Left out images/new/b.png: it has no labels"));
  save("annotations/instances_test2017.json", R"({"images": [{"file_name": "a.png")");
  EXPECT_ERROR(read(), Error, "instances_test2017.json: it is not valid JSON");
  EXPECT_THAT(read("annotations/instances_val2017.json"),
              ElementsAre(ball("validation images/val2017/a.png")));
}

TEST_F(Frames, CocoMayNameAPathOnAnotherMachineAndAnotherSize) {
  frame("images/a.png");
  Json coco = coco_ball(R"(..\..\media\upload\1\a.png)");
  coco["images"][0].update({{"width", 80}, {"height", 80}});
  coco["annotations"][0].update(
      {{"bbox", Json::array()}, {"segmentation", {{20, 10, 60, 10, 40, 30}}}});
  save("result.json", to_text(coco));
  EXPECT_THAT(read(), ElementsAre(ball("train images/a.png")));
  EXPECT_THAT(remarks(), HasSubstr("its boxes were scaled"));
  frame("copies/a.png");
  EXPECT_ERROR(read(), Error, "(for copies/a.png, images/a.png): the labels fit several images");
}

TEST_F(Frames, VocGoesByItsFilesNamesAndItsImageSets) {
  for (const std::string name : {"a", "day 2/b", "c"}) {
    frame("JPEGImages/" + name + ".png");
    save("Annotations/" + name + ".xml", voc_ball);
  }
  EXPECT_EQ(read().size(), 3);
  save("ImageSets/Main/Train.txt", "a\n");
  save("ImageSets/Main/val.txt", "\"day 2/b\"\n");
  save("ImageSets/Main/ball_val.txt", "a -1\n");
  EXPECT_THAT(read(), ElementsAre(ball("train JPEGImages/a.png"),
                                  ball("validation JPEGImages/day 2/b.png")));
  save("Annotations/c.xml", voc_ball.substr(0, 100));
  EXPECT_ERROR(read(), Error, "Annotations/c.xml is not valid XML");
}

TEST_F(Frames, CvatsOwnFormatHasSubsetsAndTurnedBoxes) {
  frame("images/Train/a.png");
  frame("images/Test/a.png");
  save("annotations.xml", cvat_ball);
  EXPECT_THAT(read(), ElementsAre(ball("test images/Test/a.png")));
}

TEST_F(Frames, AYamlFileMayListTheImagesThemselves) {
  for (const std::string name : {"a", "b"})
    yolo_frame("images/" + name + ".png", "labels/" + name + ".txt");
  save("data.yaml", "train: [images/a.png]\nval:\n  - images/b.png\nnames: [ball]");
  save("info.labels", R"({"version": 1})");
  EXPECT_THAT(read(), ElementsAre(ball("train images/a.png"), ball("validation images/b.png")));
  EXPECT_THAT(data.remarks.left_out, IsEmpty());
}

TEST_F(Frames, CocosInstancesWinOverItsOtherFiles) {
  frame("images/a.png");
  frame("images/b.png");
  save("annotations/instances_default.json", to_text(coco_ball("a.png")));
  Json other = coco_ball("a.png");
  other["annotations"].push_back({{"image_id", 7}, {"category_id", 0}, {"bbox", {0, 0, 40, 40}}});
  save("annotations/stuff_default.json", to_text(other));
  other["images"].push_back({{"id", 8}, {"file_name", "b.png"}});
  other["annotations"] = Json(3, {{"image_id", 7}, {"category_id", 0}, {"caption", "A ball."}});
  save("annotations/captions_default.json", to_text(other));
  save("annotations/descriptions.json", to_text(other));
  EXPECT_THAT(read(), ElementsAre(ball("train images/a.png")));
  EXPECT_THAT(data.remarks.warnings, IsEmpty());
}

TEST_F(Frames, CrowdsAndDifficultBoxesAreSetApartAndKeepTheFingerprint) {
  frame("a.png");
  const auto expect_ignored = [&](const std::string& file, const std::string& plain,
                                  const std::string& marked) {
    save(file, plain);
    read();
    const Fingerprint of_plain = data.fingerprint;
    save(file, marked);
    EXPECT_THAT(read(), ElementsAre("train a.png ball 2,2 4x4"));
    EXPECT_THAT(data.frames[0].ignored,
                ElementsAre(testing::FieldsAre(0, 20, 10, 20, 10, file == "a.json")));
    EXPECT_EQ(data.fingerprint, of_plain);
    fs::remove(folder() / file);
  };
  Json coco = coco_ball("a.png");
  // CVAT's mark on a painted mask means no crowd.
  coco["annotations"].push_back(Json::parse(R"({"image_id": 7, "category_id": 5, "iscrowd": 1,
    "bbox": [0, 0, 4, 4], "segmentation": {"counts": []}, "attributes": {"occluded": false}})"));
  const std::string without_crowd = to_text(coco);
  coco["annotations"][0]["iscrowd"] = 1;
  expect_ignored("a.json", without_crowd, to_text(coco));
  std::string voc = voc_ball;
  voc.insert(voc.find("<object>"),
             "<object><name>ball</name><difficult>0</difficult><bndbox><xmin>0</xmin><ymin>0</"
             "ymin><xmax>4</xmax><ymax>4</ymax></bndbox></object>");
  expect_ignored("a.xml", voc,
                 std::string(voc).insert(voc.find("<part>"), "<difficult>1</difficult>"));
}

TEST_F(Frames, PreviewsOfTheLabelsAreNotTakenForTheFrames) {
  for (const char* name : {"JPEGImages/a.png", "AnnotationsVisualization/a.png", "Masks/a.png"})
    frame(name);
  save("Annotations/a.xml", voc_ball);
  EXPECT_THAT(read(), ElementsAre(ball("train JPEGImages/a.png")));
  EXPECT_THAT(remarks(), HasSubstr("AnnotationsVisualization/a.png: it is a preview"));
}

TEST_F(Frames, ATurnedEllipseGetsItsOwnBoxAndTheFingerprintOfAStoredStudy) {
  frame("a.png");
  const auto read_shape = [&](const std::string& shape) {
    save("all.xml", R"(<annotations><image name="a.png"><)" + shape +
                        R"( label="ball" rotation="45"/></image></annotations>)");
    return read();
  };
  read_shape(R"(box xtl="13" ytl="19" xbr="27" ybr="21")");
  const Fingerprint of_box = data.fingerprint;
  EXPECT_THAT(read_shape(R"(ellipse cx="20" cy="20" rx="7" ry="1")"),
              ElementsAre("train a.png ball 20,20 10x10"));
  EXPECT_EQ(data.fingerprint, of_box);
}

TEST_F(Frames, AnUmlautIsTheSameAsOneCharacterAndAsMacOsSpellsIt) {
  const std::string one = "b\u00e4lle";
  const std::string two = "ba\u0308lle";
  frame(two + ".png");
  save("a.json", to_text(coco_ball(one + ".png")));
  EXPECT_THAT(read(), ElementsAre(ball("train " + two + ".png")));
  const Fingerprint before = data.fingerprint;
  fs::rename(folder() / (two + ".png"), folder() / (one + ".png"));
  read();
  EXPECT_EQ(data.fingerprint, before);
  save(two + ".txt", yolo_ball);
  save("classes.txt", two);
  save("val.txt", two + ".png");
  EXPECT_THAT(read(), ElementsAre(HasSubstr("validation " + one + ".png")));
  EXPECT_EQ(data.class_meant_by(one), two);
}

TEST_F(Frames, AFewDamagedFramesAreLeftOutByNameAndManyAreAnError) {
  for (int i = 0; i < 20; ++i) yolo_frame(fmt::format("{}.png", i), fmt::format("{}.txt", i));
  fs::resize_file(folder() / "3.png", 50);
  save("4.png", "");
  EXPECT_EQ(read().size(), 18);
  EXPECT_THAT(remarks(), HasSubstr("Left out 3.png: it is no readable image: it is cut short"));
  const Fingerprint before = data.fingerprint;
  fs::remove(folder() / "4.png");
  read();
  EXPECT_EQ(data.fingerprint, before);
  save("5.png", "<html>");
  EXPECT_ERROR(read(), Error, "2 of 19 images cannot be read");
}

TEST_F(Frames, ChosenClassesAreKeptInTheOrderAskedForAndTheRestIsBackground) {
  frame("a.png");
  frame("b.png");
  save("a.txt", yolo_ball + "2 .5 .5 .1 .1");
  save("b.txt", "1 .5 .5 .1 .1");
  save("data.yaml", "names: [ball, robot, Goal post]");
  data = read_frames(folder(), {.classes = {"goal_post", "0"}, .complete_splits = false});
  EXPECT_THAT(data.classes, ElementsAre("Goal post", "ball"));
  EXPECT_EQ(data.frames.at(0).boxes.at(0).label, 1);
  EXPECT_THAT(data.frames.at(1).boxes, IsEmpty());
  EXPECT_ERROR(read_frames(folder(), {.classes = {"cat"}}), Misuse,
               "no class cat; it has ball, robot");
  const Fingerprint before = data.fingerprint;
  save("a.txt", "2 0.50 0.50 0.10 0.10\r\n" + yolo_ball);
  save("b.txt", "1 .5 .5 .2 .1");
  read();
  EXPECT_EQ(data.fingerprint.changes_since(before), "changed: the labels of b.png");
}

TEST_F(Frames, DamagedLabelsGiveBoxesInsideTheFrameOrAnError) {
  frame("a.png");
  expect_sound("a.json", to_text(coco_ball("a.png")));
  expect_sound("a.xml", voc_ball);
  expect_sound("all.xml", cvat_ball);
  expect_sound("a.txt", yolo_ball + "1 0 0 1 0 1 1\n");
  save("a.txt", yolo_ball);
  save("list.txt", "a.png");
  expect_sound("data.yaml", "train: [list.txt]\nkpt_shape: [1, 2]\nnames:\n  0: ball\n");
  expect_sound("obj.data", "classes = 1\ntrain = list.txt\n");
}

}  // namespace
}  // namespace brood::datasets
