#include "router/postgres/blobs.hpp"

#include <mutex>

#include "common/blob_file.hpp"
#include "common/log.hpp"
#include "router/postgres/connection.hpp"

namespace brood::router::postgres {
namespace {

/// A connection for any thread, which is made anew after an outage. Each statement commits.
class SharedConnection {
 public:
  explicit SharedConnection(std::string url) : url_(std::move(url)) {}

  std::vector<Row> run(const char* sql, const std::vector<Parameter>& parameters = {}) {
    const std::scoped_lock lock(mutex_);
    if (!database_ || database_->is_broken()) database_ = std::make_unique<Connection>(url_);
    return database_->run(sql, parameters);
  }

 private:
  std::string url_;
  std::mutex mutex_;
  std::unique_ptr<Connection> database_;
};
using Database = std::shared_ptr<SharedConnection>;

/// One that breaks off leaves a blob with no hash, which nobody finds and `remove_expired` removes.
class PieceUpload : public http::Upload {
 public:
  PieceUpload(Database database, std::string hash)
      : database_(std::move(database)), hash_(hash), check_(std::move(hash)) {}

  void write(std::string_view piece) override {
    if (piece.empty()) return;
    check_.add(piece);
    // Only `finish` waits for the disk, and by then these are on it too.
    database_->run(
        "INSERT INTO pieces SELECT $1, $2, $3 FROM set_config('synchronous_commit', 'off', true)",
        {id(), pieces_++, std::string(piece)});
  }

  http::Response finish() override {
    check_.finish();
    database_->run(
        R"(UPDATE blobs SET hash = $2, pieces = $3, used = now()
           WHERE id = $1 AND $3 = (SELECT count(*) FROM pieces WHERE blob = $1)
                 AND NOT EXISTS (SELECT FROM blobs WHERE hash = $2))",
        {id(), hash_, pieces_});
    database_->run("DELETE FROM blobs WHERE id = $1 AND hash IS NULL", {id()});
    if (database_->run("UPDATE blobs SET used = now() WHERE hash = $1 RETURNING id", {hash_})
            .empty()) {
      throw http::StatusError(503, "PostgreSQL restarted during the upload; send it again");
    }
    return {.status = 201};
  }

 private:
  // Made on first use, which is off the event loop.
  std::int64_t id() {
    if (id_ == 0)
      id_ = database_->run("INSERT INTO blobs DEFAULT VALUES RETURNING id").front().integer(0);
    return id_;
  }

  Database database_;
  std::string hash_;
  HashCheck check_;
  std::int64_t id_ = 0;
  std::int64_t pieces_ = 0;
};

class BlobTables : public Blobs {
 public:
  BlobTables(EventLoop& loop, const std::string& url, Seconds retention)
      : database_(std::make_shared<SharedConnection>(url)), cleaning_(loop) {
    cleaning_.repeat(cleaning_period(retention), [this, retention] {
      cleaner_.post([this, retention] { remove_expired(retention); });
    });
  }

  std::unique_ptr<http::Upload> receive(const std::string& hash) override {
    return std::make_unique<PieceUpload>(database_, hash);
  }

  Stream open(const std::string& hash) override {
    const auto found = database_->run(
        R"(UPDATE blobs SET used = now() FROM set_config('synchronous_commit', 'off', true)
           WHERE hash = $1 RETURNING id, pieces)",
        {hash});
    if (found.empty()) return {};
    return [database = database_, id = found[0].integer(0), pieces = found[0].integer(1),
            next = std::int64_t{0}]() mutable -> std::string {
      if (next == pieces) return "";
      const auto piece =
          database->run("SELECT bytes FROM pieces WHERE blob = $1 AND number = $2", {id, next++});
      return piece.empty() ? "" : piece.front().text(0);
    };
  }

  void remove(const std::string& hash) override {
    database_->run("DELETE FROM blobs WHERE hash = $1", {hash});
  }

  std::string withdraw(const std::string& hash) override {
    database_->run("UPDATE blobs SET hash = NULL, pieces = NULL WHERE hash = $1", {hash});
    return "PostgreSQL's table brood.pieces";
  }

 private:
  void remove_expired(Seconds retention) {
    try {
      database_->run(
          R"(UPDATE blobs SET used = now() WHERE hash IN (
               SELECT json_array_elements_text(convert_from(terms, 'UTF8')::json -> 'blobs')::bytea
               FROM tasks WHERE payload IS NOT NULL AND position('"blobs":' IN terms) > 0))");
      database_->run(
          R"(DELETE FROM blobs WHERE used < now() -
               CASE WHEN hash IS NULL THEN interval '1 day' ELSE $1 * interval '1 ms' END)",
          {std::llround(retention.count() * 1000)});
    } catch (const Error& error) {
      log::warn("cannot remove old blobs: {}", error.what());
    }
  }

  Database database_;
  Timer cleaning_;
  SideThread cleaner_;
};

}  // namespace

std::unique_ptr<Blobs> make_blobs(EventLoop& loop, const std::string& url, Seconds retention) {
  return std::make_unique<BlobTables>(loop, url, retention);
}

}  // namespace brood::router::postgres
