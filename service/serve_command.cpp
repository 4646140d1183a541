#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>

#include <boost/asio/posix/stream_descriptor.hpp>

#include "pipeline/compute/checked_device.hpp"
#include "pipeline/support/error.hpp"
#include "service/commands.hpp"
#include "service/compile_helper.hpp"
#include "service/configuration/document_file.hpp"
#include "service/control/reports.hpp"
#include "service/control/socket_server.hpp"
#include "service/http/server.hpp"
#include "service/logging.hpp"

namespace vidweir::commands {
namespace {

namespace asio = boost::asio;

/// Blocks the signals in this thread and all that it starts, and returns a descriptor that they can be read from. No
/// handler is involved, so none that an OpenCL driver installs can get in the way.
int take_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGPIPE, SIGXFSZ, SIGINT, SIGTERM, SIGHUP}) {
        sigaddset(&signals, number);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    sigdelset(&signals, SIGPIPE);
    sigdelset(&signals, SIGXFSZ);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/// A name lookup or a compilation cannot be interrupted, and neither is a reason to miss the deadline for stopping.
void exit_soon_at_the_latest() {
    std::thread([] {
        std::this_thread::sleep_for(std::chrono::milliseconds(2500));
        spdlog::warn("stopping without waiting for what is stuck");
        std::_Exit(0);
    }).detach();
}

/// The usual soft limit is less than viewers, clients and outputs can come to.
void allow_all_descriptors() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/// As a variable, so that its value is masked like any other, and is never part of the document.
/// An empty token is passed on to be refused, since it is most likely a mistake.
void take_variable(Json& object, const char* key, const char* variable, bool may_be_empty = false) {
    if (const char* value = std::getenv(variable); value != nullptr && (*value != '\0' || !may_be_empty)) {
        object[key] = fmt::format("${{{}}}", variable);
    }
}

Json input_for(const ServeArguments& arguments) {
    Json input{{"url", arguments.input}};
    if (!arguments.input_format.empty()) {
        input["format"] = arguments.input_format;
    }
    for (const auto& [key, value] : arguments.input_options) {
        input["options"][key] = value;
    }
    if (arguments.skip_unchanged) {
        input["skip_unchanged"] = true;
    }
    take_variable(input, "user", "VIDWEIR_USER", true);
    take_variable(input, "password", "VIDWEIR_PASSWORD", true);
    return input;
}

Json document_for(const ServeArguments& arguments) {
    Json stream{{"input", input_for(arguments)}, {"filters", arguments.filters}};
    for (const std::string& url : arguments.outputs) {
        stream["outputs"].push_back({{"url", url}});
    }
    Json document{
        {"streams", {{"main", stream}}}, {"device", arguments.device}, {"control", {{"socket", arguments.socket}}}};
    if (arguments.listen) {
        document["http"]["listen"] = *arguments.listen;
        take_variable(document["http"], "token", "VIDWEIR_TOKEN");
        take_variable(document["http"], "view_token", "VIDWEIR_VIEW_TOKEN");
    }
    return document;
}

class Service {
public:
    Service(const Configuration& configuration, std::optional<std::filesystem::path> file, Shard shard)
        : signals_(context_, take_signals()),
          socket_(std::in_place, context_, configuration.socket, switchboard_),
          fleet_([choice = configuration.device] { return compile_in_children(open_checked_device(choice)); },
                 {[this](const auto&... news) { switchboard_.publish(state_event(news...)); },
                  [this](const auto&... news) { switchboard_.publish(result_event(news...)); }}),
          controlled_{fleet_, governor_, std::move(file), shard} {
        if (configuration.http) {
            http_.emplace(context_, *configuration.http, switchboard_, controlled_);
        }
        const std::shared_ptr<Device> device = fleet_.keeper().device();
        const bool fell_back = configuration.device == "auto" && device->description().type != "gpu";
        spdlog::info("{}using {}; the control socket is {}", fell_back ? "no GPU was found, so " : "",
                     describe(*device), configuration.socket);
        if (shard.count > 1) {
            spdlog::info("streams in shard {}/{}: {}", shard.index, shard.count, configuration.streams.size());
        }
        fleet_.apply(configuration);
        if (http_) {
            spdlog::info("the console is at {}", http_->url());
        }
    }

    void run() {
        await_signal();
        govern();
        context_.run();
        exit_soon_at_the_latest();
        socket_.reset();
        http_.reset();
        // Outputs are finished now, in case a change that is under way takes too long.
        for (const auto& stream : fleet_.view().streams) {
            stream->stop();
        }
        switchboard_.close();
    }

private:
    void await_signal() {
        signals_.async_read_some(asio::buffer(&signal_, sizeof signal_), [this](boost::system::error_code, size_t) {
            if (signal_.ssi_signo != SIGHUP) {
                return context_.stop();
            }
            switchboard_.queue([this] {
                try {
                    spdlog::info("reloaded; streams that changed: {}", reload(controlled_)["changed"].dump());
                } catch (const std::exception& failure) {
                    spdlog::error("not reloaded, so all stays as it was: {}", failure.what());
                }
            });
            await_signal();
        });
    }

    void govern() {
        governor_.review(fleet_.view().streams);
        timer_.expires_after(Governor::period);
        timer_.async_wait([this](boost::system::error_code) { govern(); });
    }

    asio::io_context context_;
    asio::posix::stream_descriptor signals_;
    signalfd_siginfo signal_{};
    asio::steady_timer timer_{context_};
    Switchboard switchboard_{context_, controlled_};
    std::optional<SocketServer> socket_;
    std::optional<HttpServer> http_;
    Fleet fleet_;
    Governor governor_;
    Controlled controlled_;
};

}  // namespace

void serve(const ServeArguments& arguments) {
    if (arguments.file.has_value() == !arguments.input.empty()) {
        throw UsageError("serve needs a configuration file or --input; see 'vidweir serve --help'");
    }
    const Shard shard = arguments.shard ? Shard::from_text(*arguments.shard) : Shard{};
    const Configuration configuration =
        read_configuration(arguments.file ? shard.share_of(load_document(*arguments.file)) : document_for(arguments));
    log_with_times();
    let_launches_overlap();
    allow_all_descriptors();
    Service(configuration, arguments.file, shard).run();
    spdlog::info("stopped");
}

void check(const std::string& file, int shards) {
    const std::vector<Json> shares = Shard::shares_of(load_document(file), shards);
    size_t count = 0;
    for (int index = 0; index < shards; ++index) {
        const Configuration configuration = read_configuration(shares[index]);
        socket_endpoint(configuration.socket);
        count += configuration.streams.size();
        if (shards > 1) {
            std::string names;
            for (const auto& [name, settings] : configuration.streams) {
                names += " " + name;
            }
            fmt::print("{}/{}:{}\n", index, shards, names);
        }
    }
    fmt::print("{} is valid: {} stream{}\n", file, count, count == 1 ? "" : "s");
}

void schema() {
    fmt::print("{}\n", configuration_schema().dump(2));
}

}  // namespace vidweir::commands
