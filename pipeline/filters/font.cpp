#include "pipeline/filters/font.hpp"

#include <fontconfig/fontconfig.h>
#include <raqm.h>

#include <boost/locale/encoding_utf.hpp>
#include <mutex>

#include "pipeline/filters/assets.hpp"
#include "pipeline/support/error.hpp"

namespace vidweir {
namespace {

template <auto release>
struct Releaser {
    void operator()(auto* handle) const { release(handle); }
};
template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, Releaser<release>>;

const FcChar8* letters_of(const std::string& text) {
    return reinterpret_cast<const FcChar8*>(text.c_str());
}

/// The scalable fonts that are installed, nearest first.
Owned<FcFontSet, FcFontSetDestroy> fonts_like(const std::string& name) {
    const Owned<FcPattern, FcPatternDestroy> pattern(FcNameParse(letters_of(name == "sans-serif" ? "sans" : name)));
    if (!pattern) {
        return nullptr;
    }
    FcPatternAddBool(pattern.get(), FC_SCALABLE, FcTrue);
    FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
    FcDefaultSubstitute(pattern.get());
    FcResult result{};
    return Owned<FcFontSet, FcFontSetDestroy>(FcFontSort(nullptr, pattern.get(), FcTrue, nullptr, &result));
}

/// fontconfig offers some font for any name.
bool answers_to(const FcPattern* font, const std::string& name) {
    const std::string family = name.substr(0, name.find(':'));
    const auto is = [&](const FcChar8* other) { return FcStrCmpIgnoreCase(letters_of(family), other) == 0; };
    FcChar8* own = nullptr;
    for (int index = 0; FcPatternGetString(font, FC_FAMILY, index, &own) == FcResultMatch; ++index) {
        if (is(own)) {
            return true;
        }
    }
    return std::ranges::any_of(std::array{"sans", "sans-serif", "serif", "mono", "monospace"},
                               [&](const char* generic) { return is(letters_of(generic)); });
}

}  // namespace

struct Font::State {
    std::mutex mutex;
    Owned<FT_LibraryRec_, FT_Done_FreeType> library;
    Owned<FcFontSet, FcFontSetDestroy> fallbacks;
    /// Null for a file that cannot be used.
    std::map<std::pair<std::string, int>, Owned<FT_FaceRec_, FT_Done_Face>> faces;
    FT_Face own = nullptr;
    std::map<std::tuple<FT_Face, int, unsigned>, std::shared_ptr<const Glyph>> glyphs;
    size_t glyph_bytes = 0;

    FT_Face open(const std::string& path, int index) {
        const auto [entry, is_new] = faces.try_emplace({path, index});
        if (FT_Face face = nullptr; is_new && FT_New_Face(library.get(), path.c_str(), index, &face) == 0) {
            entry->second.reset(face);
        }
        return entry->second && FT_IS_SCALABLE(entry->second) ? entry->second.get() : nullptr;
    }

    FT_Face open(const FcPattern* font) {
        FcChar8* path = nullptr;
        int index = 0;
        FcPatternGetInteger(font, FC_INDEX, 0, &index);
        return FcPatternGetString(font, FC_FILE, 0, &path) == FcResultMatch
                   ? open(reinterpret_cast<const char*>(path), index)
                   : nullptr;
    }

    [[nodiscard]] std::span<FcPattern*> installed() const {
        return fallbacks ? std::span(fallbacks->fonts, fallbacks->nfont) : std::span<FcPattern*>{};
    }

    FT_Face face_for(uint32_t letter) {
        for (const FcPattern* font : FT_Get_Char_Index(own, letter) == 0 ? installed() : std::span<FcPattern*>{}) {
            FcCharSet* letters = nullptr;
            if (FcPatternGetCharSet(font, FC_CHARSET, 0, &letters) == FcResultMatch &&
                FcCharSetHasChar(letters, letter) != 0 && open(font) != nullptr) {
                return open(font);
            }
        }
        return own;
    }

    std::shared_ptr<const Glyph> glyph(FT_Face face, int size, unsigned index) {
        constexpr size_t most_bytes = size_t{16} << 20U;
        if (glyph_bytes > most_bytes) {
            glyphs.clear();
            glyph_bytes = 0;
        }
        std::shared_ptr<const Glyph>& known = glyphs[{face, size, index}];
        if (!known) {
            Glyph drawn;
            if (FT_Load_Glyph(face, index, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) == 0) {
                const FT_Bitmap& bitmap = face->glyph->bitmap;
                drawn.box = {face->glyph->bitmap_left,
                             -face->glyph->bitmap_top,
                             {static_cast<int>(bitmap.width), static_cast<int>(bitmap.rows)}};
                for (ptrdiff_t row = 0; row < drawn.box.size.height; ++row) {
                    std::copy_n(bitmap.buffer + row * bitmap.pitch, bitmap.width, std::back_inserter(drawn.coverage));
                }
            }
            glyph_bytes += sizeof drawn + drawn.coverage.size();
            known = std::make_shared<const Glyph>(std::move(drawn));
        }
        return known;
    }
};

std::shared_ptr<const Asset> Font::named(const std::string& name) {
    const AssetReader read = [](const std::string& it) -> std::shared_ptr<const Asset> {
        return std::make_shared<Font>(it);
    };
    return names_font_file(name) ? asset_from_file(name, read) : asset_named(name, read);
}

Font::Font(const std::string& name) : state_(std::make_unique<State>()) {
    FT_Library library = nullptr;
    if (FT_Init_FreeType(&library) != 0) {
        throw std::bad_alloc();
    }
    state_->library.reset(library);
    const bool is_file = names_font_file(name);
    state_->fallbacks = fonts_like(is_file ? "sans" : name);
    if (is_file) {
        state_->own = state_->open(name, 0);
    } else if (!state_->installed().empty() && answers_to(state_->installed().front(), name)) {
        state_->own = state_->open(state_->installed().front());
    }
    if (state_->own == nullptr && is_file) {
        throw UsageError("'{}' is not a font that can be scaled; give a .ttf or .otf file", name);
    }
    if (state_->own == nullptr) {
        throw UsageError("the font {} is not installed; 'fc-list : family' lists those that are", shown(name));
    }
}

Font::~Font() = default;

Font::Line Font::set(std::string_view text, int size) const {
    const std::scoped_lock lock(state_->mutex);
    FT_Set_Pixel_Sizes(state_->own, 0, size);
    const auto pixels = [](int64_t sixty_fourths) {
        return static_cast<int>(divide_down<int64_t>(sixty_fourths + 32, 64));
    };
    const int baseline = pixels(state_->own->size->metrics.ascender);
    Line line{{0, std::max(1, baseline - pixels(state_->own->size->metrics.descender))}};

    std::basic_string<uint32_t> letters =
        boost::locale::conv::utf_to_utf<uint32_t>(text.data(), text.data() + text.size());
    std::erase(letters, '\r');
    std::ranges::replace_if(letters, [](uint32_t letter) { return letter < ' '; }, ' ');
    const Owned<raqm_t, raqm_destroy> shaper(raqm_create());
    if (letters.empty() || !shaper || !raqm_set_text(shaper.get(), letters.data(), letters.size())) {
        return line;
    }
    for (size_t index = 0; index < letters.size(); ++index) {
        FT_Face face = state_->face_for(letters[index]);
        if (std::cmp_not_equal(face->size->metrics.y_ppem, size)) {
            FT_Set_Pixel_Sizes(face, 0, size);
        }
        raqm_set_freetype_face_range(shaper.get(), face, index, 1);
    }
    if (!raqm_layout(shaper.get())) {
        throw UsageError("the text {} cannot be laid out; try another font", shown(text));
    }
    size_t count = 0;
    const raqm_glyph_t* shaped = raqm_get_glyphs(shaper.get(), &count);
    int64_t pen = 0;
    for (const raqm_glyph_t& each : std::span(shaped, count)) {
        // Nothing so far along can be on any picture.
        if (pixels(pen) < max_frame_side) {
            const std::shared_ptr<const Glyph> glyph = state_->glyph(each.ftface, size, each.index);
            line.marks.push_back(
                {glyph, pixels(pen + each.x_offset) + glyph->box.x, baseline - pixels(each.y_offset) + glyph->box.y});
            pen += each.x_advance;
        }
    }
    line.size.width = pixels(pen);
    return line;
}

}  // namespace vidweir
