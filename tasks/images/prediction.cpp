#include "tasks/images/prediction.hpp"

#include <boost/algorithm/string.hpp>
#include <sstream>

#include "common/crypto.hpp"
#include "datasets/tables/csv.hpp"
#include "nn/model_file.hpp"
#include "tasks/contract/problem.hpp"
#include "tasks/images/running.hpp"

namespace brood::images {
namespace {

constexpr double widest_drawing = 1600;

std::string bytes_in(const Json& payload, const char* key) {
  if (auto bytes = decode_base64(payload.at(key).get<std::string>())) return std::move(*bytes);
  throw Misuse("{} is not in Base64", key);
}

/// Without the column of the file's name.
Json rows_of(std::string_view csv) {
  Json rows = Json::array();
  for (CsvReader reader(csv, ','); reader.next();) {
    const std::vector<std::string_view>& fields = reader.fields();
    if (fields.size() > 1) rows.push_back(std::vector(fields.begin() + 1, fields.end()));
  }
  return rows;
}

}  // namespace

Json predict_picture(const Json& payload) {
  const RunnableModel model =
      runnable(std::make_shared<nn::Model>(nn::unpack(bytes_in(payload, "model"))));
  const ProblemKind& kind =
      find_kind(problem_kinds(), problem_named_in(model.description), "problem");
  if (kind.predict == nullptr) throw Misuse("a model of {} takes no pictures", kind.name);
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "picture";
  write_file(file, bytes_in(payload, "picture"));
  try {
    read_image(file);
  } catch (const Error& error) {
    throw Misuse("{}",
                 boost::replace_all_copy(std::string(error.what()), file.string(), "the picture"));
  }

  std::ostringstream csv;
  kind.predict(model,
               {.paths = {file}, .resize = true, .threshold = {}, .draw = folder.path() / "drawn"},
               csv);
  Image drawn = read_image(folder.path() / "drawn/picture.png");
  if (const double factor = widest_drawing / std::max(drawn.width, drawn.height); factor < 1) {
    const auto side = [&](int full) { return static_cast<int>(std::ceil(factor * full)); };
    drawn = scaled(drawn, whole(drawn), side(drawn.width), side(drawn.height));
  }
  Json rows = rows_of(csv.str());
  const Json columns = rows.at(0);
  rows.erase(0);
  return {{"columns", columns}, {"rows", rows}, {"png", encode_base64(encode_png(drawn))}};
}

}  // namespace brood::images
