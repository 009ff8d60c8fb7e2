// The flags of commands that listen, or that talk to a router.
#include "cli/commands.hpp"
#include "common/host.hpp"

namespace brood::cli {

void AddressFlags::declare(CLI::App& command) {
  command
      .add_option("ROUTER_URL", urls,
                  "Such as http://lab-server:8080; several with commas between them, to fail over")
      ->required();
  add_token_flag(command, token_file);
  command.add_option("--ca-file", ca_file, "For https: a private CA's certificate, in PEM")
      ->envname("BROOD_CA_FILE")
      ->default_str("");
}

Routers AddressFlags::routers() const {
  return Routers::parse(urls, http::load_token(token_file), ca_file);
}

void add_seconds_flag(CLI::App& command, const std::string& name, Seconds& value,
                      const std::string& help) {
  command
      .add_option_function<double>(
          name, [&value](double seconds) { value = Seconds(seconds); }, help)
      ->check(within(0.01, 1e9))
      ->default_str(fmt::to_string(value.count()));
}

void add_token_flag(CLI::App& command, fs::path& token_file) {
  command
      .add_option("--token-file", token_file,
                  "A file that holds the token, in place of BROOD_TOKEN")
      ->default_str("");
}

std::string public_url(const std::string& host, std::uint16_t port) {
  return http::make_url(host == "0.0.0.0" || host == "::" ? host_name() : host, port);
}

void add_listening_flags(CLI::App& command, http::ServerOptions& server) {
  command.add_option("--host", server.host,
                     "The address to listen on. Beyond loopback, it takes a token");
  command.add_option("--port", server.port, "The port to listen on; 0 takes a free one");
}

}  // namespace brood::cli
