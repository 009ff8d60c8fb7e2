// A closed loop of 64 producers and 16 workers against a queue on loopback, on one thread. It
// prints the tasks that ended each second. bench/router.py runs it.
//
//   brood-load ditef|v1|backlog|beanstalk PORT SECONDS BATCH
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <deque>
#include <functional>

#include "common/files.hpp"
#include "common/time.hpp"

namespace brood::bench {
namespace {

constexpr int producers = 64;
constexpr int workers = 16;
constexpr Seconds warm_up{1};
constexpr auto absent = std::string_view::npos;

/// One connection with one request in flight.
class Line {
 public:
  using Then = std::function<void(std::string_view answer)>;

  Line(int poller, std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(port),
                              .sin_addr = {htonl(INADDR_LOOPBACK)},
                              .sin_zero = {}};
    if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw Error("cannot connect: {}", last_system_error());
    const int on = 1;
    setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    epoll_event event{.events = EPOLLIN, .data = {.ptr = this}};
    epoll_ctl(poller, EPOLL_CTL_ADD, socket_.get(), &event);
  }

  void send(const std::string& bytes, Then then) {
    then_ = std::move(then);
    if (write(socket_.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
      throw Error("cannot send");
  }

  void call(std::string_view method, std::string_view path, std::string_view body, Then then) {
    send(fmt::format(
             "{} {} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=60\r\nContent-Length: {}\r\n\r\n{}",
             method, path, body.size(), body),
         std::move(then));
  }

  void receive() {
    static std::array<char, 1 << 18> piece;
    const auto size = read(socket_.get(), piece.data(), piece.size());
    if (size <= 0) throw Error("the server closed a connection");
    answer_.append(piece.data(), size);
    if (is_whole()) std::exchange(then_, {})(std::exchange(answer_, {}));
  }

 private:
  bool is_whole() const {
    if (!answer_.starts_with("HTTP"))
      return answer_.ends_with(answer_.starts_with("RESERVED") ? "\"\r\n" : "\r\n");
    const auto head = answer_.find("\r\n\r\n");
    if (head == absent) return false;
    if (!answer_.starts_with("HTTP/1.1 20")) throw Error("the server answered {}", answer_);
    return answer_.size() >=
           head + 4 + std::strtoull(&answer_[answer_.find("Content-Length:") + 15], nullptr, 10);
  }

  Descriptor socket_;
  std::string answer_;
  Then then_;
};

/// The strings that follow `"key":` in JSON.
std::vector<std::string> values_of(std::string_view json, std::string_view key) {
  const std::string marker = fmt::format("\"{}\":", key);
  std::vector<std::string> values;
  for (auto at = json.find(marker); at != absent; at = json.find(marker, at)) {
    at = json.find('"', at + marker.size()) + 1;
    values.emplace_back(json.substr(at, json.find('"', at) - at));
  }
  return values;
}

std::string array_of(const std::vector<std::string>& items, std::string_view before,
                     std::string_view after) {
  std::string array = "[";
  for (const std::string& item : items)
    array.append(array.size() > 1 ? "," : "").append(before).append(item).append(after);
  return array + ']';
}

class Load {
 public:
  Load(std::string mode, std::uint16_t port, std::size_t batch)
      : mode_(std::move(mode)),
        batch_(batch),
        tasks_(array_of({batch, payload_}, R"({"type":"load","payload":)", "}")) {
    for (int i = 0; i < producers; ++i) produce(lines_.emplace_back(poller_.get(), port));
    for (int i = 0; i < workers; ++i) {
      work(lines_.emplace_back(poller_.get(), port),
           fmt::format(R"({{"max_tasks":{},"worker":{{"id":"{}","types":["load"]}}}})", batch, i));
    }
  }

  double rate_over(Seconds time) {
    ended_ = 0;
    const Time start = Clock::now();
    for (std::array<epoll_event, producers + workers> events{}; since(start) < time;) {
      const int ready = epoll_wait(poller_.get(), events.data(), events.size(), 100);
      for (int i = 0; i < ready; ++i) static_cast<Line*>(events.at(i).data.ptr)->receive();
    }
    return static_cast<double>(ended_) / since(start).count();
  }

 private:
  /// beanstalkd returns no results, and behind a backlog they come late. In those modes a producer
  /// goes on when any worker has finished as much as it submitted.
  void produce(Line& line) {
    const auto park = [this, &line](std::string_view) {
      parked_.push_back(&line);
      finished(0);
    };
    if (mode_ == "beanstalk") {
      line.send(fmt::format("put 0 0 60 {}\r\n{}\r\n", payload_.size(), payload_), park);
    } else if (mode_ == "backlog") {
      line.call("POST", "/v1/tasks", tasks_, park);
    } else if (mode_ == "v1") {
      line.call("POST", "/v1/tasks", tasks_,
                [this, &line](std::string_view answer) { await(line, values_of(answer, "id")); });
    } else {
      line.call("POST", "/task/run?taskType=load", payload_,
                [this, &line](std::string_view) { produce(line); });
    }
  }

  void await(Line& line, std::vector<std::string> ids) {
    const std::string body = fmt::format(R"({{"ids":{}}})", array_of(ids, "\"", "\""));
    line.call("POST", "/v1/outcomes", body,
              [this, &line, ids = std::move(ids)](std::string_view answer) mutable {
                for (const std::string& id : values_of(answer, "id")) std::erase(ids, id);
                ids.empty() ? produce(line) : await(line, std::move(ids));
              });
  }

  void work(Line& line, const std::string& offer) {
    const auto again = [this, &line](std::string_view) {
      finished(1);
      work(line, "");
    };
    if (mode_ == "beanstalk") {
      line.send("reserve\r\n", [&line, again](std::string_view job) {
        line.send(fmt::format("delete {}\r\n", job.substr(9, job.find(' ', 9) - 9)), again);
      });
    } else if (mode_ == "ditef") {
      line.call("GET", "/task/get?taskType=load", "", [&line, again](std::string_view task) {
        line.call("POST", "/result/set?taskId=" + values_of(task, "taskId").at(0), "1", again);
      });
    } else {
      line.call("POST", "/v1/leases", offer, [this, &line, offer](std::string_view answer) {
        report(line, offer, values_of(answer, "lease"));
      });
    }
  }

  /// As `brood worker` does, it asks for its next tasks along with its results.
  void report(Line& line, const std::string& offer, const std::vector<std::string>& leases) {
    if (leases.empty()) return work(line, offer);
    line.call("POST", "/v1/reports",
              fmt::format(R"({{"next":{},"reports":{}}})", offer,
                          array_of(leases, R"({"lease":")", R"(","result":1})")),
              [this, &line, offer, count = leases.size()](std::string_view answer) {
                finished(count);
                report(line, offer, values_of(answer, "lease"));
              });
  }

  void finished(std::size_t tasks) {
    ended_ += tasks;
    for (credit_ += tasks; credit_ >= batch_ && !parked_.empty(); credit_ -= batch_) {
      produce(*parked_.front());
      parked_.pop_front();
    }
  }

  std::string mode_;
  std::size_t batch_;
  std::string payload_ = '"' + std::string(1022, 'x') + '"';
  std::string tasks_;
  Descriptor poller_{epoll_create1(0)};
  std::deque<Line> lines_;
  std::deque<Line*> parked_;
  std::size_t ended_ = 0;
  std::size_t credit_ = 0;
};

}  // namespace
}  // namespace brood::bench

int main(int argc, char** argv) try {
  using namespace brood;
  if (argc != 5) throw Misuse("usage: brood-load ditef|v1|backlog|beanstalk PORT SECONDS BATCH");
  bench::Load load(argv[1], std::stoi(argv[2]), std::stoul(argv[4]));
  load.rate_over(bench::warm_up);
  fmt::print("{:.0f}\n", load.rate_over(Seconds(std::stod(argv[3]))));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
