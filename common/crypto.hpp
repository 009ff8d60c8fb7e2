// SHA-256, secrets and Base64, from OpenSSL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace brood {

class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  /// Ends the hash and gives it in lower-case hex.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);
bool is_sha256(std::string_view text);

std::uint64_t random_seed();
std::string random_hex(std::size_t bytes);

/// Takes a time that tells nothing about `secret`.
bool matches_secret(std::string_view guess, std::string_view secret);

std::string encode_base64(std::string_view bytes);
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace brood
