#include "service/command_line.hpp"

#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "pipeline/media/location.hpp"
#include "pipeline/support/error.hpp"
#include "pipeline/support/names.hpp"
#include "service/commands.hpp"
#include "service/compile_helper.hpp"
#include "service/configuration/configuration.hpp"
#include "service/configuration/environment.hpp"
#include "service/configuration/shard.hpp"

namespace vidweir {
namespace {

/// An option whose value is one of a few names.
template <class Value, class Target>
void add_choice(CLI::App& command, const std::string& name, const std::string& help,
                const std::vector<std::pair<std::string, Value>>& choices, Target& target) {
    std::vector<std::string> names;
    std::ranges::transform(choices, std::back_inserter(names), [](const auto& choice) { return choice.first; });
    const auto take = [=, &target](const std::string& typed) {
        const auto found = std::ranges::find(names, typed);
        if (found == names.end()) {
            throw UsageError("{}: '{}' is not allowed; {}", name, typed, suggest(typed, names));
        }
        target = choices[found - names.begin()].second;
    };
    command.add_option_function<std::string>(name, take, help)->type_name(fmt::format("{}", fmt::join(names, "|")));
}

/// An option that may be repeated, each time with a key and a value.
CLI::Option* add_pairs(CLI::App& command, const std::string& name, const std::string& help, Options& target) {
    const auto take = [name, &target](const std::vector<std::string>& pairs) {
        for (const std::string& pair : pairs) {
            const size_t equals = pair.find('=');
            if (equals == std::string::npos || equals == 0) {
                throw UsageError("{}: '{}' is not allowed; write KEY=VALUE", name, pair);
            }
            target[pair.substr(0, equals)] = pair.substr(equals + 1);
        }
    };
    return command.add_option_function<std::vector<std::string>>(name, take, help)
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

CLI::App& add_job_command(CLI::App& app, const std::string& name, const std::string& help, commands::Job& job) {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("INPUT", job.input.url, "A file, a picture, an address, or - for a pipe")->required();
    command.add_option("--filters", job.filters, "Such as scale=1280:720,blur=sigma=1, or a JSON list")
        ->type_name("CHAIN");
    command.add_option("--pix-fmt", job.output.pixel_format, "The output's pixel format, by FFmpeg's name");
    std::vector<std::pair<std::string, Matrix>> matrices;
    for (const std::string& matrix : matrix_choices()) {
        matrices.emplace_back(matrix, matrix_named(matrix).value());
    }
    add_choice(command, "--matrix", "The output's colour matrix", matrices, job.recipe.matrix);
    add_choice<Range>(command, "--range", "The output's range", {{"limited", Range::limited}, {"full", Range::full}},
                      job.recipe.range);
    add_choice<ChromaUpsampling>(command, "--chroma", "How chroma is upsampled; bilinear by default",
                                 {{"bilinear", ChromaUpsampling::bilinear}, {"nearest", ChromaUpsampling::nearest}},
                                 job.recipe.upsampling);
    command.add_option("--codec", job.output.codec, "FFmpeg's encoder; by default the format's own");
    add_pairs(command, "--codec-option", "For the encoder, or else the muxer", job.output.options);
    command.add_option("--format", job.output.format, "FFmpeg's muxer; by default the one for the output's ending");
    command.add_option("--input-format", job.input.format,
                       "FFmpeg's demuxer or device, such as v4l2, rawvideo or lavfi");
    add_pairs(command, "--input-option", "For the demuxer or device", job.input.options);
    command
        .add_option("--frames", job.input.frames,
                    name == "bench" ? "How many frames are timed" : "Stop after so many frames")
        ->type_name("N")
        ->check(CLI::Range(int64_t{1}, int64_t{1} << 40U).description(""));
    command.add_option("--device", job.device, "The OpenCL device; auto takes a GPU if there is one")
        ->type_name("auto|gpu|cpu|INDEX|NAME");
    return command;
}

void add_serve_command(CLI::App& app, commands::ServeArguments& given) {
    CLI::App& serve = *app.add_subcommand("serve", "Run streams, which can be changed through the control socket");
    CLI::Option* file = serve.add_option("CONFIG", given.file, "A JSON file");
    for (CLI::Option* option :
         {serve.add_option("--input", given.input, "Without a file: an address, a device, a file, or test:"),
          serve.add_option("--input-format", given.input_format,
                           "FFmpeg's demuxer or device, such as x11grab or rawvideo"),
          add_pairs(serve, "--input-option", "For the demuxer or device", given.input_options),
          serve.add_flag("--skip-unchanged", given.skip_unchanged, "Leave out frames that equal the one before"),
          serve.add_option("--filters", given.filters, "Its chain"),
          serve.add_option("--output", given.outputs, "An address or a file; may be repeated")->allow_extra_args(false),
          serve.add_option("--socket", given.socket, "The control socket")->default_val(usual_socket()),
          serve
              .add_option("--listen", given.listen,
                          "For the console and HTTP; tokens come from VIDWEIR_TOKEN and VIDWEIR_VIEW_TOKEN")
              ->type_name("HOST:PORT"),
          serve.add_option("--device", given.device, "The OpenCL device")}) {
        option->excludes(file);
    }
    serve.add_option("--shard", given.shard, "Run only this share of the file's streams, counted from 0")
        ->type_name("I/N")
        ->needs(file);
    serve.callback([&] { commands::serve(given); });
}

/// Addresses may name variables, so that their secrets need not show in a list of processes.
commands::Job with_variables(commands::Job job) {
    for (std::string* url : {&job.input.url, &job.output.url}) {
        std::error_code ignored;
        *url = std::filesystem::exists(*url, ignored) ? *url : expanded(*url);
    }
    const auto variable = [](const char* name) {
        return std::string(std::getenv(name) != nullptr ? std::getenv(name) : "");
    };
    if (const std::string user = variable("VIDWEIR_USER"), password = variable("VIDWEIR_PASSWORD");
        is_remote(job.input.url) && !(user + password).empty()) {
        job.input.url = with_credentials(job.input.url, user, password).value_or(job.input.url);
    }
    return job;
}

std::string version_text() {
    const std::string versions = fmt::format("vidweir {} (FFmpeg {})", VIDWEIR_VERSION, ffmpeg_version());
    try {
        const DeviceDescription device = choose_device(list_devices(), "auto");
        return fmt::format("{}\ndevice: {} ({}, driver {})", versions, device.name, device.type, device.driver);
    } catch (const Error& failure) {
        return fmt::format("{}\n{}", versions, failure.what());
    }
}

/// The mistake in a call that has words left over, which CLI11 only lists.
void refuse_strays(const CLI::App& app, std::span<const char* const> arguments) {
    const std::vector<std::string> strays = app.remaining(true);
    if (strays.empty()) {
        return;
    }
    std::vector<std::string> names;
    if (app.get_subcommands().empty()) {
        for (const CLI::App* command :
             app.get_subcommands([](const CLI::App* it) { return !it->get_group().empty(); })) {
            names.push_back(command->get_name());
        }
        throw UsageError("unknown command '{}'; {}", strays[0], suggest(strays[0], names));
    }
    const CLI::App& command = *app.get_subcommands().front();
    for (const CLI::Option* option : command.get_options()) {
        names.push_back(option->get_name());
    }
    const std::map<std::string, std::string> from_ffmpeg{{"-vf", "--filters"},
                                                         {"-y", "--overwrite"},
                                                         {"-c:v", "--codec"},
                                                         {"-f", "--format"},
                                                         {"-pix_fmt", "--pix-fmt"}};
    // CLI11 has split such a word into letters by now.
    const auto habit = std::ranges::find_if(arguments, [&](const char* word) { return from_ffmpeg.contains(word); });
    const std::string typed = habit != arguments.end() ? *habit : strays[0].substr(0, strays[0].find('='));
    throw UsageError("{} does not take '{}'; {}", command.get_name(), typed,
                     suggest(habit != arguments.end() ? from_ffmpeg.at(typed) : typed, names,
                             fmt::format("see 'vidweir {} --help'", command.get_name())));
}

}  // namespace

void run_command_line(int count, const char* const* arguments) {
    CLI::App app("Converts and filters video in fused OpenCL kernels.", "vidweir");
    app.require_subcommand(1)->fallthrough();
    app.set_version_flag("--version", version_text);
    app.add_flag_callback("-v,--verbose", [] { spdlog::set_level(spdlog::level::debug); }, "Log FFmpeg's messages too");
    app.add_flag_callback("-q,--quiet", [] { spdlog::set_level(spdlog::level::warn); }, "Log only trouble");

    commands::Job job;
    bool as_json = false;
    const auto add_json_flag = [&](CLI::App& command) { command.add_flag("--json", as_json, "Print JSON"); };

    CLI::App& convert = add_job_command(app, "convert", "Convert one input, keeping every frame", job);
    convert.add_option("OUTPUT", job.output.url, "A file, numbered pictures (frame-%04d.png), an address, or -")
        ->required();
    convert
        .add_option("--results", job.results,
                    "Where what measuring filters find is written, as JSON lines; - is standard output")
        ->type_name("FILE");
    convert.add_flag("--overwrite", job.output.overwrite, "Replace the output if it exists");
    convert.add_flag("--salvage", job.input.salvage, "Convert what there is of an input that breaks off");
    convert.add_option("--decoder", job.input.decoder, "What decodes the video")
        ->check(CLI::IsMember(decoder_choices()));
    convert
        .add_option("--timeout", job.input.timeout_seconds, "Seconds for which an address may be silent; 15 by default")
        ->check(CLI::Range(0.1, 3600.0))
        ->type_name("SECONDS");
    convert.callback([&] { commands::convert(with_variables(job)); });

    commands::ServeArguments serve_arguments;
    add_serve_command(app, serve_arguments);

    std::string socket = usual_socket();
    std::string method;
    std::string parameters = "{}";
    CLI::App& ctl = *app.add_subcommand("ctl", "Call a control method of a running service, and print the result");
    ctl.add_option("METHOD", method, "Such as streams.list")->required();
    ctl.add_option("PARAMS_JSON", parameters, R"(Such as {"stream":"main"})");
    ctl.add_option("--socket", socket, "The control socket")->capture_default_str();
    ctl.callback([&] { commands::ctl(socket, method, parameters); });

    std::string file;
    int shards = 1;
    CLI::App& check = *app.add_subcommand("check", "Check a configuration without running it");
    check.add_option("CONFIG", file)->required();
    check.add_option("--shards", shards, "Check it as so many shards would run it, and list their streams")
        ->type_name("N")
        ->check(CLI::Range(1, Shard::most).description(""));
    check.callback([&] { commands::check(file, shards); });
    app.add_subcommand("schema", "Print the configuration's JSON Schema")->callback(commands::schema);

    app.add_subcommand(compile_command)
        ->group("")
        ->callback([&] { compile_from_input(job.device); })
        ->add_option("DEVICE", job.device);

    std::string filter_name;
    CLI::App& filters = *app.add_subcommand("filters", "List the filters with their parameters, ranges and defaults");
    filters.add_option("NAME", filter_name, "Only this one");
    add_json_flag(filters);
    const CLI::Option* markdown = filters.add_flag("--markdown")->description("Print the whole reference");
    filters.callback([&] { *markdown ? commands::filter_reference() : commands::filters(filter_name, as_json); });

    add_json_flag(
        *app.add_subcommand("devices", "List the OpenCL devices")->callback([&] { commands::devices(as_json); }));

    bool with_source = false;
    CLI::App& explain = add_job_command(app, "explain", "Show the passes that a conversion would run", job);
    explain.add_flag("--source", with_source, "Print the OpenCL source too");
    explain.callback([&] { commands::explain(with_variables(job), with_source); });

    add_json_flag(*add_job_command(app, "bench", "Time the filters on an input's first frames", job).callback([&] {
        commands::bench(with_variables(job), as_json);
    }));

    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& request) {
        app.exit(request);
    } catch (const CLI::ParseError& mistake) {
        refuse_strays(app, {arguments, static_cast<size_t>(count)});
        const auto chosen = app.get_subcommands();
        throw UsageError("{}; see 'vidweir {}--help'", mistake.what(),
                         chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
}

}  // namespace vidweir
