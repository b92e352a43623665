/* By Nettle: AES with chained blocks and in counter mode, and GHASH, which with the latter makes AES-GCM. */
#include "vm/natives/shortcuts/operands.h"

#include <endian.h>
#include <nettle/aes.h>
#include <nettle/cbc.h>
#include <nettle/ctr.h>
#include <nettle/gcm.h>
#include <nettle/memxor.h>
#include <nettle/nettle-meta.h>
#include <string.h>

#define PROVIDER "com/sun/crypto/provider/"

struct keyed_cipher {
    nettle_cipher_func *crypt;
    union {
        struct aes128_ctx short_key;
        struct aes192_ctx middle_key;
        struct aes256_ctx long_key;
    } context;
};

/* The round keys for encrypting begin with the key itself, in big-endian words. */
static bool take_key(struct keyed_cipher *keyed, jref mode, bool decrypts)
{
    jref cipher = object_in_field(mode, SYMBOL("embeddedCipher"), SYMBOL("L" PROVIDER "SymmetricCipher;"));
    if (!cipher || class_of(cipher)->name != SYMBOL(PROVIDER "AESCrypt"))
        return false;
    jref both_ways = object_in_field(cipher, SYMBOL("sessionK"), SYMBOL("[[I"));
    jref rounds = both_ways && array_length(both_ways) ? array_ref(both_ways, 0) : 0;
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
    (decrypts ? aes->set_decrypt_key : aes->set_encrypt_key)(&keyed->context, (const uint8_t *)key);
    keyed->crypt = decrypts ? aes->decrypt : aes->encrypt;
    return true;
}

static uint8_t *block_in_field(jref mode, const struct symbol *name)
{
    jref block = object_in_field(mode, name, SYMBOL("[B"));
    return block && array_length(block) == AES_BLOCK_SIZE ? shared_elements(block, 0, AES_BLOCK_SIZE, true) : NULL;
}

static bool overlap_in_part(const uint8_t *in, const uint8_t *out, size_t count)
{
    return in != out && in < out + count && out < in + count;
}

static inline struct leaf_attempt crypt_in_chain(const union value *args, bool decrypts)
{
    const uint8_t *in = shared_elements(args[1].ref, args[2].i, args[3].i, false);
    uint8_t *out = shared_elements(args[4].ref, args[5].i, args[3].i, true);
    uint8_t *last_block = block_in_field(args[0].ref, SYMBOL("r"));
    size_t count = (size_t)args[3].i;
    struct keyed_cipher cipher;
    if (!in || !out || !last_block || count % AES_BLOCK_SIZE || overlap_in_part(in, out, count) ||
        !take_key(&cipher, args[0].ref, decrypts))
        return ATTEMPT_FAILED;
    (decrypts ? cbc_decrypt : cbc_encrypt)(&cipher.context, cipher.crypt, AES_BLOCK_SIZE, last_block, count, out, in);
    return ATTEMPT_DONE(args[3]);
}

static struct leaf_attempt encrypt_in_chain(union value *args)
{
    return crypt_in_chain(args, false);
}
SHORTCUT(PROVIDER "CipherBlockChaining", "implEncrypt([BII[BI)I", encrypt_in_chain, SHORTCUT_WRITES | SHORTCUT_REPORTS);

static struct leaf_attempt decrypt_in_chain(union value *args)
{
    return crypt_in_chain(args, true);
}
SHORTCUT(PROVIDER "CipherBlockChaining", "implDecrypt([BII[BI)I", decrypt_in_chain, SHORTCUT_WRITES | SHORTCUT_REPORTS);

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
    if (!in || !out || !counter || !stream || !field || overlap_in_part(in, out, count) ||
        !take_key(&cipher, mode, false))
        return ATTEMPT_FAILED;
    uint32_t *used = &OBJECT_FIELD(uint32_t, mode, field->offset);
    if (*used > AES_BLOCK_SIZE)
        return ATTEMPT_FAILED;
    size_t head = count < AES_BLOCK_SIZE - *used ? count : AES_BLOCK_SIZE - *used,
           tail = (count - head) % AES_BLOCK_SIZE;
    memxor3(out, in, stream + *used, head);
    *used += (uint32_t)head;
    ctr_crypt(&cipher.context, cipher.crypt, AES_BLOCK_SIZE, counter, count - head - tail, out + head, in + head);
    if (tail) {
        ctr_crypt(&cipher.context, cipher.crypt, AES_BLOCK_SIZE, counter, AES_BLOCK_SIZE,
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
