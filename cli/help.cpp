#include "cli/help.hpp"

#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <sstream>

#include "producer/algorithms/algorithm.hpp"

namespace brood::cli {
namespace {

constexpr std::size_t screen_width = 100;
constexpr std::size_t help_column = 26;

struct CommandHelp {
  std::string_view job;
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  /// Those that `--help` explains, with a space after each. It explains all if this is empty.
  std::string_view main_flags = {};
};

constexpr std::string_view introduction =
    "brood searches for a tiny, accurate neural network, on whatever machines are idle. Above all, "
    "it\n"
    "makes a detector that finds the ball, or any other boxes, in a robot's camera frames.\n\n"
    "Start with brood demo, or with your own labelled frames:\n"
    "  brood search frames --minutes 10 --out study\n"
    "  brood export study finder.c\n";

constexpr std::string_view finding = "Find a model";
constexpr std::string_view using_it = "Use and improve it";
constexpr std::string_view scaling = "Run on several machines";
constexpr std::string_view tuning = "Tune a robot by hand";

/// In the order of the list. A command that is missing here is for brood's own use.
constexpr auto command_helps = std::to_array<CommandHelp>({
    {finding, "demo", "Search for two minutes on rendered frames, and draw what the detector finds",
     "brood demo --minutes 1", "--out --problem --minutes --max-macs --workers "},
    {finding, "data", "Say what brood finds in your data, and draw it", "brood data frames",
     "--problem --out --splits --max-macs --classes --json "},
    {finding, "search", "Search for the best model, on this machine and on any that join",
     "brood search frames --minutes 10 --max-macs 15000000 --out study",
     "--out --from --keep-data --unlabelled --problem --algorithm --minutes --max-macs --max-ram "
     "--int8 "
     "--classes --workers --host --json "},
    {finding, "show", "Open a study's dashboard, read-only", "brood show study"},
    {finding, "train", "Train one network, with no search",
     "brood train study frames --minutes 5 --out finder.onnx",
     "--from --epochs --minutes --workers --all-data --out --json "},
    {finding, "render", "Write rendered frames or patches to a folder",
     "brood render frames --problem frame_detector"},
    {using_it, "export", "Write a study's model as C, ONNX, TFLite or Keras",
     "brood export study finder.c"},
    {using_it, "predict", "Run an exported model on images, videos or CSV files",
     "brood predict finder.onnx match.mp4 --draw seen", "--threshold --draw --resize "},
    {using_it, "evaluate", "Score a model on labelled data, and show its mistakes",
     "brood evaluate finder.onnx frames --mistakes wrong",
     "--split --mistakes --threshold --simulator --json "},
    {using_it, "label", "Choose the frames that are most worth labelling, and propose their boxes",
     "brood label study hall.mp4 --count 40 --format cvat --out to-check"},
    {using_it, "compare", "Tell which of two models is better",
     "brood compare study study2 frames"},
    {scaling, "serve", "Run all of a lab's studies, from the browser or by REST",
     "brood serve lab --data-root /data",
     "--data-root --host --port --router --workers --token-file --study "},
    {scaling, "worker", "Lend this machine to a search",
     "brood worker http://lab-pc:8080 --slots 4",
     "--slots --run --simulator --token-file --device --yield-above "},
    {scaling, "router", "Keep the queues between producers and workers",
     "brood router --host 0.0.0.0 --token-file token",
     "--host --port --store --token-file --heartbeat-timeout "},
    {scaling, "producer", "Run a study on a router's workers",
     "brood producer http://lab-pc:8080 frames --minutes 10 --out study",
     "--out --from --problem --algorithm --minutes --max-macs --host --port --token-file --json "},
    {scaling, "status", "Show a router's queues and workers", "brood status http://lab-pc:8080"},
    {scaling, "health", "Fail unless a router is ready, or a dashboard answers",
     "brood health http://lab-pc:8080"},
    {tuning, "ask", "Print the next trial to run", "brood ask kick robot.json"},
    {tuning, "tell", "Give a trial's result", "brood tell kick 1 2.35"},
});

/// Lines of words, from `column` on. The first line starts with `head`.
std::string wrapped(const std::string& head, const std::string& text, std::size_t column) {
  std::string lines = head.size() >= column && !head.empty() ? head + '\n' : "";
  std::string line = fmt::format("{:<{}}", lines.empty() ? head : "", column);
  std::istringstream words(text);
  for (std::string word; words >> word; line += word + ' ') {
    if (line.size() + word.size() <= screen_width) continue;
    lines += boost::trim_right_copy(std::exchange(line, std::string(column, ' '))) + '\n';
  }
  return lines + boost::trim_right_copy(line) + '\n';
}

std::string list_of_commands() {
  std::string text(introduction);
  std::string_view job;
  for (const CommandHelp& command : command_helps) {
    if (std::exchange(job, command.job) != job) text += fmt::format("\n{}:\n", job);
    text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  }
  return text +
         "\nbrood COMMAND --help has an example and the flags. brood --version has the version.\n";
}

std::string explain_option(const CLI::Option& option) {
  std::string head = "  " + option.get_name();
  std::string text = option.get_description();
  if (!text.empty() && !text.ends_with('.')) text += '.';
  if (option.nonpositional() && option.get_expected_min() > 0) {
    // CLI11 adds a validator's description to the type, as in TEXT:{yolo,coco}.
    const std::string type = option.get_type_name();
    const std::size_t colon = type.find(':');
    const std::string plain = type.substr(0, colon);
    head += plain == "INT" || plain == "UINT" || plain == "FLOAT" ? " N" : ' ' + plain;
    if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
      text += fmt::format(
          " One of {}.",
          boost::replace_all_copy(type.substr(brace + 1, type.rfind('}') - brace - 1), ",", ", "));
    }
    if (!option.get_default_str().empty())
      text += fmt::format(" The default is {}.", option.get_default_str());
  }
  return wrapped(head, text, help_column);
}

std::string screen_of(const CLI::App& command, const CommandHelp& help, bool explains_all) {
  std::string usage = fmt::format("brood {}", command.get_name());
  std::string arguments;
  std::string flags;
  std::string further_flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty() || option->get_name().starts_with("--help")) continue;
    const std::string name = option->get_name();
    if (!option->nonpositional()) {
      const char* repeats = option->get_items_expected_max() > 1 ? "..." : "";
      usage += option->get_required() ? fmt::format(" {}{}", name, repeats)
                                      : fmt::format(" [{}{}]", name, repeats);
      arguments += explain_option(*option);
    } else if (explains_all || help.main_flags.empty() ||
               help.main_flags.find(name + ' ') != std::string_view::npos) {
      flags += explain_option(*option);
    } else {
      further_flags += fmt::format("--{} ", fmt::join(option->get_lnames(), " --"));
    }
  }
  std::string text = fmt::format("{}.\n\nExample: {}\nUsage:   {} [FLAGS]\n\n{}{}", help.summary,
                                 help.example, usage, arguments, flags);
  if (!further_flags.empty())
    text += "\n--help-all also explains:\n" + wrapped("", further_flags, 2);
  return text;
}

/// The settings of the problem or algorithm that the command line names after `flag`, if it does.
template <class Kind>
std::string settings_named_by(const CLI::App& command, const std::string& flag,
                              const std::vector<Kind>& kinds) {
  const CLI::Option* option = command.get_option_no_throw(flag);
  if (option == nullptr || option->results().empty()) return "";
  const auto kind = std::ranges::find(kinds, option->results().back(), &Kind::name);
  std::string text;
  if (kind == kinds.end()) {
    for (const Kind& one : kinds) text += wrapped("  " + one.name, one.help, help_column);
    return fmt::format("{} takes one of these:\n\n{}", flag, text);
  }
  for (const Setting& setting : kind->settings) {
    text += wrapped("  " + setting.name,
                    fmt::format("{} It takes {}, and the default is {}.", setting.help,
                                setting.expectation(), to_text(setting.fallback)),
                    help_column);
  }
  return wrapped("", fmt::format("{}: {}", kind->name, kind->help), 0) +
         fmt::format(
             "\nIts settings go into a study file, as {{\"{}\": {{\"name\": \"{}\", \"SETTING\": "
             "VALUE}}}}:\n\n{}\n",
             flag.substr(2), kind->name, text.empty() ? "  It has none.\n" : text);
}

std::string help_of(const CLI::App* app, const std::string& /*name*/, CLI::AppFormatMode mode) {
  const auto* const help = std::ranges::find(command_helps, app->get_name(), &CommandHelp::name);
  if (help == command_helps.end()) return list_of_commands();
  const std::string settings = settings_named_by(*app, "--problem", problem_kinds()) +
                               settings_named_by(*app, "--algorithm", producer::algorithm_kinds());
  return settings.empty() ? screen_of(*app, *help, mode == CLI::AppFormatMode::All) : settings;
}

}  // namespace

void use_own_help(CLI::App& app) {
  app.set_help_all_flag("--help-all");
  app.formatter_fn(help_of);
}

}  // namespace brood::cli
