#pragma once

#include "tests/rig/peers.hpp"

namespace vidweir::testing {

struct Fetched {
    int status = 0;
    std::string type;
    std::string body;
};

/// `options` are curl's.
Fetched fetch(const std::string& url, const std::string& options = {});
Fetched post(const std::string& url, const nlohmann::json& body, const std::string& options = {});

/// A response that is read only when the test says so.
class RawClient {
public:
    /// `fields` are whole header lines.
    RawClient(int port, const std::string& path, const std::string& fields = {});

    [[nodiscard]] const Descriptor& socket() const { return socket_; }
    /// Both throw at the end of the response.
    std::string take(size_t count);
    std::string take_through(const std::string& mark);
    std::string next_jpeg();

private:
    void read_more();

    Descriptor socket_;
    std::string input_;
};

/// Headless Chromium, driven through WebDriver. Elements are named by CSS selectors, and waited for.
class Browser {
public:
    Browser();
    ~Browser();
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;

    void open(const std::string& url);
    /// The value of a JavaScript expression, in which `$` finds an element.
    nlohmann::json value_of(const std::string& expression);
    void await(const std::string& condition);
    void click(const std::string& selector);
    void type(const std::string& selector, const std::string& keys);
    /// With the mouse, between two points that are given as shares of the element's width and height.
    void drag(const std::string& selector, std::array<double, 2> from, std::array<double, 2> to);

    // WebDriver's names for keys.
    static constexpr const char* enter = "\ue007";
    static constexpr const char* end = "\ue010";
    static constexpr const char* select_all = "\ue009a\ue000";

private:
    nlohmann::json command(const std::string& path, const nlohmann::json& parameters);
    std::string element(const std::string& selector);

    Folder folder_;
    std::string address_;
    std::optional<Process> driver_;
};

}  // namespace vidweir::testing
