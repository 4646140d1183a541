#pragma once

#include <deque>

#include "pipeline/compute/executor.hpp"
#include "pipeline/filters/bitmap.hpp"
#include "service/library/options.hpp"

namespace vidweir {

/// What stands behind a `vidweir_converter`. A change that throws alters nothing.
class FrameConverter {
public:
    FrameConverter(ConverterSettings settings, const std::string& filters);

    [[nodiscard]] const Plan& plan() const { return executor_->plan(); }
    [[nodiscard]] const FramePool& pool() const { return executor_->device()->pool(); }

    void convert(const Frame& input, const Frame& output);
    void convert_damage(const Frame& input, const Frame& output, std::span<const Rectangle> damage);
    void submit(const Frame& input, const Frame& output);
    void collect();
    const std::string& results();

    void set_filters(const std::string& filters);
    void set_value(const std::string& id, const std::string& name, const std::string& value);
    void set_picture(const std::string& name, std::shared_ptr<const Bitmap> picture);

    using Pictures = std::map<std::string, std::shared_ptr<const Bitmap>>;

private:
    void install(const Json& description, const Pictures& pictures);
    /// After a failure, it is made afresh on a device that works.
    Executor& executor();
    void finish(PendingFrame frame);

    ConverterSettings settings_;
    Chain chain_;
    Pictures pictures_;
    std::unique_ptr<Executor> executor_;
    /// Whether the filters have changed since the last frame, or that has failed, so that no output is right in any
    /// part.
    bool is_stale_ = false;
    std::vector<Finding> findings_;
    std::string results_;
    std::deque<PendingFrame> pending_;
};

}  // namespace vidweir
