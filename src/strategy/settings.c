#include "strategy/settings.h"

#include "base/names.h"
#include "base/plugin.h"
#include "ga/options.h"
#include "surrogate/plugin.h"

#include <string.h>

constexpr size_t MAX_DECLARATIONS = 512;

// The options that gasurr_strategy has a field for, in the order in which they are shown. Zero in a
// field means unset. Every strategy accepts the first COMMON_COUNT, so that one can be swapped for
// another with the other keys left in place.
constexpr size_t COMMON_COUNT = 4;
#define FIELD(name)                                                                                \
    {#name, offsetof(gasurr_strategy, name),                                                       \
     _Generic((gasurr_strategy){}.name,                                                            \
         size_t: OPTION_INTEGER,                                                                   \
         double: OPTION_REAL,                                                                      \
         default: OPTION_WORD)}
static const struct Field {
    const char *name;
    size_t offset;
    OptionKind kind;
} FIELDS[] = {
    FIELD(surrogate),  FIELD(acquisition),
    FIELD(population), FIELD(initial),
    FIELD(design),     FIELD(kappa),
    FIELD(offspring),  FIELD(evaluated),
    FIELD(schedule),   FIELD(model_generations),
    FIELD(share_min),  FIELD(share_max),
    FIELD(s_min),      FIELD(criterion),
    FIELD(folds),      FIELD(trees),
    FIELD(trend),
};

static const OptionSpec MODEL_OPTIONS[] = {{.name = "surrogate"}, {.name = "acquisition"}, {}};

// An option of one component, which is in use if the option `owner.name` has that value.
typedef struct {
    const OptionSpec *spec;
    gasurr_option owner; // or null, if the strategy always uses the component
} Declaration;

typedef struct {
    size_t count;
    Declaration items[MAX_DECLARATIONS];
} Declarations;

static void add_declarations(Declarations *declarations, const OptionSpec *specs,
                             gasurr_option owner) {
    for (; specs && specs->name && declarations->count < MAX_DECLARATIONS; specs++) {
        declarations->items[declarations->count++] = (Declaration){specs, owner};
    }
}

static void collect_declarations(Declarations *declarations, const StrategyType *type) {
    size_t first = declarations->count;
    add_declarations(declarations, type->options, (gasurr_option){});
    for (Schedule proposer = type->schedule; *proposer; proposer++) {
        add_declarations(declarations, (*proposer)->options, (gasurr_option){});
    }
    // Every strategy with a population runs the GA, on the objective or on an acquisition function.
    for (size_t i = first; i < declarations->count && i < MAX_DECLARATIONS; i++) {
        if (strcmp(declarations->items[i].spec->name, "population") == 0) {
            add_declarations(declarations, GA_OPTIONS, (gasurr_option){});
            break;
        }
    }
    if (!schedule_uses_models(type->schedule)) {
        return;
    }
    add_declarations(declarations, MODEL_OPTIONS, (gasurr_option){});
    for (size_t i = 0; ACQUISITION_WRAPPERS[i]; i++) {
        add_declarations(declarations, ACQUISITION_WRAPPERS[i]->options, (gasurr_option){});
    }
    for (const AcquisitionType *other = ACQUISITION_TYPES; other->name; other++) {
        add_declarations(declarations, other->options, (gasurr_option){"acquisition", other->name});
    }
    for (size_t i = 0; i < SURROGATE_TYPE_COUNT; i++) {
        const SurrogateType *other = SURROGATE_TYPES[i];
        add_declarations(declarations, other->options, (gasurr_option){"surrogate", other->name});
    }
}

static bool holds(const Options *options, gasurr_option condition) {
    return !condition.name || options_has_value(options, condition.name, condition.value);
}

// The declaration that is in use under `options`, else any with that name, else nullptr.
static const Declaration *find_declaration(const Declarations *declarations, const char *name,
                                           const Options *options) {
    const Declaration *found = nullptr;
    for (size_t i = declarations->count; i-- > 0;) {
        const Declaration *declaration = &declarations->items[i];
        if (strcmp(declaration->spec->name, name) == 0 &&
            !(found && holds(options, found->owner))) {
            found = declaration;
        }
    }
    return found;
}

typedef struct {
    const gasurr_strategy *spec;
    const StrategyType *type;
    bool is_model_free;
    Arena *arena;
    Declarations own, all; // of this strategy, and of every strategy
    size_t name_count;
    const char *names[MAX_DECLARATIONS]; // of all options, each once, in the order shown
    Options *given, *defaults, effective, ineffective;
} Resolver;

static void add_name(Resolver *resolver, const char *name) {
    for (size_t i = 0; i < resolver->name_count; i++) {
        if (strcmp(resolver->names[i], name) == 0) {
            return;
        }
    }
    resolver->names[resolver->name_count++] = name;
}

static void add_option(Options *options, const char *name, const char *value) {
    ((gasurr_option *)options->items)[options->count++] = (gasurr_option){name, value};
}

static const char *get_surrogate_name(const gasurr_strategy *spec) {
    const char *name =
        options_get_text(&(Options){spec->option_count, .items = spec->options}, "surrogate");
    return name ? name : spec->surrogate;
}

// Declares the options of the selected plugins. Like a built-in, a surrogate plugin is accepted by
// a strategy without models, since `predict` and the report use it.
static gasurr_status declare_plugin_options(Resolver *resolver, gasurr_error *error) {
    const gasurr_strategy *spec = resolver->spec;
    if (plugin_find(spec, PLUGIN_STRATEGY, spec->name)) {
        collect_declarations(&resolver->all, resolver->type);
    }
    if (plugin_find(spec, PLUGIN_SURROGATE, get_surrogate_name(spec))) {
        const SurrogateType *type;
        TRY(surrogate_resolve_type(spec, get_surrogate_name(spec), resolver->arena, &type, error));
        add_declarations(&resolver->own, type->options, (gasurr_option){});
        add_declarations(&resolver->all, type->options, (gasurr_option){});
    }
    return GASURR_OK;
}

static gasurr_status init_resolver(Resolver *resolver, gasurr_error *error) {
    collect_declarations(&resolver->own, resolver->type);
    for (size_t i = 0; i < STRATEGY_TYPE_COUNT; i++) {
        collect_declarations(&resolver->all, STRATEGY_TYPES[i]);
    }
    TRY(declare_plugin_options(resolver, error));
    for (size_t i = 0; i < COUNT_OF(FIELDS) + resolver->all.count; i++) {
        add_name(resolver, i < COUNT_OF(FIELDS)
                               ? FIELDS[i].name
                               : resolver->all.items[i - COUNT_OF(FIELDS)].spec->name);
    }
    Options *pair = NEW(resolver->arena, Options, 2);
    gasurr_option *items = NEW(resolver->arena, gasurr_option, 4 * resolver->name_count);
    TRY(arena_check(resolver->arena, error));
    resolver->given = &pair[0];
    resolver->defaults = &pair[1];
    pair[0] = (Options){.items = items, .parent = resolver->defaults};
    pair[1].items = items + resolver->name_count;
    resolver->effective.items = items + 2 * resolver->name_count;
    resolver->ineffective.items = items + 3 * resolver->name_count;
    return GASURR_OK;
}

// The text of the option with this index, from the list or else its field; nullptr if it is unset.
static const char *get_given_text(const Resolver *resolver, size_t index, NumberText *buffer) {
    const gasurr_strategy *spec = resolver->spec;
    const char *text = options_get_text(
        &(Options){.count = spec->option_count, .items = spec->options}, resolver->names[index]);
    if (text || index >= COUNT_OF(FIELDS)) {
        return text;
    }
    const void *field = (const char *)spec + FIELDS[index].offset;
    if (FIELDS[index].kind == OPTION_WORD) {
        return *(const char *const *)field;
    }
    double value = FIELDS[index].kind == OPTION_INTEGER ? (double)*(const size_t *)field
                                                        : *(const double *)field;
    *buffer = number_format(value);
    return value == 0 ? nullptr : buffer->text;
}

static gasurr_status report_foreign_key(const Resolver *resolver, const char *key,
                                        gasurr_error *error) {
    const char *list = "name";
    for (size_t i = 0; list && i < resolver->name_count; i++) {
        if (i < COMMON_COUNT || find_declaration(&resolver->own, resolver->names[i], nullptr)) {
            list = arena_format(resolver->arena, "%s, %s", list, resolver->names[i]);
        }
    }
    TRY(arena_check(resolver->arena, error));
    return error_invalid(error, "the strategy \"%s\" has no key \"%s\"; expected one of: %s",
                         resolver->type->name, key, list);
}

static gasurr_status check_surrogate(const Resolver *resolver, const char *name,
                                     gasurr_error *error) {
    const StrategyType *type = resolver->type;
    if (strcmp(name, "none") != 0) {
        return surrogate_resolve_type(resolver->spec, name, resolver->arena,
                                      &(const SurrogateType *){}, error);
    }
    if (!type->model_free && schedule_uses_models(type->schedule)) {
        return error_invalid(error,
                             "surrogate is \"none\", but the strategy \"%s\" proposes only from a "
                             "model; its baseline is the strategy \"random\", and \"individual\" "
                             "and \"generation\" accept \"none\"",
                             type->name);
    }
    return GASURR_OK;
}

// `surrogate` and `acquisition` come first, so the components in use are known for the others.
static gasurr_status resolve_option(Resolver *resolver, size_t index, gasurr_error *error) {
    const char *name = resolver->names[index];
    const char *text = get_given_text(resolver, index, &(NumberText){});
    const Declaration *own = find_declaration(&resolver->own, name, resolver->given);
    if (text) {
        if (!own && index >= COMMON_COUNT) {
            return report_foreign_key(resolver, name, error);
        }
        const Declaration *declaration =
            own ? own : find_declaration(&resolver->all, name, nullptr);
        TRY(option_parse(declaration->spec, text, &text, resolver->arena, error));
        add_option(resolver->given, name, text);
        TRY(strcmp(name, "surrogate") == 0 ? check_surrogate(resolver, text, error)
            : strcmp(name, "acquisition") == 0
                ? analytic_acquisition_init(&(AnalyticAcquisition){}, resolver->given, error)
                : GASURR_OK);
    }
    const char *default_value = own ? own->spec->default_value : nullptr;
    for (const gasurr_option *option = resolver->type->defaults; option->name; option++) {
        default_value = strcmp(option->name, name) == 0 ? option->value : default_value;
    }
    if (default_value) {
        add_option(resolver->defaults, name, default_value);
    }
    return GASURR_OK;
}

// Adds the option to `effective` or `ineffective`, if it has a value.
static gasurr_status classify_option(Resolver *resolver, const char *name, gasurr_error *error) {
    const Options *options = resolver->given;
    const Declaration *own = find_declaration(&resolver->own, name, options);
    const char *value = options_get_text(options, name);
    if (own && holds(options, own->owner) && holds(options, own->spec->condition)) {
        if (value) {
            add_option(&resolver->effective, name, value);
        }
    } else if (options_is_given(options, name)) {
        gasurr_option required = !own                         ? (gasurr_option){}
                                 : holds(options, own->owner) ? own->spec->condition
                                                              : own->owner;
        add_option(&resolver->ineffective, name,
                   own ? arena_format(resolver->arena, "%s %s", required.name, required.value)
                   : resolver->is_model_free ? "a search with a surrogate"
                                             : "other strategies");
    }
    return arena_check(resolver->arena, error);
}

static gasurr_status check_order(const Options *options, const OptionSpec *spec,
                                 const char **invalid_key, gasurr_error *error) {
    if (!spec->at_most ||
        options_get_real(options, spec->name, 0) <= options_get_real(options, spec->at_most, 0)) {
        return GASURR_OK;
    }
    *invalid_key = options_is_given(options, spec->name) ? spec->name : spec->at_most;
    return error_invalid(error, "%s is %s; expected at most %s, which is %s", spec->name,
                         options_get_text(options, spec->name), spec->at_most,
                         options_get_text(options, spec->at_most));
}

// Of the models' options, only `surrogate` keeps an effect.
static void remove_models(Resolver *resolver) {
    resolver->type = resolver->type->model_free;
    resolver->is_model_free = true;
    resolver->own = (Declarations){1, .items = {{.spec = MODEL_OPTIONS}}};
    collect_declarations(&resolver->own, resolver->type);
}

gasurr_status strategy_resolve(Strategy *strategy, const gasurr_strategy *spec, Arena *arena,
                               const char **invalid_key, gasurr_error *error) {
    const char *key = "name";
    invalid_key = invalid_key ? invalid_key : &key;
    *invalid_key = key;
    gasurr_strategy copy = *spec;
    TRY(plugin_copy_list(spec->plugin_count, spec->plugins, &copy.plugins, arena, error));
    Resolver resolver = {.spec = &copy, .arena = arena};
    TRY(strategy_find_type(&copy, arena, &resolver.type, error));
    TRY(init_resolver(&resolver, error));
    for (size_t i = 0; i < spec->option_count; i++) {
        *invalid_key = spec->options[i].name ? spec->options[i].name : "";
        TRY(names_find("strategy key", resolver.names, resolver.name_count, *invalid_key,
                       &(size_t){0}, error));
    }
    for (size_t i = 0; i < resolver.name_count; i++) {
        *invalid_key = resolver.names[i];
        TRY(resolve_option(&resolver, i, error));
    }
    for (size_t i = 0; i < resolver.own.count; i++) {
        TRY(check_order(resolver.given, resolver.own.items[i].spec, invalid_key, error));
    }
    if (resolver.type->model_free && options_has_value(resolver.given, "surrogate", "none")) {
        remove_models(&resolver);
    }
    for (size_t i = 0; i < resolver.name_count; i++) {
        TRY(classify_option(&resolver, resolver.names[i], error));
    }
    *strategy = (Strategy){
        resolver.type,
        resolver.given,
        resolver.effective,
        resolver.ineffective,
        {resolver.type->name, .plugin_count = copy.plugin_count, .plugins = copy.plugins}};
    return GASURR_OK;
}

char *strategy_format(const gasurr_strategy *spec, OptionSelection selection, Arena *arena) {
    Strategy strategy;
    if (strategy_resolve(&strategy, spec, arena, nullptr, nullptr) != GASURR_OK) {
        return nullptr;
    }
    const Options *options = selection & OPTIONS_EFFECTIVE ? &strategy.effective : strategy.options;
    char *text = arena_strdup(arena, strategy.type->name);
    for (size_t i = 0; text && i < options->count; i++) {
        gasurr_option option = options->items[i];
        if (!(selection & OPTIONS_GIVEN) || options_is_given(strategy.options, option.name)) {
            text = arena_format(arena, "%s %s=%s", text, option.name, option.value);
        }
    }
    return text;
}

bool strategy_has_plugin(const gasurr_strategy *spec) {
    return plugin_find(spec, PLUGIN_STRATEGY, spec->name) ||
           plugin_find(spec, PLUGIN_SURROGATE, get_surrogate_name(spec));
}

const char *strategy_format_versions(const gasurr_strategy *spec, Arena *arena) {
    const gasurr_named_plugin *plugins[] = {
        plugin_find(spec, PLUGIN_STRATEGY, spec->name),
        plugin_find(spec, PLUGIN_SURROGATE, get_surrogate_name(spec))};
    const char *text = "";
    for (size_t i = 0; text && i < COUNT_OF(plugins); i++) {
        if (plugins[i] && plugins[i]->version) {
            text = arena_format(arena, "%s plugin %s", text, plugins[i]->version);
        }
    }
    return text;
}
