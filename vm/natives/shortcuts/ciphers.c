/* The two halves of AES-GCM, by Nettle: AES in counter mode, and GHASH. */
#include "vm/natives/shortcuts/operands.h"

#include <endian.h>
#include <nettle/aes.h>
#include <nettle/ctr.h>
#include <nettle/gcm.h>
#include <nettle/memxor.h>
#include <nettle/nettle-meta.h>
#include <string.h>

#define PROVIDER "com/sun/crypto/provider/"

struct keyed_cipher {
    nettle_cipher_func *encrypt;
    union {
        struct aes128_ctx short_key;
        struct aes192_ctx middle_key;
        struct aes256_ctx long_key;
    } context;
};

/* The round keys for encrypting begin with the key itself, in big-endian words. */
static bool take_key(struct keyed_cipher *keyed, jref cipher)
{
    if (!cipher || class_of(cipher)->name != SYMBOL(PROVIDER "AESCrypt"))
        return false;
    jref rounds = object_in_field(cipher, SYMBOL("K"), SYMBOL("[I"));
    int32_t length = rounds ? array_length(rounds) : 0;
    const struct nettle_cipher *aes = length == 44   ? &nettle_aes128
                                      : length == 52 ? &nettle_aes192
                                      : length == 60 ? &nettle_aes256
                                                     : NULL;
    if (!aes)
        return false;
    uint32_t key[AES256_KEY_SIZE / sizeof(uint32_t)];
    for (size_t i = 0; i < COUNT_OF(key); i++)
        key[i] = htobe32(((const uint32_t *)array_elements(rounds))[i]);
    aes->set_encrypt_key(&keyed->context, (const uint8_t *)key);
    keyed->encrypt = aes->encrypt;
    return true;
}

static uint8_t *block_in_field(jref mode, const struct symbol *name)
{
    jref block = object_in_field(mode, name, SYMBOL("[B"));
    return block && array_length(block) == AES_BLOCK_SIZE ? shared_elements(block, 0, AES_BLOCK_SIZE, true) : NULL;
}

/* What is left of the last block of the key stream comes first. */
static struct leaf_attempt crypt_by_counter(union value *args)
{
    jref mode = args[0].ref;
    const uint8_t *in = shared_elements(args[1].ref, args[2].i, args[3].i, false);
    uint8_t *out = shared_elements(args[4].ref, args[5].i, args[3].i, true);
    uint8_t *counter = block_in_field(mode, SYMBOL("counter")),
            *stream = block_in_field(mode, SYMBOL("encryptedCounter"));
    const struct field *field = field_named(mode, SYMBOL("used"), SYMBOL("I"));
    size_t count = (size_t)args[3].i;
    struct keyed_cipher cipher;
    if (!in || !out || !counter || !stream || !field || (in != out && in < out + count && out < in + count) ||
        !take_key(&cipher, object_in_field(mode, SYMBOL("embeddedCipher"), SYMBOL("L" PROVIDER "SymmetricCipher;"))))
        return ATTEMPT_FAILED;
    uint32_t *used = &OBJECT_FIELD(uint32_t, mode, field->offset);
    if (*used > AES_BLOCK_SIZE)
        return ATTEMPT_FAILED;
    size_t head = count < AES_BLOCK_SIZE - *used ? count : AES_BLOCK_SIZE - *used,
           tail = (count - head) % AES_BLOCK_SIZE;
    memxor3(out, in, stream + *used, head);
    *used += (uint32_t)head;
    ctr_crypt(&cipher.context, cipher.encrypt, AES_BLOCK_SIZE, counter, count - head - tail, out + head, in + head);
    if (tail) {
        ctr_crypt(&cipher.context, cipher.encrypt, AES_BLOCK_SIZE, counter, AES_BLOCK_SIZE,
                  memset(stream, 0, AES_BLOCK_SIZE), stream);
        memxor3(out + count - tail, in + count - tail, stream, tail);
        *used = (uint32_t)tail;
    }
    return ATTEMPT_DONE(args[3]);
}
SHORTCUT(PROVIDER "CounterMode", "implCrypt([BII[BI)I", crypt_by_counter, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static void swap_halves(void *to, const void *from)
{
    for (size_t i = 0; i < GCM_BLOCK_SIZE / sizeof(uint64_t); i++)
        ((uint64_t *)to)[i] = __builtin_bswap64(((const uint64_t *)from)[i]);
}

/* Nettle gets the hash's key by having a cipher encrypt a block, so this is one that gives it. */
static void give_subkey(const void *subkey, size_t length, uint8_t *block, const uint8_t *unused)
{
    (void)length;
    (void)unused;
    swap_halves(block, subkey);
}

static struct leaf_attempt hash_blocks(union value *args)
{
    int64_t bytes = (int64_t)args[2].i * GCM_BLOCK_SIZE;
    const uint8_t *blocks = shared_elements(args[0].ref, args[1].i, bytes, false);
    void *state = shared_elements(args[3].ref, 0, 2, true), *subkey = shared_elements(args[4].ref, 0, 2, false);
    if (!blocks || !state || !subkey)
        return ATTEMPT_FAILED;
    struct gcm_key key;
    struct gcm_ctx context = {0};
    gcm_set_key(&key, subkey, give_subkey);
    swap_halves(&context.x, state);
    gcm_update(&context, &key, (size_t)bytes, blocks);
    swap_halves(state, &context.x);
    return ATTEMPT_DONE(NO_VALUE);
}
SHORTCUT(PROVIDER "GHASH", "processBlocks([BII[J[J)V", hash_blocks, SHORTCUT_WRITES | SHORTCUT_REPORTS);
