// Fills a `Request` from bytes as they arrive, with Beast's parser.
#pragma once

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <limits>

#include "common/http/message.hpp"

namespace brood::http {

class RequestParser : public boost::beast::http::basic_parser<true> {
 public:
  static constexpr std::uint32_t max_header_bytes = 16 * 1024;

  RequestParser() {
    header_limit(max_header_bytes);
    // The limit depends on the route, so the connection enforces it.
    body_limit(std::numeric_limits<std::uint64_t>::max());
    request.headers.reserve(8);
  }

  Request request;
  std::string raw_query;
  std::uint64_t body_bytes = 0;
  bool understands_chunks = true;

 private:
  using Text = boost::beast::string_view;
  using Code = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb, Text method, Text target, int version,
                       Code&) override {
    const auto mark = target.find('?');
    request.method = method;
    request.path = target.substr(0, mark);
    if (mark != Text::npos) raw_query = target.substr(mark + 1);
    understands_chunks = version >= 11;
  }

  void on_field_impl(boost::beast::http::field, Text name, Text value, Code&) override {
    std::string& key = request.headers.emplace_back(name, value).first;
    std::ranges::transform(key, key.begin(), [](char c) {
      return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    });
  }

  std::size_t on_body_impl(Text piece, Code&) override {
    request.body.append(piece);
    body_bytes += piece.size();
    return piece.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t, Text piece, Code& code) override {
    return on_body_impl(piece, code);
  }

  void on_response_impl(int, Text, int, Code&) override {}
  void on_trailer_field_impl(boost::beast::http::field, Text, Text, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

}  // namespace brood::http
