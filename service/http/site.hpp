#pragma once

#include <variant>

#include "service/control/methods.hpp"
#include "service/http/exchange.hpp"

namespace vidweir {

/// The request is for the control methods.
struct ForControl {
    Role role = Role::watcher;
};

/// The request is for a stream's picture.
struct ForPicture {
    enum class Form : uint8_t { still, mjpeg, mp4 };

    std::shared_ptr<Stream> stream;
    Form form = Form::still;
};

/// What each path is, and who may have it.
class Site {
public:
    explicit Site(const Controlled& controlled) : controlled_(controlled) {}

    using Verdict = std::variant<Response, ForControl, ForPicture>;
    Verdict route(const Request& request);

    /// Tells whether the request would still have the role that it has now, since tokens can change.
    [[nodiscard]] std::function<bool()> pass_for(const Request& request) const;

private:
    Response readiness();
    [[nodiscard]] Verdict picture(const std::string& path) const;

    const Controlled& controlled_;
    bool was_ready_ = false;
};

}  // namespace vidweir
