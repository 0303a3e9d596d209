#include "cli/options.h"

#include "cli/help.h"
#include "cli/option_table.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    CommandLine *line;
    const char **positionals, **overrides, **models, **map; // each with capacity for every argument
    const char **maximize, **minimize;                      // likewise
    size_t positional_count;
    const char *values[MAX_OPTIONS]; // by the index of the option's bit
    unsigned option_mask;
    bool help;
} Parser;

// The option's last value, or nullptr.
static const char *get_value(const Parser *parser, Option option) {
    return parser->values[ffs(option) - 1];
}

static void store_option(Parser *parser, unsigned option, const char *value) {
    CommandLine *line = parser->line;
    const char *prefix = option == OPTION_SET      ? ""
                         : option == OPTION_SEED   ? "seed="
                         : option == OPTION_BUDGET ? "budget="
                         : option == OPTION_JOBS   ? "jobs="
                                                   : nullptr;
    if (prefix) {
        parser->overrides[line->study.override_count++] =
            arena_format(&line->arena, "%s%s", prefix, value);
    } else if (option == OPTION_MODEL) {
        parser->models[line->invocation.models.count++] = value;
    } else if (option == OPTION_MAXIMIZE) {
        parser->maximize[line->invocation.maximize.count++] = value;
    } else if (option == OPTION_MINIMIZE) {
        parser->minimize[line->invocation.minimize.count++] = value;
    } else if (option == OPTION_MAP) {
        parser->map[line->invocation.map.count++] = value;
    }
    parser->values[ffs((int)option) - 1] = value;
    parser->option_mask |= option;
}

static error_t parse_key(int key, char *value, struct argp_state *state) {
    Parser *parser = state->input;
    if (key == ARGP_KEY_ARG) {
        parser->positionals[parser->positional_count++] = value;
    } else if (key == 'h') {
        parser->help = true;
    } else if (key == 'V') {
        printf("gasurr %s\n", gasurr_version());
        exit(EXIT_SUCCESS);
    } else if (key == KEY_MANUAL) {
        help_print_manual(parser->line);
        exit(EXIT_SUCCESS);
    } else if (option_get_bit(key)) {
        store_option(parser, option_get_bit(key), value);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

// Takes the first argument as the command, unless it is the config of `gasurr CONFIG`.
static gasurr_status find_command(Parser *parser, gasurr_error *error) {
    CommandLine *line = parser->line;
    const char *name = parser->positionals[0];
    const char **names = NEW(&line->arena, const char *, line->command_count);
    TRY(arena_check(&line->arena, error));
    for (size_t i = 0; name && i < line->command_count; i++) {
        names[i] = line->commands[i]->name;
        if (strcmp(name, names[i]) == 0) {
            line->command = line->commands[i];
            parser->positionals++;
            parser->positional_count--;
            return GASURR_OK;
        }
    }
    if (name && !strpbrk(name, "./") && access(name, F_OK) != 0) {
        return error_unknown(error, "command", name, names, line->command_count);
    }
    return GASURR_OK;
}

static gasurr_status check_usage(const Parser *parser, gasurr_error *error) {
    const Command *command = parser->line->command;
    const char *name = command ? command->name : "[COMMAND]";
    const char *arguments = command ? command->arguments : "CONFIG";
    size_t expected = 1;
    for (const char *c = arguments; *c; c++) {
        expected += *c == ' ';
    }
    bool omits_optional = parser->positional_count + 1 == expected && strchr(arguments, '[');
    if (parser->positional_count != expected && !omits_optional) {
        return error_invalid(error, "too %s arguments; expected: gasurr %s %s. See gasurr --help",
                             parser->positional_count < expected ? "few" : "many", name, arguments);
    }
    unsigned rejected_mask =
        parser->option_mask & ~(command ? command->options : DEFAULT_COMMAND_OPTIONS);
    for (const struct argp_option *option = OPTIONS; option->key; option++) {
        if (rejected_mask & option_get_bit(option->key)) {
            return error_invalid(error, "--%s is not an option of `gasurr %s`", option->name,
                                 command ? name : arguments);
        }
    }
    return GASURR_OK;
}

gasurr_status options_parse_command_line(CommandLine *line, int argc, char **argv,
                                         gasurr_error *error) {
    Parser parser = {.line = line,
                     .positionals = NEW(&line->arena, const char *, argc + 1),
                     .overrides = NEW(&line->arena, const char *, argc),
                     .map = NEW(&line->arena, const char *, argc),
                     .maximize = NEW(&line->arena, const char *, argc),
                     .minimize = NEW(&line->arena, const char *, argc),
                     .models = NEW(&line->arena, const char *, argc)};
    TRY(arena_check(&line->arena, error));
    struct argp argp = {.options = OPTIONS, .parser = parse_key};
    if (argp_parse(&argp, argc, argv, ARGP_NO_HELP, nullptr, &parser) != 0) {
        return error_no_memory(error);
    }
    TRY(find_command(&parser, error));
    if (parser.help) {
        help_print_usage(line);
        exit(EXIT_SUCCESS);
    }
    line->study.path = parser.positionals[0];
    line->study.overrides = parser.overrides;
    line->study.folder = get_value(&parser, OPTION_OUT);
    line->study.fresh = parser.option_mask & OPTION_FRESH;
    line->study.keep = parser.option_mask & OPTION_KEEP;
    line->invocation.study_options = &line->study;
    line->invocation.port = get_value(&parser, OPTION_PORT);
    line->invocation.arguments = parser.positionals;
    line->invocation.models.items = parser.models;
    line->invocation.map.items = parser.map;
    line->invocation.maximize.items = parser.maximize;
    line->invocation.minimize.items = parser.minimize;
    line->invocation.from = get_value(&parser, OPTION_FROM);
    line->invocation.json = parser.option_mask & OPTION_JSON;
    line->invocation.quiet = parser.option_mask & OPTION_QUIET;
    line->invocation.try_point = parser.option_mask & OPTION_TRY;
    line->invocation.pending = parser.option_mask & OPTION_PENDING;
    line->invocation.dry_run = parser.option_mask & OPTION_DRY_RUN;
    line->invocation.correct = parser.option_mask & OPTION_CORRECT;
    line->invocation.replicate = parser.option_mask & OPTION_REPLICATE;
    line->invocation.data = get_value(&parser, OPTION_DATA);
    line->invocation.test = get_value(&parser, OPTION_TEST);
    line->invocation.sheet = get_value(&parser, OPTION_SHEET);
    line->invocation.encoding = get_value(&parser, OPTION_ENCODING);
    line->invocation.hidden = get_value(&parser, OPTION_HIDDEN_ROWS);
    line->invocation.count = get_value(&parser, OPTION_COUNT);
    return check_usage(&parser, error);
}
