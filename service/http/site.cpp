#include "service/http/site.hpp"

#include "service/http/access.hpp"
#include "service/http/metrics.hpp"

namespace vidweir {

/// The text of each file in service/console/, by its name.
const std::map<std::string_view, std::string_view>& console_files();

namespace {

std::optional<Response> console_file(const std::string& path) {
    static const std::map<std::string, std::string> types{
        {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
    const auto file = console_files().find(path == "/" ? "index.html" : std::string_view(path).substr(1));
    if (file == console_files().end()) {
        return std::nullopt;
    }
    return Response{200,
                    std::string(file->second),
                    types.at(std::filesystem::path(file->first).extension()) + "; charset=utf-8",
                    {{"Content-Security-Policy",
                      "default-src 'self'; img-src 'self' blob:; media-src 'self' blob:; base-uri 'none'; "
                      "form-action 'none'; frame-ancestors 'none'"}}};
}

Response refusal(int status, std::string reason, std::pair<std::string, std::string> field) {
    Response response{status, std::move(reason)};
    response.fields.push_back(std::move(field));
    return response;
}

}  // namespace

Site::Verdict Site::route(const Request& request) {
    const std::shared_ptr<const Configuration> configuration = controlled_.fleet.configuration();
    const std::string path = request.path();
    if (std::optional<Response> refused = refuse_foreign(request, configuration->http.value())) {
        return *refused;
    }
    if (!path.starts_with('/')) {
        return Response{400, "A path starts with a slash.\n"};
    }
    if (request.method != "GET" && request.method != "HEAD" && (request.method != "POST" || path != "/rpc")) {
        return refusal(405, "This path does not take that method.\n", {"Allow", path == "/rpc" ? "POST" : "GET, HEAD"});
    }
    if (path == "/healthz" || path == "/readyz") {
        // Some drivers come back only in a new process, which is what a failed probe brings about.
        if (!controlled_.fleet.keeper().fault().empty()) {
            return Response{503, "the OpenCL device is lost\n"};
        }
        return path == "/healthz" ? Response{200, "ok\n"} : readiness();
    }
    if (std::optional<Response> file = console_file(path)) {
        return *file;
    }
    const std::optional<Role> role = role_of(request, *configuration->http);
    if (!role) {
        return refusal(401, "Give the token as 'Authorization: Bearer TOKEN'. Only the view token can go in ?token=.\n",
                       {"WWW-Authenticate", "Bearer"});
    }
    if (path == "/rpc") {
        return ForControl{*role};
    }
    if (path == "/metrics") {
        return Response{200, metrics_of(controlled_), "text/plain; version=0.0.4; charset=utf-8"};
    }
    return picture(path);
}

std::function<bool()> Site::pass_for(const Request& request) const {
    const auto role = [&fleet = controlled_.fleet, request] { return role_of(request, *fleet.configuration()->http); };
    return [role, first = role()] { return role() == first; };
}

Response Site::readiness() {
    // A camera that is down is no reason to take the others out of service, and nor is one that is added later.
    was_ready_ = was_ready_ || std::ranges::none_of(controlled_.fleet.view().streams, [](const auto& stream) {
                     return stream->condition() == Condition{};
                 });
    return was_ready_ ? Response{200, "ok\n"} : Response{503, "starting\n"};
}

Site::Verdict Site::picture(const std::string& path) const {
    using enum ForPicture::Form;
    for (const auto& stream : controlled_.fleet.view().streams) {
        for (const auto& [name, form] :
             {std::pair{"snapshot.jpg", still}, {"stream.mjpg", mjpeg}, {"stream.mp4", mp4}}) {
            if (path == "/streams/" + stream->name() + "/" + name) {
                return ForPicture{stream, form};
            }
        }
    }
    return Response{404, "Nothing is here. Pictures are at /streams/NAME/snapshot.jpg, stream.mjpg and stream.mp4.\n"};
}

}  // namespace vidweir
