#pragma once

#include <nlohmann/json.hpp>

#include "tests/rig/clips.hpp"

namespace vidweir::testing {

/// An open file or socket.
class Descriptor {
public:
    explicit Descriptor(int number);
    ~Descriptor();
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    [[nodiscard]] int number() const { return number_; }
    /// False if the other side has gone.
    [[nodiscard]] bool send(std::string_view bytes) const;
    /// What is there, after waiting for it; empty at the end.
    [[nodiscard]] std::string receive() const;

private:
    int number_;
};

/// A client of the control socket.
class Control {
public:
    explicit Control(const Folder& folder);

    [[nodiscard]] const Descriptor& socket() const { return socket_; }
    nlohmann::json next_message();
    /// The whole reply.
    nlohmann::json ask(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());
    /// The result. Throws if there is none.
    nlohmann::json call(const std::string& method, const nlohmann::json& parameters = nlohmann::json::object());

private:
    Descriptor socket_;
    std::string input_;
};

/// `vidweir serve`, with this text as config.json.
class Service {
public:
    /// `setup` is shell text that runs first.
    Service(const Folder& folder, const std::string& configuration, const std::string& setup = "true",
            const std::string& arguments = {});

    [[nodiscard]] Control& control() { return *control_; }
    [[nodiscard]] Process& process() { return *process_; }

    nlohmann::json stats(const std::string& stream = "main") { return control_->call("stats", {{"stream", stream}}); }
    void await_state(const std::string& state, const std::string& stream = "main");
    /// Waits until a count in the stats, given as a JSON pointer, has risen by so much.
    void await_more(const std::string& count, int64_t more, const std::string& stream = "main");
    /// The HTTP port, from the log.
    [[nodiscard]] int port() const;
    [[nodiscard]] std::string url(const std::string& path = "") const;
    /// Sends SIGTERM and waits.
    Outcome stop();

private:
    std::optional<Process> process_;
    std::optional<Control> control_;
};

}  // namespace vidweir::testing
