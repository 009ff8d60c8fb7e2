// A router's blobs, kept for a while after their last use, whichever store has them.
#pragma once

#include <algorithm>

#include "common/http/routes.hpp"

namespace brood::router {

class Blobs {
 public:
  virtual ~Blobs() = default;

  /// Refuses bytes with another hash.
  virtual std::unique_ptr<http::Upload> receive(const std::string& hash) = 0;

  /// Gives a blob's next piece, or nothing at its end.
  using Stream = std::function<std::string()>;
  /// Blocks, on any thread, and counts as a use. Empty if there is no such blob.
  virtual Stream open(const std::string& hash) = 0;
  /// Blocks, on any thread. Does nothing if there is no such blob.
  virtual void remove(const std::string& hash) = 0;
  /// Blocks, on any thread. From now on there is no such blob. Says where its bytes are kept.
  virtual std::string withdraw(const std::string& hash) = 0;

 protected:
  static Seconds cleaning_period(Seconds retention) { return std::min(retention / 4, Seconds(60)); }
};

}  // namespace brood::router
