// The one way to own memory: allocate from an arena, and free the arena.
//
// A failed allocation returns nullptr and marks the arena, so a run of them needs one check:
//
//     SCRATCH(scratch);
//     double *a = NEW(&scratch, double, n);
//     double *b = NEW(&scratch, double, n * n);
//     TRY(arena_check(&scratch, error));
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    struct Block *newest_block;
    bool failed;
    struct Adopted *adopted;
} Arena;

// Declares an arena that is freed at the end of its scope.
#define SCRATCH(name) [[gnu::cleanup(arena_free)]] Arena name = {}

// `count` zeroed items. A count of 0 still gives a valid pointer.
#define NEW(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))

// A copy of an array.
#define COPY(arena, items, count) arena_copy(arena, items, count, sizeof *(items))

// Reserves `count` items in the dynamic array `items`, which starts as nullptr with a `capacity` of
// 0. False if memory ran out, and then both are unchanged.
#define RESERVE(arena, items, capacity, count)                                                     \
    arena_reserve(arena, &(items), &(capacity), count, sizeof *(items))

[[nodiscard]] void *arena_allocate(Arena *arena, size_t count, size_t size);
[[nodiscard]] void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
[[nodiscard]] bool arena_reserve(Arena *arena, void *address_of_items, size_t *capacity,
                                 size_t count, size_t size);

// A copy of `text`; nullptr stays nullptr.
[[nodiscard]] char *arena_strdup(Arena *arena, const char *text);
[[nodiscard, gnu::format(printf, 2, 3)]] char *arena_format(Arena *arena, const char *format, ...);

// Makes arena_free() call `release` on another library's object. If memory runs out, it is called
// immediately.
[[nodiscard]] bool arena_adopt(Arena *arena, void *object, void (*release)(void *));

// GASURR_NO_MEMORY if any allocation from the arena has failed.
[[nodiscard]] gasurr_status arena_check(const Arena *arena, gasurr_error *error);

// Makes `to` the owner of `items`, which is one whole allocation of `from`.
void arena_transfer(Arena *from, Arena *to, void *items);

// Frees `arena`, and gives it all that `replacement` owns.
void arena_replace(Arena *arena, Arena *replacement);

// Frees everything and leaves the arena empty, ready for use.
void arena_free(Arena *arena);
