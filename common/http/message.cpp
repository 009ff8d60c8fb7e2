#include "common/http/message.hpp"

#include <algorithm>
#include <boost/beast/http/status.hpp>
#include <boost/url/parse_query.hpp>
#include <charconv>

#include "common/files.hpp"
#include "common/log.hpp"
#include "common/raw_json.hpp"

namespace brood::http {

Fields parse_form(std::string_view text) {
  // Clients leave characters such as `[` and `|` bare, which the URL grammar forbids.
  std::string escaped;
  for (const unsigned char c : text) {
    if (c >= 0x7f ||
        std::string_view("\"<>[\\]^`{|}").find(static_cast<char>(c)) != std::string_view::npos) {
      escaped += fmt::format("%{:02X}", c);
    } else {
      escaped += static_cast<char>(c);
    }
  }
  const auto parsed = boost::urls::parse_query(escaped);
  if (!parsed) throw Misuse("the query is not properly percent-encoded");
  boost::urls::encoding_opts form;
  form.space_as_plus = true;
  Fields fields;
  for (const auto& field : *parsed)
    fields.emplace_back(field.key.decode(form), field.value.decode(form));
  return fields;
}

std::optional<std::string_view> find_field(const Fields& fields, std::string_view name) {
  for (const auto& [key, value] : fields) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::optional<Seconds> Request::preferred_wait() const {
  constexpr std::string_view name = "wait=";
  std::string_view value = header("prefer").value_or("");
  const auto start = value.find(name);
  if (start == std::string_view::npos) return std::nullopt;
  value.remove_prefix(start + name.size());
  value = value.substr(0, value.find_first_of(",; "));
  double seconds = -1;
  const auto end = std::from_chars(value.begin(), value.end(), seconds, std::chars_format::fixed);
  if (end.ptr == value.end() && seconds >= 0) return Seconds(std::min(seconds, 3600.0));
  throw Misuse("the Prefer header must be like \"wait=60\", in seconds");
}

Response json_response(std::string body, int status) {
  return {.status = status, .content_type = "application/json", .body = std::move(body)};
}

Response problem(int status, std::string_view detail, std::string_view field) {
  return {.status = status,
          .content_type = "application/problem+json",
          .body = fmt::format(R"({{"type":"about:blank","title":"{}","status":{},"detail":{}{}}})",
                              reason_phrase(status), status, raw_json::quote(detail),
                              field.empty() ? "" : R"(,"field":)" + raw_json::quote(field))};
}

Response current_problem() {
  try {
    throw;
  } catch (const StatusError& error) {
    return problem(error.status(), error.what());
  } catch (const Misuse& error) {
    return problem(400, error.what());
  } catch (const DiskError& error) {
    return problem(507, error.what());
  } catch (const std::exception& error) {
    log::warn("a request failed: {}", error.what());
    return problem(500, error.what());
  }
}

std::string_view reason_phrase(int status) {
  return boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(status));
}

}  // namespace brood::http
