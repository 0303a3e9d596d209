// Gives the tree's values their types. Each mapping of the schema is one table of keys.
#pragma once

#include "config/config.h"
#include "config/node.h"

typedef struct {
    Config *config; // as far as it has been read
    Arena *arena;   // the config's
    gasurr_error *error;
} Reader;

// Checks a node and stores its value in `field`.
typedef gasurr_status ReadValue(Reader *reader, const Node *node, void *field);

typedef struct {
    const char *name;
    ReadValue *read; // nullptr if the caller reads it
    size_t offset;   // of the field; 0 also serves a function that takes the whole struct
    bool required;
} Key;

// A mapping's keys are read in this order, so that each may build on those before it.
typedef struct {
    const char *description; // "a variable"
    const Key *keys;
    size_t key_count;
} Schema;

// Refuses unknown keys, and reads the others into `target`. A null counts as omitted.
[[nodiscard]] gasurr_status config_read_mapping(Reader *reader, const Node *node,
                                                const Schema *schema, void *target);

// The entry of a mapping; nullptr if it is omitted or null.
const Node *node_find_entry(const Node *mapping, const char *key);

// `expected` says what would have been right: "a number".
void config_describe_type_error(const Reader *reader, const Node *node, const char *expected);
#define config_report_type_error(reader, node, expected)                                           \
    (config_describe_type_error(reader, node, expected), GASURR_INVALID)

// A list of at most `maximum` entries; a blank is an empty one.
[[nodiscard]] gasurr_status config_check_list(Reader *reader, const Node *node, size_t maximum);

// At most `maximum` bytes of text, in a scalar or in all those of a list. `description` is "a
// name".
[[nodiscard]] gasurr_status config_check_length(Reader *reader, const Node *node,
                                                const char *description, size_t maximum);

// The index of the node's word among `choices`.
[[nodiscard]] gasurr_status config_read_choice(Reader *reader, const Node *node,
                                               const char *const *choices, size_t count,
                                               size_t *index);

[[nodiscard]] gasurr_status config_read_integer(Reader *reader, const Node *node, size_t minimum,
                                                size_t maximum, size_t *value);

ReadValue config_read_string;       // const char *, not empty
ReadValue config_read_path;         // const char *, resolved
ReadValue config_read_strings;      // Words, from a list or from one text
ReadValue config_read_number;       // double, finite
ReadValue config_read_positive;     // double
ReadValue config_read_non_negative; // double
ReadValue config_read_count;        // size_t, 1 to a billion
ReadValue config_read_small_count;  // size_t, 1 to 10,000
ReadValue config_read_bool;         // bool

ReadValue config_read_curve;   // gasurr_output, which has its name
ReadValue config_read_weights; // the same, which has its curve

constexpr size_t MAX_SECTION_ENTRIES = 1000; // of each section
constexpr size_t MAX_LIST_ENTRIES = 10'000;  // in any other list

// `path` resolved against the config's directory; nullptr if memory ran out.
const char *config_resolve_path(Reader *reader, const char *path);

// The file's name without its directory and extension; nullptr if memory ran out.
const char *config_format_stem(const char *path, Arena *arena);

// A mapping from variables to a value, a list of values, or a range.
[[nodiscard]] gasurr_status config_read_conditions(Reader *reader, const Node *node, size_t *count,
                                                   const gasurr_condition **conditions);
[[nodiscard]] gasurr_status config_read_constraints(Reader *reader, const Node *list,
                                                    gasurr_problem *problem);
[[nodiscard]] gasurr_status config_read_value(Reader *reader, const Node *node,
                                              const Variable *variable, double *value);
[[nodiscard]] gasurr_status config_read_points(Reader *reader, const Node *list, const Space *space,
                                               double **points);
[[nodiscard]] gasurr_status config_read_start(Reader *reader, const Node *list, const Space *space,
                                              gasurr_problem *problem);

// The `properties` of a variable's `entry`, whose other keys have been read.
[[nodiscard]] gasurr_status config_read_properties(Reader *reader, const Node *entry,
                                                   gasurr_variable *variable);

ReadValue config_read_variable_aliases; // gasurr_variable
ReadValue config_read_output_aliases;   // gasurr_output
ReadValue config_read_censored;         // gasurr_censored
ReadValue config_read_column_map;       // StringList; after the variables and outputs are read

// The sections, each into the reader's config.
[[nodiscard]] gasurr_status config_read_problem(Reader *reader, const Node *root);
[[nodiscard]] gasurr_status config_read_candidates(Reader *reader, const Node *node);
[[nodiscard]] gasurr_status config_read_builtin(Reader *reader, const Node *objective);
ReadValue config_read_objective;
ReadValue config_read_strategy;
ReadValue config_read_comparison;

// Reads a config and each of its `compare.problems` with `read_root`.
typedef gasurr_status ReadRoot(Reader *reader, const Node *root);
[[nodiscard]] gasurr_status config_read_with_problems(Reader *reader, const Node *root,
                                                      ReadRoot *read_root);

// Splits a command into words as a shell would.
[[nodiscard]] gasurr_status config_split_command(Reader *reader, const Node *node,
                                                 StringList *words);
