// The rank of at most 15 items has 13 digits, so a tolerant comparison tells it from the
// next. A longer permutation is interned under its hash, so that its code too is the same in every
// run. The search scores thousands of candidates for each trial, so the table has two generations,
// and evicts what is neither retained nor recently used.
#include "space/permutation.h"

#include "base/number.h"
#include "base/random.h"

#include <math.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t HASH_COUNT = 1ULL << 48; // so that a code survives the unit scale
constexpr size_t GENERATION_SIZE = 1 << 16;

typedef struct {
    double code; // first, for compare_numbers()
    Permutation permutation;
} Entry;

static struct {
    pthread_mutex_t mutex;
    void *retained, *young, *old; // tsearch() trees of Entry
    size_t young_count;
} table = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static const Entry *find_entry(void *const *tree, double code) {
    const Entry *const *node = tfind(&code, tree, compare_numbers);
    return node ? *node : nullptr;
}

static bool insert_entry(void **tree, const Entry *entry) {
    Entry *copy = malloc(sizeof *copy);
    if (!copy || !tsearch(memcpy(copy, entry, sizeof *copy), tree, compare_numbers)) {
        free(copy);
        return false;
    }
    return true;
}

// If memory runs out, the entry is as if evicted.
static void insert_young_entry(const Entry *entry) {
    if (table.young_count++ == GENERATION_SIZE) {
        tdestroy(table.old, free);
        table.old = table.young;
        table.young = nullptr;
        table.young_count = 1;
    }
    insert_entry(&table.young, entry);
}

// Copies the entry of `code` if there is one, and marks it as recently used.
static bool load_entry(double code, Entry *entry) {
    const Entry *current = find_entry(&table.retained, code);
    current = current ? current : find_entry(&table.young, code);
    const Entry *found = current ? current : find_entry(&table.old, code);
    if (!found) {
        return false;
    }
    *entry = *found;
    if (!current) {
        insert_young_entry(entry);
    }
    return true;
}

static double intern_permutation(const Permutation *permutation) {
    uint64_t hash = permutation->count;
    for (size_t i = 0; i < permutation->count; i++) {
        hash = mix_bits(hash + permutation->items[i] + 1);
    }
    Entry entry;
    pthread_mutex_lock(&table.mutex);
    for (;; hash++) {
        if (!load_entry((double)(hash % HASH_COUNT), &entry)) {
            entry = (Entry){(double)(hash % HASH_COUNT), *permutation};
            insert_young_entry(&entry);
        }
        if (entry.permutation.count == permutation->count &&
            memcmp(entry.permutation.items, permutation->items, permutation->count) == 0) {
            break;
        }
    }
    pthread_mutex_unlock(&table.mutex);
    return entry.code;
}

// A code that is not in the table seeds a shuffle.
static Permutation look_up_permutation(size_t item_count, uint64_t code) {
    Entry entry;
    pthread_mutex_lock(&table.mutex);
    bool is_found = load_entry((double)code, &entry);
    pthread_mutex_unlock(&table.mutex);
    if (is_found && entry.permutation.count == item_count) {
        return entry.permutation;
    }
    size_t order[GASURR_MAX_PERMUTATION_ITEMS];
    Random random = random_create_stream(code, 0);
    random_permutation(&random, item_count, order);
    Permutation permutation = {.count = item_count};
    for (size_t i = 0; i < item_count; i++) {
        permutation.items[i] = (uint8_t)order[i];
    }
    return permutation;
}

size_t permutation_count_codes(size_t item_count) {
    if (item_count > GASURR_MAX_RANKED_ITEMS) {
        return HASH_COUNT;
    }
    size_t factorial = 1;
    for (size_t i = 2; i <= item_count; i++) {
        factorial *= i;
    }
    return factorial;
}

// The rank's digits in the factorial number system are the Lehmer code.
double permutation_encode(const Permutation *permutation) {
    if (permutation->count > GASURR_MAX_RANKED_ITEMS) {
        return intern_permutation(permutation);
    }
    uint64_t rank = 0;
    for (size_t i = 0; i < permutation->count; i++) {
        rank *= permutation->count - i;
        for (size_t j = i + 1; j < permutation->count; j++) {
            rank += permutation->items[j] < permutation->items[i];
        }
    }
    return (double)rank;
}

Permutation permutation_decode(size_t item_count, double code) {
    uint64_t rank =
        (uint64_t)fmin(fmax(round(code), 0), (double)permutation_count_codes(item_count) - 1);
    if (item_count > GASURR_MAX_RANKED_ITEMS) {
        return look_up_permutation(item_count, rank);
    }
    Permutation permutation = {.count = item_count};
    for (size_t i = item_count; i-- > 0;) {
        permutation.items[i] = (uint8_t)(rank % (item_count - i));
        rank /= item_count - i;
        for (size_t j = i + 1; j < item_count; j++) {
            permutation.items[j] += permutation.items[j] >= permutation.items[i];
        }
    }
    return permutation;
}

gasurr_status permutation_retain(size_t item_count, double code, gasurr_error *error) {
    if (item_count <= GASURR_MAX_RANKED_ITEMS || isnan(code)) {
        return GASURR_OK;
    }
    Entry entry = {code, permutation_decode(item_count, code)};
    pthread_mutex_lock(&table.mutex);
    bool is_retained = find_entry(&table.retained, code) || insert_entry(&table.retained, &entry);
    pthread_mutex_unlock(&table.mutex);
    return is_retained ? GASURR_OK : error_no_memory(error);
}

static gasurr_status check_count(size_t count, gasurr_error *error) {
    return count <= GASURR_MAX_PERMUTATION_ITEMS
               ? GASURR_OK
               : error_invalid(error, "count is %zu; a permutation has at most %d items", count,
                               GASURR_MAX_PERMUTATION_ITEMS);
}

gasurr_status gasurr_permutation_encode(size_t count, const size_t *order, double *code,
                                        gasurr_error *error) {
    TRY(check_count(count, error));
    Permutation permutation = {.count = count};
    bool is_used[GASURR_MAX_PERMUTATION_ITEMS] = {};
    for (size_t i = 0; i < count; i++) {
        if (order[i] >= count || is_used[order[i]]) {
            return error_invalid(error, "order[%zu] is %zu; expected each index below %zu once", i,
                                 order[i], count);
        }
        is_used[order[i]] = true;
        permutation.items[i] = (uint8_t)order[i];
    }
    *code = permutation_encode(&permutation);
    return permutation_retain(count, *code, error);
}

gasurr_status gasurr_permutation_decode(size_t count, double code, size_t *order,
                                        gasurr_error *error) {
    TRY(check_count(count, error));
    Permutation permutation = permutation_decode(count, code);
    if (permutation_encode(&permutation) != code) {
        return error_invalid(error, "%s is not the code of a permutation of %zu items",
                             number_format(code).text, count);
    }
    for (size_t i = 0; i < count; i++) {
        order[i] = permutation.items[i];
    }
    return GASURR_OK;
}
