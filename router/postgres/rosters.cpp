#include "router/postgres/rosters.hpp"

namespace brood::router::postgres {

void publish(Connection& database, const std::string& router, const Workers& workers) {
  const std::string text = raw_json::array_of(workers, [](std::string& out, const auto& entry) {
    const WorkerRecord& record = entry.second;
    out += fmt::format(R"({{"offer":{},"anonymous":{},"connected_s":{},"polls":{},"finished":{}}})",
                       wire::to_text(record.offer), record.anonymous, since(record.joined).count(),
                       record.polls, record.finished);
  });
  database.run(
      R"(INSERT INTO routers VALUES ($1, now(), $2)
         ON CONFLICT (id) DO UPDATE SET seen = now(), workers = $2)",
      {router, text});
  database.run(
      R"(DELETE FROM routers WHERE id IN (
           SELECT id FROM routers WHERE seen < now() - interval '1 min' FOR UPDATE SKIP LOCKED))");
}

Workers all_workers(Connection& database, const std::string& router, Workers own) {
  for (const Row& row :
       database.run("SELECT workers FROM routers WHERE id <> $1 AND seen > now() - interval '3 s'",
                    {router})) {
    const std::string text = row.text(0);
    for (const raw_json::Object& in : raw_json::objects(text, SIZE_MAX)) {
      const auto number = [&](std::string_view key) {
        return in.number(key, 0, HUGE_VAL).value_or(0);
      };
      const WorkerRecord first{.offer = wire::Offer::read(raw_json::Object(in.at("offer"))),
                               .anonymous = in.flag("anonymous"),
                               .joined = after(Clock::now(), Seconds(-number("connected_s")))};
      // A worker's slots can be at several routers.
      WorkerRecord& record = own.try_emplace(first.offer.id, first).first->second;
      record.polls += static_cast<int>(number("polls"));
      record.finished += static_cast<std::uint64_t>(number("finished"));
    }
  }
  return own;
}

}  // namespace brood::router::postgres
