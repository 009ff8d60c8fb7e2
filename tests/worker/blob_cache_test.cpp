#include "worker/blob_cache.hpp"

#include <gtest/gtest.h>

#include "common/crypto.hpp"

namespace brood::worker {
namespace {

TEST(BlobCache, FetchesOnceStaysBoundedAndSparesWhatIsInUse) {
  const TemporaryFolder folder;
  BlobCache cache(folder.path(), 2500);
  int fetches = 0;
  const auto hold = [&](char letter) {
    const std::string bytes(1000, letter);
    return cache.hold(sha256(bytes), [&](const fs::path& file) {
      ++fetches;
      write_file(file, bytes);
    });
  };
  const Descriptor in_use = hold('a');
  for (const char letter : {'b', 'b', 'c', 'd', 'a'}) hold(letter);
  EXPECT_EQ(fetches, 4);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
}

}  // namespace
}  // namespace brood::worker
