#include "config/reader.h"

#include "base/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const Node *node_find_entry(const Node *mapping, const char *key) {
    const Node *node = node_find(mapping, key);
    return node && !node_is_null(node) ? node : nullptr;
}

void config_describe_type_error(const Reader *reader, const Node *node, const char *expected) {
    const char *found = node->kind == NODE_LIST      ? "a list"
                        : node->kind == NODE_MAPPING ? "a mapping"
                        : *node->text                ? nullptr
                                                     : "nothing";
    const char *quote = found ? "" : "\"";
    node_invalid(node, reader->error, "%s%sexpected %s, found %s%.200s%s",
                 node->key ? node->key : "", node->key ? ": " : "", expected, quote,
                 found ? found : node->text, quote);
}

static gasurr_status check_key(Reader *reader, const Node *entry, const char *const *names,
                               size_t count) {
    // In {min: 0,5} or {min:0}, YAML sees a key without a value, and no near key would help.
    if (node_is_blank(entry) && strspn(entry->key, "0123456789") > 0) {
        return node_invalid(entry, reader->error,
                            "\",%.80s\" is cut off at its comma; write numbers with a decimal "
                            "point and no thousands separator",
                            entry->key);
    }
    if (node_is_blank(entry) && strchr(entry->key, ':')) {
        return node_invalid(entry, reader->error, "expected a space after the colon in \"%.80s\"",
                            entry->key);
    }
    size_t index;
    return node_add_error_location(
        entry, names_find("key", names, count, entry->key, &index, reader->error), reader->error);
}

static gasurr_status check_keys(Reader *reader, const Node *node, const Schema *schema) {
    SCRATCH(scratch);
    const char **names = NEW(&scratch, const char *, schema->key_count);
    TRY(arena_check(&scratch, reader->error));
    for (size_t k = 0; k < schema->key_count; k++) {
        names[k] = schema->keys[k].name;
    }
    for (size_t i = 0; i < node->count; i++) {
        TRY(check_key(reader, &node->items[i], names, schema->key_count));
    }
    return GASURR_OK;
}

gasurr_status config_read_mapping(Reader *reader, const Node *node, const Schema *schema,
                                  void *target) {
    if (node->kind != NODE_MAPPING) {
        char expected[120];
        snprintf(expected, sizeof expected, "%s, written as {%s: ...}", schema->description,
                 schema->keys[0].name);
        return config_report_type_error(reader, node, expected);
    }
    TRY(check_keys(reader, node, schema));
    for (const Key *key = schema->keys; key < schema->keys + schema->key_count; key++) {
        const Node *entry =
            key->required ? node_find(node, key->name) : node_find_entry(node, key->name);
        if (!entry && key->required) {
            return node_invalid(node, reader->error, "%s needs the key \"%s\"", schema->description,
                                key->name);
        }
        if (entry && key->read) {
            TRY(key->read(reader, entry, (char *)target + key->offset));
        }
    }
    return GASURR_OK;
}

gasurr_status config_check_list(Reader *reader, const Node *node, size_t maximum) {
    if (node->kind != NODE_LIST && !node_is_blank(node)) {
        return config_report_type_error(reader, node,
                                        "a list, as [a, b] or with \"- \" before each entry");
    }
    if (node->count > maximum) {
        return node_invalid(node, reader->error, "%s: expected at most %zu entries, found %zu",
                            node->key, maximum, node->count);
    }
    return GASURR_OK;
}

static size_t measure_text(const Node *node) {
    size_t size = strlen(node->text);
    for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++) {
        size += strlen(node->items[i].text);
    }
    return size;
}

gasurr_status config_check_length(Reader *reader, const Node *node, const char *description,
                                  size_t maximum) {
    size_t size = measure_text(node);
    return size <= maximum ? GASURR_OK
                           : node_invalid(node, reader->error,
                                          "%s is too long; expected at most %zu bytes, found %zu",
                                          description, maximum, size);
}

gasurr_status config_read_string(Reader *reader, const Node *node, void *field) {
    if (!*node->text) {
        return config_report_type_error(
            reader, node,
            node->kind == NODE_SCALAR ? "text" : "text (in quotes if it has { } [ ] or :)");
    }
    *(const char **)field = node->text;
    return GASURR_OK;
}

gasurr_status config_read_strings(Reader *reader, const Node *node, void *field) {
    bool is_scalar = node->kind == NODE_SCALAR && !node_is_blank(node);
    if (!is_scalar) {
        TRY(config_check_list(reader, node, MAX_LIST_ENTRIES));
    }
    size_t count = is_scalar ? 1 : node->count;
    const char **texts = NEW(reader->arena, const char *, count);
    TRY(arena_check(reader->arena, reader->error));
    for (size_t i = 0; i < count; i++) {
        Node item = is_scalar ? *node : node->items[i];
        item.key = node->key;
        TRY(config_read_string(reader, &item, &texts[i]));
    }
    *(StringList *)field = (StringList){count, texts};
    return GASURR_OK;
}

gasurr_status config_read_choice(Reader *reader, const Node *node, const char *const *choices,
                                 size_t count, size_t *index) {
    const char *word;
    TRY(config_read_string(reader, node, &word));
    for (*index = 0; *index < count; ++*index) {
        if (strcasecmp(word, choices[*index]) == 0) {
            return GASURR_OK;
        }
    }
    return node_add_error_location(
        node, error_unknown(reader->error, node->key, word, choices, count), reader->error);
}

gasurr_status config_read_bool(Reader *reader, const Node *node, void *field) {
    *(bool *)field = strcasecmp(node->text, "true") == 0;
    return *(bool *)field || strcasecmp(node->text, "false") == 0
               ? GASURR_OK
               : config_report_type_error(reader, node, "true or false");
}

static bool is_finite_number(const Node *node, double *value) {
    return number_parse(node->text, value) && isfinite(*value);
}

gasurr_status config_read_number(Reader *reader, const Node *node, void *field) {
    return is_finite_number(node, field)
               ? GASURR_OK
               : config_report_type_error(reader, node, "a number such as 20, 0.5 or 1e-3");
}

gasurr_status config_read_positive(Reader *reader, const Node *node, void *field) {
    double *value = field;
    return is_finite_number(node, value) && *value > 0
               ? GASURR_OK
               : config_report_type_error(reader, node, "a number above 0");
}

gasurr_status config_read_non_negative(Reader *reader, const Node *node, void *field) {
    double *value = field;
    return is_finite_number(node, value) && *value >= 0
               ? GASURR_OK
               : config_report_type_error(reader, node, "a number of 0 or more");
}

gasurr_status config_read_integer(Reader *reader, const Node *node, size_t minimum, size_t maximum,
                                  size_t *value) {
    double number;
    if (!is_finite_number(node, &number) || number != floor(number) || number < minimum ||
        number > maximum) {
        char expected[80];
        snprintf(expected, sizeof expected, "an integer from %zu to %zu", minimum, maximum);
        return config_report_type_error(reader, node, expected);
    }
    *value = (size_t)number;
    return GASURR_OK;
}

gasurr_status config_read_count(Reader *reader, const Node *node, void *field) {
    return config_read_integer(reader, node, 1, 1'000'000'000, field);
}

gasurr_status config_read_small_count(Reader *reader, const Node *node, void *field) {
    return config_read_integer(reader, node, 1, 10'000, field);
}
