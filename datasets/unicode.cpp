#include "datasets/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "common/errors.hpp"

namespace brood {
namespace {

std::string in_unicode_form(const icu::Normalizer2* (*form)(UErrorCode&), const std::string& text) {
  std::string result;
  icu::StringByteSink sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* normalizer = form(status))
    normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status) != 0) throw Error("cannot compare names: {}", u_errorName(status));
  return result;
}

}  // namespace

std::string composed(const std::string& text) {
  return in_unicode_form(icu::Normalizer2::getNFCInstance, text);
}

std::string decomposed(const std::string& text) {
  return in_unicode_form(icu::Normalizer2::getNFDInstance, text);
}

}  // namespace brood
