#include "service/http/pictures.hpp"

#include <netinet/tcp.h>
#include <spdlog/spdlog.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "pipeline/media/fragments.hpp"

namespace vidweir {
namespace {

namespace asio = boost::asio;
using Failure = boost::system::error_code;

/// A viewer's end on the HTTP thread. It lives while its timer runs.
class Watch : public std::enable_shared_from_this<Watch> {
public:
    Watch(const asio::any_io_executor& executor, std::chrono::seconds patience)
        : timer_(executor), patience_(patience) {}
    virtual ~Watch() = default;
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;

    void join(Stream& stream, ViewKind kind) {
        viewer_ = std::make_shared<Viewer>(kind, [executor = timer_.get_executor(), weak = weak_from_this()] {
            asio::post(executor, [weak] {
                if (const auto self = weak.lock()) {
                    self->look();
                }
            });
        });
        stream.admit(viewer_);
        note_progress();
    }

protected:
    /// Must lead to `shown` or `leave`.
    virtual void show(Viewer::Picture picture) = 0;
    /// No picture has got through in time, or the stream is gone.
    virtual void give_up() = 0;

    void shown() {
        is_busy_ = false;
        note_progress();
        look();
    }

    void leave() {
        viewer_.reset();
        timer_.cancel();
    }

private:
    void note_progress() {
        if (viewer_) {
            timer_.expires_after(patience_);
            timer_.async_wait([self = shared_from_this()](Failure cancelled) {
                if (!cancelled && self->viewer_) {
                    self->give_up();
                }
            });
        }
    }

    void look() {
        if (viewer_ && viewer_->is_dismissed()) {
            give_up();
        } else if (std::optional<Viewer::Picture> picture = viewer_ && !is_busy_ ? viewer_->take() : std::nullopt) {
            is_busy_ = true;
            show(std::move(*picture));
        }
    }

    asio::steady_timer timer_;
    std::chrono::seconds patience_;
    std::shared_ptr<Viewer> viewer_;
    bool is_busy_ = false;
};

class Still : public Watch {
public:
    Still(const asio::any_io_executor& executor, std::function<void(Response)> respond)
        : Watch(executor, std::chrono::seconds(15)), respond_(std::move(respond)) {}

private:
    void show(Viewer::Picture picture) override {
        leave();
        respond_({200, std::string(content_of(picture.packet)), type_of(ForPicture::Form::still)});
    }

    void give_up() override {
        leave();
        respond_({503, "The stream gave no picture; its state and the log say why.\n"});
    }

    std::function<void(Response)> respond_;
};

class Video : public Watch {
public:
    Video(Line line, ForPicture::Form form, std::function<bool()> pass)
        : Watch(line.socket.get_executor(), std::chrono::seconds(30)),
          line_(std::move(line)),
          form_(form),
          pass_(std::move(pass)) {
        // What the kernel has taken can no longer be skipped, and left alone it takes megabytes.
        const int most_unsent = 64 << 10;
        setsockopt(line_.socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent, sizeof most_unsent);
    }

private:
    void show(Viewer::Picture picture) override {
        if (!pass_()) {
            return give_up();
        }
        try {
            if (form_ == ForPicture::Form::mjpeg) {
                // Browsers show a part once they see the next boundary, so that goes with it.
                own_ = fmt::format("{}Content-Type: image/jpeg\r\nContent-Length: {}\r\n\r\n",
                                   own_.empty() ? "--frame\r\n" : "", content_of(picture.packet).size());
                shared_ = std::move(picture.packet);
                return write({own_, content_of(shared_), "\r\n--frame\r\n"});
            }
            if (!fragments_) {
                fragments_.emplace(picture.layout->video);
            }
            own_ = fragments_->add(picture.packet, picture.follows_gap);
            write({own_});
        } catch (const std::exception& failure) {
            spdlog::error("a viewer was dropped: {}", failure.what());
            give_up();
        }
    }

    void write(const std::array<std::string_view, 3>& parts) {
        asio::async_write(
            line_.socket, std::array{asio::buffer(parts[0]), asio::buffer(parts[1]), asio::buffer(parts[2])},
            [this, self = shared_from_this()](Failure failure, size_t) { failure ? give_up() : shown(); });
    }

    void give_up() override {
        leave();
        Failure ignored;
        line_.socket.close(ignored);
    }

    Line line_;
    ForPicture::Form form_;
    std::function<bool()> pass_;
    std::optional<FragmentWriter> fragments_;
    /// What is being written: bytes made for this viewer, and those that all share.
    std::string own_;
    Packet shared_;
};

}  // namespace

std::string type_of(ForPicture::Form form) {
    constexpr std::array types{"image/jpeg", "multipart/x-mixed-replace; boundary=frame", "video/mp4"};
    return types.at(static_cast<size_t>(form));
}

void await_still(const asio::any_io_executor& executor, Stream& stream, std::function<void(Response)> respond) {
    std::make_shared<Still>(executor, std::move(respond))->join(stream, ViewKind::jpeg);
}

void send_video(Line line, const ForPicture& wanted, std::function<bool()> pass) {
    std::make_shared<Video>(std::move(line), wanted.form, std::move(pass))
        ->join(*wanted.stream, wanted.form == ForPicture::Form::mp4 ? ViewKind::h264 : ViewKind::jpeg);
}

}  // namespace vidweir
