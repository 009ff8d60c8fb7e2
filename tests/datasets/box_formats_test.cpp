#include "tests/datasets/frames_fixture.hpp"

namespace brood::datasets {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using BoxFormats = Frames;

TEST_F(BoxFormats, LabelmeHasRectanglesCirclesAndPolygonsInParts) {
  frame("images/a.png");
  const auto labels = [](const std::string& shapes) {
    return R"({"imagePath": "..\\old\\b.jpg", "imageWidth": 40, "imageHeight": 40, "shapes": [)" +
           shapes + "]}";
  };
  for (const char* shapes :
       {R"({"label": "ball", "shape_type": "rectangle", "points": [[30, 5], [10, 15]]})",
        R"({"label": "ball", "points": [[10, 5], [30, 5], [20, 15]]},
           {"label": "line", "shape_type": "linestrip", "points": [[0, 0], [9, 9]]})",
        R"({"label": "ball", "shape_type": "polygon", "group_id": 1, "points": [[10, 5], [12, 15]]},
           {"label": "ball", "shape_type": "polygon", "group_id": 1, "points": [[28, 7], [30, 9]]})"}) {
    save("labels/a.json", labels(shapes));
    EXPECT_THAT(read(), ElementsAre(ball("train images/a.png"))) << shapes;
  }
  save("labels/a.json", labels(""));
  EXPECT_THAT(read(), ElementsAre("train images/a.png"));
  const std::string circle =
      labels(R"({"label": "ball", "shape_type": "circle", "points": [[20, 10], [23, 14]]})");
  save("labels/a.json", circle);
  EXPECT_THAT(read(), ElementsAre("train images/a.png ball 20,10 10x10"));
  save("labels/a.json", circle.substr(0, circle.size() - 9));
  EXPECT_ERROR(read(), Error, "labels/a.json: it is not valid JSON");
  expect_sound("labels/a.json", circle);
}

Json label_studio_task(const std::string& address, const std::string& value) {
  const Json result{
      {"id", "r"}, {"original_width", 80}, {"original_height", 40}, {"value", Json::parse(value)}};
  const Json annotation{{"result", Json::array({result})}};
  return {{"data", {{"photo", address}}}, {"annotations", Json::array({annotation})}};
}

constexpr auto label_studio_ball =
    R"({"x": 12.5, "y": 12.5, "width": 25, "height": 25, "rectanglelabels": ["ball"]})";

TEST_F(BoxFormats, LabelStudioTurnsARectangleAboutItsCornerAndAnEllipseAboutItsCentre) {
  draw("a.png", 80, 40);
  for (
      const char* value :
      {label_studio_ball,
       R"({"x": 37.5, "y": 12.5, "width": 12.5, "height": 50, "rotation": 90, "labels": ["ball"]})",
       R"({"x": 25, "y": 25, "radiusX": 6.25, "radiusY": 25, "rotation": 90, "ellipselabels": ["ball"]})",
       R"({"points": [[12.5, 12.5], [37.5, 12.5], [20, 37.5]], "polygonlabels": ["ball"]})"}) {
    save("project.json", to_text(Json::array({label_studio_task("a.png", value)})));
    EXPECT_THAT(read(), ElementsAre(ball("train a.png"))) << value;
  }
  Json region = Json::parse(label_studio_ball);
  const Json minimal{{"image", "a.png"}, {"label", Json::array({region})}};
  save("project.json", to_text(Json::array({minimal})));
  EXPECT_THAT(read("project.json"), ElementsAre(ball("train a.png")));
}

TEST_F(BoxFormats, LabelStudiosAddressesLeadToTheUsersOwnFiles) {
  draw("day 1/a (2).png", 80, 40);
  for (const char* address :
       {"/data/upload/3/0a1b2c3d-a_2.png", "/data/local-files/?d=all/day%201/a%20(2).png",
        "s3://bucket/a (2).png?signature=1"}) {
    save("project.json", to_text(Json::array({label_studio_task(address, label_studio_ball)})));
    EXPECT_THAT(read(), ElementsAre(ball("train day 1/a (2).png"))) << address;
  }
}

TEST_F(BoxFormats, ASkippedTaskOfLabelStudioIsNoNegativeButAnEmptyOneIs) {
  Json tasks = Json::array();
  for (const char* name : {"a.png", "b.png", "c.png"}) {
    frame(name);
    tasks.push_back(label_studio_task(name, label_studio_ball));
  }
  tasks[0]["annotations"][0]["result"].push_back(tasks[0]["annotations"][0]["result"][0]);
  tasks[1]["annotations"][0]["was_cancelled"] = true;
  tasks[2]["annotations"][0]["result"].clear();
  save("project.json", to_text(tasks));
  EXPECT_THAT(read(), ElementsAre("train a.png ball 10,10 10x10", "train c.png"));
  EXPECT_EQ(remarks(), "The labels are in Label Studio format. Left out b.png: it has no labels.");
  expect_sound("project.json", to_text(tasks));
}

TEST_F(BoxFormats, EdgeImpulseRepeatsItsLabelsInEachFolder) {
  const std::string boxes = R"([{"label": " ball ", "x": 10, "y": 5, "width": 20, "height": 10}])";
  const std::string beside = R"({"boundingBoxes": {"a.png": )" + boxes + "}}";
  for (const std::string split : {"training", "testing"}) {
    frame(split + "/a.png");
    save(split + "/bounding_boxes.labels", beside);
  }
  EXPECT_THAT(read(), ElementsAre(ball("test testing/a.png"), ball("train training/a.png")));
  frame("b.png");
  save("info.labels", R"({"files": [{"path": "b.png", "category": "testing", "boundingBoxes": []},
    {"path": "training/a.png", "category": "training", "boundingBoxes": )" +
                          boxes + "}]}");
  EXPECT_THAT(read(),
              ElementsAre("test b.png", ball("test testing/a.png"), ball("train training/a.png")));
  EXPECT_THAT(data.remarks.warnings, IsEmpty());
  expect_sound("info.labels", read_file(folder() / "info.labels"));
}

TEST_F(BoxFormats, ABoxInCsvIsTheSameHoweverItsColumnsAreCalled) {
  frame("images/a.png");
  save("predictions.csv", "file,class,score,x,y,width,height\na.png,ball,1,20,10,20,10\n");
  for (const char* text :
       {"filename,width,height,class,xmin,ymin,xmax,ymax\na.png,40,40,ball,10,5,30,15\n",
        "\xef\xbb\xbf"
        "Boxes\r\nImage;Label;X_min;Y_min;X_max;Y_max\r\n\r\nC:\\x\\a.png;ball;10,0;5;30;15",
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\na,ball,1,.25,.75,.125,.375",
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\n"
        "ball,20,10,40,20,a.png,80,80",
        "path\tclass\tx_center\ty_center\tw\th\na.png\tball\t.5\t.25\t.5\t.25",
        "images/a.png,10,5,30,15,ball\n"}) {
    save("boxes.csv", text);
    EXPECT_THAT(read(), ElementsAre(ball("train images/a.png"))) << text;
  }
  EXPECT_THAT(read("predictions.csv"), ElementsAre(ball("train images/a.png")));
  expect_sound("boxes.csv", "file,class,x,y,w,h\na.png,ball,10,5,20,10\na.png,post,1,1,2,2\n");
}

TEST_F(BoxFormats, CsvGivesSplitsNegativesAndCentresThatFitNoOtherWay) {
  for (const char* name : {"a.png", "b.png", "c.png"}) frame(name);
  save("val_labels.csv",
       "file,x,y,w,h,split\na.png,20,10,20,10\nb.png,36,36,8,8,test\nc.png,,,,\n");
  EXPECT_THAT(read(), ElementsAre("validation a.png object 20,10 20x10",
                                  "test b.png object 36,36 8x8", "validation c.png"));
  EXPECT_THAT(remarks(), HasSubstr("taken for each box's centre"));
  save("val_labels.csv", "file,x,y,w,h\na.png,20,ten,20,10\n");
  EXPECT_ERROR(read(), Error, "val_labels.csv, line 2: column 3 must be a number");
  save("val_labels.csv", "time,x,y,w,h\n1,20,10,20,10\n");
  EXPECT_FALSE(holds_frames(folder()));
}

}  // namespace
}  // namespace brood::datasets
