#include "base/arena.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Each allocation is its own heap block, so the sanitizers see its bounds.
typedef struct Block {
    struct Block *older, *newer;
    alignas(max_align_t) unsigned char data[];
} Block;

static bool compute_block_size(size_t count, size_t size, size_t *bytes) {
    return !ckd_mul(bytes, count, size) && !ckd_add(bytes, *bytes, sizeof(Block));
}

// Points the neighbours of a new or moved block at it.
static void *link_block(Arena *arena, Block *block) {
    if (block->older) {
        block->older->newer = block;
    }
    *(block->newer ? &block->newer->older : &arena->newest_block) = block;
    return block->data;
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    Block *block = compute_block_size(count, size, &bytes) ? calloc(1, bytes) : nullptr;
    if (!block) {
        arena->failed = true;
        return nullptr;
    }
    block->older = arena->newest_block;
    return link_block(arena, block);
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

static Block *get_block(void *data) {
    return (Block *)((unsigned char *)data - offsetof(Block, data));
}

static void *resize_block(Arena *arena, void *data, size_t count, size_t size) {
    size_t bytes;
    Block *block =
        compute_block_size(count, size, &bytes) ? realloc(get_block(data), bytes) : nullptr;
    if (!block) {
        arena->failed = true;
        return nullptr;
    }
    return link_block(arena, block);
}

bool arena_reserve(Arena *arena, void *address_of_items, size_t *capacity, size_t count,
                   size_t size) {
    if (count <= *capacity) {
        return true;
    }
    size_t new_capacity = count > 2 * *capacity ? count : 2 * *capacity;
    void *items;
    memcpy(&items, address_of_items, sizeof items);
    items = items ? resize_block(arena, items, new_capacity, size)
                  : arena_allocate(arena, new_capacity, size);
    if (!items) {
        return false;
    }
    memcpy(address_of_items, &items, sizeof items);
    *capacity = new_capacity;
    return true;
}

char *arena_strdup(Arena *arena, const char *text) {
    return text ? COPY(arena, text, strlen(text) + 1) : nullptr;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena->failed = true;
        return nullptr;
    }
    char *copy = arena_strdup(arena, text);
    free(text);
    return copy;
}

gasurr_status arena_check(const Arena *arena, gasurr_error *error) {
    return arena->failed ? error_no_memory(error) : GASURR_OK;
}

typedef struct Adopted {
    struct Adopted *next;
    void *object;
    void (*release)(void *);
} Adopted;

bool arena_adopt(Arena *arena, void *object, void (*release)(void *)) {
    Adopted *adopted = NEW(arena, Adopted, 1);
    if (!adopted) {
        release(object);
        return false;
    }
    *adopted = (Adopted){arena->adopted, object, release};
    arena->adopted = adopted;
    return true;
}

void arena_free(Arena *arena) {
    for (const Adopted *adopted = arena->adopted; adopted; adopted = adopted->next) {
        adopted->release(adopted->object);
    }
    // The arena may itself live in one of its blocks.
    Block *block = arena->newest_block;
    *arena = (Arena){};
    while (block) {
        Block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_transfer(Arena *from, Arena *to, void *items) {
    Block *block = get_block(items);
    if (block->older) {
        block->older->newer = block->newer;
    }
    *(block->newer ? &block->newer->older : &from->newest_block) = block->older;
    block->older = to->newest_block;
    block->newer = nullptr;
    link_block(to, block);
}

void arena_replace(Arena *arena, Arena *replacement) {
    arena_free(arena);
    *arena = *replacement;
    *replacement = (Arena){};
}
