#include "worker/blob_cache.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <thread>

#include "common/crypto.hpp"

namespace brood::worker {
namespace {

class BlobCacheTest : public testing::Test {
 protected:
  /// Blobs are 1000 times one letter.
  std::unique_ptr<BlobCache::Use> use(BlobCache& user, std::string_view letters) {
    std::map<std::string, char> letter_by_hash;
    std::vector<std::string> hashes;
    for (const char letter : letters)
      letter_by_hash[hashes.emplace_back(file(letter).filename())] = letter;
    auto loaded = std::make_unique<BlobCache::Use>(user);
    EXPECT_TRUE(loaded->load(hashes, [&](const std::string& hash, const fs::path& destination) {
      ++fetches;
      write_file(destination, std::string(1000, letter_by_hash.at(hash)));
    }));
    return loaded;
  }
  fs::path file(char letter) const { return folder.path() / sha256(std::string(1000, letter)); }

  /// In place, and with its size and its time of writing kept.
  void damage(char letter) const {
    const auto written = fs::last_write_time(file(letter));
    // The kernel's clock for files moves in steps of up to 10 ms.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::fstream(file(letter)) << '!';
    fs::last_write_time(file(letter), written);
  }

  TemporaryFolder folder;
  BlobCache cache{folder.path(), 2500};
  BlobCache other_worker{folder.path(), 2500};
  std::atomic<int> fetches = 0;
};

TEST_F(BlobCacheTest, StaysBoundedAndSparesWhatAnyWorkerUses) {
  const auto in_use = use(other_worker, "a");
  for (const char* letter : {"b", "b", "c", "d", "a"}) use(cache, letter);
  EXPECT_EQ(fetches, 4);
  for (const char letter : {'a', 'b', 'c', 'd'})
    EXPECT_EQ(fs::exists(file(letter)), letter == 'a' || letter == 'd') << letter;
}

TEST_F(BlobCacheTest, OneTasksBlobsMayGoBeyondTheBound) {
  use(cache, "abcde")->confirm();
  for (const char letter : std::string("abcde")) EXPECT_TRUE(fs::exists(file(letter)));
}

TEST_F(BlobCacheTest, HashesAFileOnceHoweverOftenWorkersUseIt) {
  for (int task = 0; task < 20; ++task) {
    use(cache, "ab")->confirm();
    use(other_worker, "ab")->confirm();
  }
  EXPECT_EQ(cache.hashings(), 2);
  EXPECT_EQ(other_worker.hashings(), 2);
  EXPECT_EQ(cache.repairs(), 0);
}

TEST_F(BlobCacheTest, WorkersThatStartTogetherFetchEachBlobOnce) {
  {
    std::vector<std::jthread> slots;
    for (BlobCache* user : {&cache, &other_worker, &cache, &other_worker})
      slots.emplace_back([this, user] { use(*user, "ab"); });
  }
  EXPECT_EQ(fetches, 2);
}

TEST_F(BlobCacheTest, ASlotMayBeginToUseABlobThatAnotherSlotIsEvicting) {
  const auto run_rounds = [this] {
    for (int round = 0; round < 150; ++round)
      use(cache, "a")->evict_afterwards({file('a').filename()});
  };
  {
    const std::array slots{std::jthread(run_rounds), std::jthread(run_rounds)};
  }
  EXPECT_FALSE(fs::exists(file('a')));
}

TEST_F(BlobCacheTest, AFileThatChangedIsFetchedAgainAndSpoilsTheTasksThatHadIt) {
  const auto ours = use(cache, "a");
  const auto theirs = use(other_worker, "a");
  damage('a');
  EXPECT_THROW(ours->confirm(), Error);
  use(cache, "a")->confirm();
  EXPECT_EQ(read_file(file('a')), std::string(1000, 'a'));
  EXPECT_THROW(ours->confirm(), Error);
  EXPECT_THROW(theirs->confirm(), Error);
  EXPECT_EQ(fetches, 2);
}

TEST_F(BlobCacheTest, GoesOnAfterItsFolderWasRemoved) {
  const auto in_use = use(cache, "a");
  fs::remove_all(folder.path());
  const auto again = use(cache, "a");
  use(other_worker, "bcd");
  EXPECT_TRUE(fs::exists(file('a')));
}

}  // namespace
}  // namespace brood::worker
