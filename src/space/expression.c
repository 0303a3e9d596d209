// muParser supports neither names in braces nor chained comparisons, and would accept x=5 and
// 1,5+x. So the scanner splits the text at comparisons, and replaces each name by an identifier.
#include "space/expression.h"

#include "base/names.h"
#include "base/text_stream.h"
#include "space/properties.h"

#include <math.h>
#include <muParserDLL.h>
#include <pthread.h>
#include <string.h>

constexpr size_t MAX_EXPRESSION_BYTES = 8000;
constexpr size_t MAX_PARENTHESIS_DEPTH = 100;
constexpr size_t MUPARSER_MAX_BYTES = 20'000; // an identifier may be longer than the name

static const char *const FUNCTIONS[] = {"abs",   "sqrt", "exp",  "log", "ln",  "log2",
                                        "log10", "min",  "max",  "sin", "cos", "tan",
                                        "asin",  "acos", "atan", "tanh"};

struct CompiledExpression {
    muParserHandle_t handle;
    pthread_mutex_t mutex;
    size_t result_count, operation_count, symbol_count;
    Symbol *symbols;
    double *values; // of each symbol
};

typedef struct {
    const char *cursor;
    SymbolTable table;
    Arena *arena;
    FILE *out;
    Symbol *symbols;
    size_t symbol_count, symbol_capacity;
    size_t depth, outer_depth; // of parentheses: in the current formula, and around it
    size_t path[MAX_PARENTHESIS_DEPTH], path_length; // the outputs that are being expanded
    bool is_analytic;
} Scanner;

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (unsigned char)c >= 0x80;
}

static bool has_symbol(const Symbol *symbols, size_t count, Symbol symbol) {
    for (size_t i = 0; i < count; i++) {
        if (symbols[i].index == symbol.index && symbols[i].is_output == symbol.is_output &&
            symbols[i].property == symbol.property) {
            return true;
        }
    }
    return false;
}

static NumberText format_identifier(Symbol symbol) {
    NumberText name;
    size_t property = 0;
    while (symbol.property && symbol.variable->property_values[property] != symbol.property) {
        property++;
    }
    snprintf(name.text, sizeof name.text,
             symbol.is_output  ? "o%zu"
             : symbol.property ? "p%zu_%zu"
                               : "v%zu",
             symbol.index, property);
    return name;
}

static gasurr_status emit_symbol(Scanner *scanner, Symbol symbol, gasurr_error *error) {
    if (!has_symbol(scanner->symbols, scanner->symbol_count, symbol)) {
        if (!RESERVE(scanner->arena, scanner->symbols, scanner->symbol_capacity,
                     scanner->symbol_count + 1)) {
            return error_no_memory(error);
        }
        scanner->symbols[scanner->symbol_count++] = symbol;
    }
    fprintf(scanner->out, "%s ", format_identifier(symbol).text);
    return GASURR_OK;
}

static gasurr_status report_too_many_terms(gasurr_error *error) {
    return error_invalid(error, "the expression has too many terms; expected about 3000 at most");
}

static gasurr_status check_depth(const Scanner *scanner, gasurr_error *error) {
    return scanner->outer_depth + scanner->depth < MAX_PARENTHESIS_DEPTH
               ? GASURR_OK
               : error_invalid(error,
                               "nested too deeply; expected at most %zu levels of parentheses "
                               "and formulas",
                               MAX_PARENTHESIS_DEPTH);
}

static gasurr_status check_cycle(const Scanner *scanner, size_t output, gasurr_error *error) {
    size_t first = 0;
    while (first < scanner->path_length && scanner->path[first] != output) {
        first++;
    }
    const gasurr_output *outputs = scanner->table.outputs;
    const char *text = outputs[output].name;
    for (size_t i = scanner->path_length; i-- > first && text;) {
        text = arena_format(scanner->arena, "%s -> %.1000s", outputs[scanner->path[i]].name, text);
    }
    TRY(arena_check(scanner->arena, error));
    return first < scanner->path_length
               ? error_invalid(error, "the formulas form a cycle: %s", text)
               : GASURR_OK;
}

static gasurr_status scan_formula(Scanner *scanner, const char *text, gasurr_error *error);

// NOLINTBEGIN(misc-no-recursion): check_depth() bounds it.
static gasurr_status expand_output(Scanner *scanner, size_t output, gasurr_error *error) {
    TRY(check_cycle(scanner, output, error));
    TRY(check_depth(scanner, error));
    TRY(ftell(scanner->out) < (long)MUPARSER_MAX_BYTES ? GASURR_OK : report_too_many_terms(error));
    const char *cursor = scanner->cursor;
    size_t depth = scanner->depth;
    scanner->path[scanner->path_length++] = output;
    scanner->outer_depth += depth + 1;
    scanner->depth = 0;
    fputc('(', scanner->out);
    TRY(scan_formula(scanner, scanner->table.outputs[output].formula, error));
    fputc(')', scanner->out);
    scanner->path_length--;
    scanner->outer_depth -= depth + 1;
    scanner->depth = depth;
    scanner->cursor = cursor;
    return GASURR_OK;
}

// The index counts through the variables, and then the outputs, whose names are not yet checked.
static const char *get_name(const SymbolTable *table, size_t index) {
    const char *name =
        index < table->count ? table->names[index] : table->outputs[index - table->count].name;
    return name ? name : "";
}

static gasurr_status find_name(const Scanner *scanner, const char *name, size_t *index,
                               gasurr_error *error) {
    SymbolTable table = scanner->table;
    size_t count = table.count + table.output_count;
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(get_name(&table, *index), name) == 0) {
            return GASURR_OK;
        }
    }
    SCRATCH(scratch);
    const char **names = NEW(&scratch, const char *, count);
    TRY(arena_check(&scratch, error));
    for (size_t i = 0; i < count; i++) {
        names[i] = get_name(&table, i);
    }
    return error_unknown(error, table.allows_measured ? "variable or output" : "variable", name,
                         names, count);
}

static gasurr_status emit_property(Scanner *scanner, const char *name, const char *property,
                                   gasurr_error *error) {
    Symbol symbol = {};
    SymbolTable table = scanner->table;
    TRY(names_find("variable", table.names, table.count, name, &symbol.index, error));
    symbol.variable = &table.variables[symbol.index];
    TRY(properties_find(symbol.variable, property, &symbol.property, error));
    scanner->is_analytic = false;
    return emit_symbol(scanner, symbol, error);
}

static gasurr_status emit_name(Scanner *scanner, char *name, gasurr_error *error) {
    SymbolTable table = scanner->table;
    size_t index;
    char *dot = strrchr(name, '.');
    if (dot && find_name(scanner, name, &index, nullptr) != GASURR_OK) {
        *dot = '\0';
        if (find_name(scanner, name, &index, nullptr) == GASURR_OK) {
            return emit_property(scanner, name, dot + 1, error);
        }
        *dot = '.';
    }
    TRY(find_name(scanner, name, &index, error));
    if (index < table.count && table.variables[index].item_count) {
        return error_invalid(
            error, "\"%s\" is a permutation, which no constraint or formula can use", name);
    }
    if (index < table.count) {
        return table.variables[index].labels
                   ? error_invalid(error,
                                   "\"%s\" has labels, not numbers; use forbid for those, or "
                                   "give it `properties`",
                                   name)
                   : emit_symbol(scanner, (Symbol){.index = index}, error);
    }
    index -= table.count;
    if (table.outputs[index].formula) {
        return expand_output(scanner, index, error);
    }
    return table.allows_measured
               ? emit_symbol(scanner, (Symbol){.index = index, .is_output = true}, error)
               : error_invalid(error,
                               "\"%s\" is a measured output, which no input constraint can use; "
                               "give an output a min or max instead",
                               name);
}

// An identifier, or any text in braces.
static gasurr_status read_name(Scanner *scanner, char **name, gasurr_error *error) {
    bool has_braces = *scanner->cursor == '{';
    const char *start = scanner->cursor + has_braces, *end = start;
    while (has_braces ? *end && *end != '}' : is_letter(*end) || is_digit(*end)) {
        end++;
    }
    if (has_braces && !*end) {
        return error_invalid(error, "expected a } after the {");
    }
    *name = arena_format(scanner->arena, "%.*s", (int)(end - start), start);
    scanner->cursor = end + has_braces;
    return arena_check(scanner->arena, error);
}

static gasurr_status scan_name(Scanner *scanner, gasurr_error *error) {
    bool has_braces = *scanner->cursor == '{';
    char *name, *property;
    TRY(read_name(scanner, &name, error));
    const char *next = scanner->cursor;
    if (*next == '.' && (is_letter(next[1]) || next[1] == '{')) {
        scanner->cursor++;
        TRY(read_name(scanner, &property, error));
        return emit_property(scanner, name, property, error);
    }
    next = scanner->cursor += strspn(next, " ");
    size_t index;
    if (!has_braces && *next == '(' &&
        names_find("", FUNCTIONS, COUNT_OF(FUNCTIONS), name, &index, nullptr) == GASURR_OK) {
        scanner->is_analytic = false;
        fprintf(scanner->out, " %s", name);
        return GASURR_OK;
    }
    if (has_braces || find_name(scanner, name, &index, nullptr) == GASURR_OK) {
        return emit_name(scanner, name, error);
    }
    if (strcmp(name, "pi") == 0) {
        fprintf(scanner->out, " %s ", number_format(M_PI).text);
        return GASURR_OK;
    }
    gasurr_status status = find_name(scanner, name, &index, error);
    return status == GASURR_INVALID && error && !strchr("+-*/^<>=)", *next)
               ? error_invalid(error, "%s (a name with spaces or symbols goes in braces: {a b})",
                               error->message)
               : status;
}

static void scan_number(Scanner *scanner) {
    const char *end = scanner->cursor + strspn(scanner->cursor, "0123456789.");
    if ((*end | 0x20) == 'e') {
        const char *digits = end + 1 + (end[1] == '+' || end[1] == '-');
        end = is_digit(*digits) ? digits + strspn(digits, "0123456789") : end;
    }
    fwrite(scanner->cursor, 1, end - scanner->cursor, scanner->out);
    scanner->cursor = end;
}

// Inside parentheses a comparison counts as 1 or 0.
static gasurr_status scan_operator(Scanner *scanner, gasurr_error *error) {
    const char *cursor = scanner->cursor;
    bool is_power = cursor[0] == '*' && cursor[1] == '*';
    bool is_two_char_comparison = strchr("<>=!", cursor[0]) && cursor[1] == '=';
    bool is_comparison = is_two_char_comparison || strchr("<>", *cursor);
    if (*cursor == ',' && scanner->depth == 0) {
        return error_invalid(error, "a comma is outside a function call; write numbers with a "
                                    "decimal point, and one expression in each entry");
    }
    if (scanner->depth > 0 ? *cursor == '=' && !is_two_char_comparison
                           : *cursor == '=' || is_comparison) {
        return error_invalid(error, "expected <=, <, >=, > or ==");
    }
    if ((!is_comparison && !strchr("+-*/^(), \t\n", *cursor)) ||
        (*cursor == ')' && scanner->depth == 0)) {
        return error_invalid(error, "unexpected \"%c\"", *cursor);
    }
    TRY(*cursor == '(' ? check_depth(scanner, error) : GASURR_OK);
    scanner->is_analytic &= !is_comparison;
    scanner->depth += (*cursor == '(') - (*cursor == ')');
    fwrite(is_power ? "^" : cursor, 1, 1 + is_two_char_comparison, scanner->out);
    scanner->cursor += 1 + (is_two_char_comparison || is_power);
    return GASURR_OK;
}

static bool is_at_equality(const Scanner *scanner) {
    return strncmp(scanner->cursor, "==", 2) == 0;
}

static gasurr_status scan_tokens(Scanner *scanner, gasurr_error *error) {
    while (*scanner->cursor &&
           (scanner->depth > 0 || !(strchr("<>", *scanner->cursor) || is_at_equality(scanner)))) {
        char next = *scanner->cursor;
        if (is_digit(next) || next == '.') {
            scan_number(scanner);
        } else {
            TRY(is_letter(next) || next == '{' ? scan_name(scanner, error)
                                               : scan_operator(scanner, error));
        }
    }
    return scanner->depth ? error_invalid(error, "expected a ) after the (") : GASURR_OK;
}

gasurr_status expression_check_length(const char *text, gasurr_error *error) {
    return strlen(text) <= MAX_EXPRESSION_BYTES
               ? GASURR_OK
               : error_invalid(error, "the expression is too long; expected at most %zu bytes",
                               MAX_EXPRESSION_BYTES);
}

static gasurr_status scan_formula(Scanner *scanner, const char *text, gasurr_error *error) {
    TRY(expression_check_length(text, error));
    scanner->cursor = text;
    TRY(scan_tokens(scanner, error));
    return *scanner->cursor ? error_invalid(error, "a comparison in a formula needs parentheses, "
                                                   "as in (a > 0); for a limit, use min or max")
                            : GASURR_OK;
}
// NOLINTEND(misc-no-recursion)

static gasurr_status run_scanner(Expression *expression, const char **cursor, bool is_formula,
                                 SymbolTable symbols, Arena *arena, gasurr_error *error) {
    TextStream text;
    Scanner scanner = {.cursor = *cursor,
                       .table = symbols,
                       .arena = arena,
                       .out = text_stream_open(&text, arena),
                       .is_analytic = true};
    if (!scanner.out) {
        return error_no_memory(error);
    }
    gasurr_status status =
        is_formula ? scan_formula(&scanner, *cursor, error) : scan_tokens(&scanner, error);
    *expression = (Expression){text_stream_close(&text), scanner.symbol_count, scanner.symbols,
                               scanner.is_analytic};
    *cursor = scanner.cursor;
    TRY(status);
    return arena_check(arena, error);
}

gasurr_status expression_scan(Expression *expression, const char **cursor, SymbolTable symbols,
                              Arena *arena, gasurr_error *error) {
    return run_scanner(expression, cursor, false, symbols, arena, error);
}

gasurr_status expression_scan_formula(Expression *expression, const char *text, SymbolTable symbols,
                                      Arena *arena, gasurr_error *error) {
    return run_scanner(expression, &text, true, symbols, arena, error);
}

// muParser's own min and max ignore a NaN argument, unless it is the first.
static double reduce_propagating_nan(const double *values, int count,
                                     double (*reduce)(double, double)) {
    double result = values[0];
    for (int i = 0; i < count && !isnan(result); i++) {
        result = isnan(values[i]) ? NAN : reduce(result, values[i]);
    }
    return result;
}

static double compute_min(const double *values, int count) {
    return reduce_propagating_nan(values, count, fmin);
}

static double compute_max(const double *values, int count) {
    return reduce_propagating_nan(values, count, fmax);
}

static gasurr_status parse_text(CompiledExpression *compiled, const char *text, Arena *arena,
                                gasurr_error *error) {
    compiled->handle = mupCreate(muBASETYPE_FLOAT);
    if (!compiled->handle || !arena_adopt(arena, compiled->handle, mupRelease)) {
        return error_no_memory(error);
    }
    for (size_t i = 0; i < compiled->symbol_count; i++) {
        mupDefineVar(compiled->handle, format_identifier(compiled->symbols[i]).text,
                     &compiled->values[i]);
    }
    mupDefineMultFun(compiled->handle, "min", compute_min, true);
    mupDefineMultFun(compiled->handle, "max", compute_max, true);
    mupSetExpr(compiled->handle, text);
    int result_count = 0;
    mupEvalMulti(compiled->handle, &result_count);
    if (mupError(compiled->handle) || (size_t)result_count != compiled->result_count) {
        return error_invalid(error, "the expression cannot be parsed; look for a missing * or "
                                    "parenthesis, an extra operator, or a decimal comma");
    }
    return GASURR_OK;
}

gasurr_status expression_compile(CompiledExpression **compiled, size_t count,
                                 const Expression *expressions, Arena *arena, gasurr_error *error) {
    SCRATCH(scratch);
    const char *text = "";
    size_t capacity = 0;
    for (size_t k = 0; k < count; k++) {
        text = arena_format(&scratch, "%s%s%s", text, k ? "," : "", expressions[k].text);
        TRY(arena_check(&scratch, error));
        capacity += expressions[k].symbol_count;
    }
    TRY(strlen(text) < MUPARSER_MAX_BYTES ? GASURR_OK : report_too_many_terms(error));
    CompiledExpression *self = *compiled = NEW(arena, CompiledExpression, 1);
    Symbol *symbols = NEW(arena, Symbol, capacity);
    double *values = NEW(arena, double, capacity);
    TRY(arena_check(arena, error));
    *self = (CompiledExpression){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .result_count = count,
                                 .symbols = symbols,
                                 .values = values};
    for (const Expression *expression = expressions; expression < expressions + count;
         expression++) {
        for (size_t i = 0; i < expression->symbol_count; i++) {
            symbols[self->symbol_count] = expression->symbols[i];
            self->symbol_count += !has_symbol(symbols, self->symbol_count, expression->symbols[i]);
        }
    }
    for (const char *position = text; (position = strpbrk(position, "+-*/^(,<>=")); position++) {
        self->operation_count++;
    }
    return parse_text(self, text, arena, error);
}

size_t expression_count_operations(const CompiledExpression *compiled) {
    return compiled->operation_count;
}

static double get_symbol_value(const Symbol *symbol, const double *x, const double *outputs) {
    if (symbol->is_output) {
        return outputs[symbol->index];
    }
    double value = x[symbol->index];
    return symbol->property && !isnan(value)
               ? symbol->property[variable_find_level(symbol->variable, value)]
               : zero_if_absent(value);
}

void expression_evaluate(CompiledExpression *compiled, const double *x, const double *outputs,
                         double *results) {
    pthread_mutex_lock(&compiled->mutex);
    for (size_t i = 0; i < compiled->symbol_count; i++) {
        compiled->values[i] = get_symbol_value(&compiled->symbols[i], x, outputs);
    }
    const double *stack = mupEvalMulti(compiled->handle, &(int){0});
    for (size_t k = 0; k < compiled->result_count; k++) {
        results[k] = stack ? stack[k] : NAN;
    }
    pthread_mutex_unlock(&compiled->mutex);
}
