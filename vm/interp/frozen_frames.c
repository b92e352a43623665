/* Packs frames, from the innermost out. The words begin with how far the innermost frame lies from the outermost, and
 * how many slots it has. Then each frame has its method, the instruction that it is at, and two words for each register
 * that is no reference. Its references are its class, which must not be unloaded, and the other registers.
 *
 * Nothing depends on the tier or on where the frames lay. Where compiled code would return to is dropped: a thawed
 * frame returns to the interpreter, as after compiler_discard, which therefore need not find frozen ones. */
#include "vm/interp/frozen_frames.h"

#include "vm/compiler/crossing.h"
#include "vm/objects/object.h"

#include <string.h>

enum { INNERMOST_OFFSET, INNERMOST_SLOTS, FIRST_FRAME };
enum { WORDS_A_FRAME = 2, WORDS_A_SLOT = sizeof(union value) / sizeof(uint32_t) };

/* The registers that a frame needs to go on, with a bit for each that is a reference. */
struct kept_registers {
    uint32_t count;
    const uint32_t *roots;
};

static struct kept_registers kept_by(const struct method *method, const struct instruction *at, bool is_innermost)
{
    static const uint32_t receiver = 1;
    if (instruction_is_stub(at))
        return (struct kept_registers){!(method->access & ACC_STATIC), &receiver};
    const struct translation *translation = method->translation;
    const struct site *site = translation_site(translation, at);
    return (struct kept_registers){is_innermost ? site->live : site->kept, translation->registers <= SITE_INLINE_ROOTS
                                                                               ? &site->roots
                                                                               : wide_pointer(site->roots)};
}

static bool is_reference(struct kept_registers kept, uint32_t index)
{
    return kept.roots[index / 32] >> index % 32 & 1;
}

/* With null arrays it only counts. */
static struct frozen_size pack(const struct activation *activation, jref references, uint32_t *words)
{
    struct frozen_size size = {.words = FIRST_FRAME};
    const struct instruction *at = activation->at;
    for (union value *frame = activation->frame;; frame = frame_caller(frame)) {
        const struct method *method = frame_method(frame);
        if (words) {
            words[size.words] = narrow_pointer(method);
            words[size.words + 1] = narrow_pointer(at);
            array_set_ref(references, (int32_t)size.references, method->holder->mirror);
        }
        size.words += WORDS_A_FRAME;
        size.references++;
        struct kept_registers kept = kept_by(method, at, frame == activation->frame);
        for (uint32_t i = 0; i < kept.count; i++) {
            if (words && is_reference(kept, i))
                array_set_ref(references, (int32_t)size.references, frame[i].ref);
            else if (words)
                memcpy(&words[size.words], &frame[i], sizeof frame[i]);
            size.references += is_reference(kept, i);
            size.words += is_reference(kept, i) ? 0 : WORDS_A_SLOT;
        }
        if (frame == activation->outermost)
            return size;
        at = wide_pointer(frame_header(frame)->call);
    }
}

struct frozen_size frozen_frames_measure(const struct activation *activation)
{
    return pack(activation, 0, NULL);
}

void frozen_frames_pack(const struct activation *activation, jref references, jref words)
{
    uint32_t *start = array_elements(words);
    start[INNERMOST_OFFSET] = (uint32_t)(activation->frame - activation->outermost);
    start[INNERMOST_SLOTS] = (uint32_t)(frame_top_of(activation) - activation->frame);
    pack(activation, references, start);
}

uint32_t frozen_frames_extent(jref words)
{
    const uint32_t *start = array_elements(words);
    return start[INNERMOST_OFFSET] + start[INNERMOST_SLOTS];
}

void frozen_frames_unpack(struct activation *activation, jref references, jref words)
{
    const uint32_t *word = array_elements(words);
    const jref *reference = array_elements(references);
    union value *frame = activation->frame = activation->outermost + word[INNERMOST_OFFSET];
    word += FIRST_FRAME;
    activation->at = wide_pointer(word[1]);
    for (;; frame = frame_caller(frame)) {
        frame_header(frame)->method = word[0];
        frame_header(frame)->resume = stub_address(STUB_RETURN_TO_INTERPRETER);
        struct kept_registers kept = kept_by(wide_pointer(word[0]), wide_pointer(word[1]), frame == activation->frame);
        word += WORDS_A_FRAME;
        reference++;
        for (uint32_t i = 0; i < kept.count; i++) {
            if (is_reference(kept, i)) {
                frame[i] = ref_value(heap_resolve(*reference++));
            } else {
                memcpy(&frame[i], word, sizeof frame[i]);
                word += WORDS_A_SLOT;
            }
        }
        if (frame == activation->outermost)
            return;
        frame_header(frame)->call = word[1];
    }
}
