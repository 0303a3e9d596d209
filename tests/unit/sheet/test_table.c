// The table reader and the CSV writer.
#include "config/config.h"
#include "sheet/csv_writer.h"
#include "sheet/table.h"
#include "support/suite.h"

#include <math.h>
#include <string.h>

static const char PROBLEM[] = "variables:\n"
                              "  - {name: Témp, type: real, min: 0, max: 5000, step: 0.1}\n"
                              "  - {name: metal, type: categorical, values: [Co, CO, 007, true]}\n"
                              "outputs: [{name: y, goal: maximize}, {name: colour}]\n";

typedef struct {
    Config config;
    TableRequest request;
    Table table;
    gasurr_error error;
} Fixture;

static void fixture_free(Fixture *fixture) {
    config_free(&fixture->config);
}

#define FIXTURE(name) [[gnu::cleanup(fixture_free)]] Fixture name = {}

static gasurr_status read_text(Fixture *fixture, const char *problem, const char *text) {
    ck_assert_msg(config_parse(&fixture->config, problem, (StringList){}, &fixture->error) ==
                      GASURR_OK,
                  "%s", fixture->error.message);
    FILE *file = tmpfile();
    ck_assert(file && fputs(text, file) >= 0 && fflush(file) == 0);
    fixture->request.path = arena_format(&fixture->config.arena, "/dev/fd/%d", fileno(file));
    fixture->request.space = &fixture->config.space;
    fixture->request.outputs = &fixture->config.outputs;
    gasurr_status status =
        table_read(&fixture->table, &fixture->request, &fixture->config.arena, &fixture->error);
    fclose(file);
    return status;
}

static void assert_read(Fixture *fixture, const char *problem, const char *text) {
    ck_assert_msg(read_text(fixture, problem, text) == GASURR_OK, "%s: %s", text,
                  fixture->error.message);
}

static void assert_rejected(const char *problem, const char *text, const char *cause) {
    FIXTURE(fixture);
    ck_assert_msg(read_text(&fixture, problem, text) == GASURR_INVALID, "accepted: %s", text);
    ck_assert_msg(strstr(fixture.error.message, cause), "expected %s in: %s", cause,
                  fixture.error.message);
}

static const char *const SAME_TABLE[] = {
    "Témp,metal,y\n1024.1,CO,-0.5\n20,007,\n",
    "\xEF\xBB\xBFTémp,metal,y\r\n1024.1,CO,-0.5\r\n20,007,",
    "Témp,metal,y\r1024.1,CO,-0.5\r20,007\r",
    "Témp;metal;y\n1.024,1;CO;-0,5\n20;7;\n",
    "Témp\tmetal\ty\n1\u00A0024,1\t\uFF23\uFF2F\t\u22125E-1\n20\t7,0\tNA\n",
    "\"Témp\",\"metal\",\"y\"\n\"1,024.1\",\" CO \",\"'-0.5\"\n\"20\",\"007\",\"\"\n",
    "Plate 3; run 2, day 1\n\n;;\n;Y ; METAL;TE\u0301MP\n;-0,5;CO;1024,1\n;;;\n;;007;20\n",
    "n,Témp,metal,y,colour\n5\" pipe,1024.1000000000001,CO,-.5,red\n\"a\nb\",+20.,007,NaN,\n",
    "Témp,metal,y\n°C,-,m3/h\n１０２４．１,CO,－０.５\n20,007,\n",
    "n,Témp,metal,y\n,1024.1,CO,-0.5\nchecked,,,\nn,Témp,metal,y\n,20,007,\n",
};

START_TEST(test_table_reads_every_csv_dialect) {
    FIXTURE(fixture);
    assert_read(&fixture, PROBLEM, SAME_TABLE[_i]);
    ck_assert_uint_eq(fixture.table.row_count, 2);
    const double *x = fixture.table.points, *y = fixture.table.outputs;
    ck_assert(x[0] == 1024.1 && x[1] == 1 && x[2] == 20 && x[3] == 2);
    ck_assert(y[0] == -0.5 && isnan(y[1]) && isnan(y[2]) && isnan(y[3]));
}

START_TEST(test_table_error_names_the_cell) {
    static const char *const cases[][2] = {
        {"\n \n", "is empty"},
        {"Témp,metal,yield\n1,Co,2\n", ":1: expected a column named \"y\""},
        {"Témp,metal,y,y\n1,Co,2,3\n", "cell D1: a second column"},
        {"Témp,metal,y\r\n\r\n1,Co,<0.1\r\n", ":3: cell C3: expected a number or a blank for y"},
        {"Témp,metal,y,n\n1,Co,2,\"a\nb\"\n1,Co,#DIV/0!\n", ":4: cell C3:"},
        {"Témp,metal,y\n1,Co,n.d.\n", "\"n.d.\""},
        {"Témp,metal,y\n1,Co,1e999\n", "finite"},
        {"Témp,metal,y\n,Co,2\n", "cell A2: expected a number for Témp"},
        {"Témp,metal,y\n1,,2\n", "cell B2: expected a label"},
        {"Témp,metal,y\n1,Coo,2\n", "cell B2: unknown label \"Coo\"; did you mean \"Co\""},
        {"Témp,metal,y\n1,Co,2,5\n", "cell D2: \"5\" lies beyond"},
        {"Témp,metal,y\n1,Co,\"1,234\"\n", "may be 1234 or 1.234"},
        {"Témp;metal;y\n1;Co;1.234\n", "may be 1.234 or 1234"},
        {"Témp,metal,y,n\n1,Co,2,\"a\n1,CO,3,b\n", ":2: cell D2 opens a quote"},
        {"Témp,metal,y,n\n1,Co,2,\"good\" run\n2,Co,3,\n3,CO,4,\"a, b\"\n", ":2: cell D2 opens"},
        {"Témp,metal,y,n\n1,Co,2,\"a\n2,Co,3,\n3,CO,4,\"b\"\n", ":2: cell D2 opens"},
        {"Témp,metal,y\n1,Co,2 \xB0\n", ":2: this is not UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_rejected(PROBLEM, cases[i][0], cases[i][1]);
    }
}

START_TEST(test_table_infers_decimal_separator) {
    static const struct {
        const char *text;
        double y;
    } cases[] = {
        {"Témp,metal,y\n1,Co,1.234\n", 1.234},      {"Témp;metal;y\n0.5;Co;1.234\n", 1.234},
        {"Témp;metal;y\n0,5;Co;1.234\n", 1234},     {"Témp;metal;y\n0,5;Co;1,234\n", 1.234},
        {"Témp,metal,y\n0.5,Co,\"1,234\"\n", 1234}, {"Témp;metal;y\n1;Co;0,234\n", 0.234},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FIXTURE(fixture);
        assert_read(&fixture, PROBLEM, cases[i].text);
        ck_assert_double_eq(fixture.table.outputs[0], cases[i].y);
    }
}

START_TEST(test_table_scales_or_rejects_percentages) {
    static const struct {
        const char *variable, *output, *rows;
        double x, y; // NaN if the sheet is refused
    } cases[] = {
        {"max: 1", "", "85%,85%", 0.85, 85},
        {"max: 1", "", "12.3 %,0.5%\n0.5,40", 0.123, 0.5},
        {"max: 1", "", "0.5%,0%\n0%,0.4", 0.5, 0},
        {"max: 2", "", "120%,45%\n1,0.5%", 1.2, 45},
        {"max: 100", ", max: 0.5", "85%,0.3%", 85, 0.3},
        {"max: 100, percent: fraction", ", percent: fraction", "85%,1.5%\n1,40", 0.85, 0.015},
        {"max: 1, percent: points", ", percent: points", "85%,85%\n0.5,0.4", 85, 85},
        {"max: 1", "", "1,85%\n0,0.4", NAN, NAN},
        {"max: 1", ", max: 0.5", "1,30%", NAN, NAN},
        {"max: 1", "", "85%,1\n40,1", NAN, NAN},
        {"max: 1", "", "85%,1\n0.5%,1", NAN, NAN},
        {"max: 50", "", "60%,1", NAN, NAN},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char problem[200], text[80];
        snprintf(problem, sizeof problem,
                 "variables: [{name: x, type: real, min: 0, %s}]\noutputs: [{name: y, goal: "
                 "maximize%s}]",
                 cases[i].variable, cases[i].output);
        snprintf(text, sizeof text, "x,y\n%s\n", cases[i].rows);
        if (isnan(cases[i].x)) {
            assert_rejected(problem, text, "`percent: fraction`");
            continue;
        }
        FIXTURE(fixture);
        assert_read(&fixture, problem, text);
        ck_assert_double_eq(fixture.table.points[0], cases[i].x);
        ck_assert_double_eq(fixture.table.outputs[0], cases[i].y);
    }
}

START_TEST(test_table_rejects_ambiguous_label) {
    static const char problem[] = "variables: [{name: x, type: categorical, values: [1, 1.0]}]\n"
                                  "outputs: [{name: y, goal: maximize}]";
    assert_rejected(problem, "x,y\n1,5\n", "may be the label \"1\" or \"1.0\"");
    FIXTURE(fixture);
    assert_read(&fixture, problem, "x,y\n1,5\n1.0,6\n");
    ck_assert(fixture.table.points[0] == 0 && fixture.table.points[1] == 1);
}

START_TEST(test_header_distinguishes_case_variants) {
    static const char problem[] = "variables: [{name: Co, type: real, min: 0, max: 9}]\n"
                                  "outputs: [{name: CO, goal: minimize}]";
    assert_rejected(problem, "Co,y\n1,5\n", "named \"CO\"");
    FIXTURE(fixture);
    assert_read(&fixture, problem, "CO,Co\n1,5\n");
    ck_assert(fixture.table.points[0] == 5 && fixture.table.outputs[0] == 1);
}

START_TEST(test_table_decodes_encoding_and_skips_other_labels) {
    FIXTURE(fixture);
    fixture.request = (TableRequest){.encoding = "windows-1252", .skip_other_labels = true};
    assert_read(&fixture, PROBLEM, "T\xE9mp,metal,y\n1,Pd,2\n3,TRUE,4\n");
    ck_assert_uint_eq(fixture.table.row_count, 1);
    ck_assert(fixture.table.points[0] == 3 && fixture.table.points[1] == 3 &&
              fixture.table.outputs[0] == 4);
}

START_TEST(test_csv_writer_escapes_formulas) {
    char text[80] = "";
    CsvWriter writer = {.file = fmemopen(text, sizeof text, "w")};
    csv_put_text(&writer, "=1+1");
    csv_put_text(&writer, "a\"b,c");
    csv_put_number(&writer, -0.3);
    csv_put_number(&writer, NAN);
    csv_put_text(&writer, "'x");
    csv_end_row(&writer);
    fclose(writer.file);
    ck_assert_str_eq(text, "'=1+1,\"a\"\"b,c\",-0.3,,'x\n");
}

START_TEST(test_csv_round_trips_random_values) {
    static const char symbols[] = "=+-@\t\r\n'\",; a<$(";
    constexpr size_t rows = 500;
    static char notes[rows][6], text[rows * 50];
    double numbers[rows];
    Random random = random_create_stream(2, 0);
    CsvWriter writer = {.file = fmemopen(text, sizeof text, "w")};
    fputs("y,Témp,metal,note\n", writer.file);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j + 1 < sizeof notes[i]; j++) {
            notes[i][j] = symbols[random_index(&random, sizeof symbols)];
        }
        numbers[i] = random_normal(&random) * pow(10, 20 * random_normal(&random));
        csv_put_number(&writer, numbers[i]);
        csv_put_number(&writer, i);
        csv_put_text(&writer, "Co");
        csv_put_text(&writer, notes[i]);
        csv_end_row(&writer);
    }
    fclose(writer.file);
    FIXTURE(fixture);
    assert_read(&fixture, PROBLEM, text);
    ck_assert_uint_eq(fixture.table.row_count, rows);
    for (size_t i = 0; i < rows; i++) {
        ck_assert_str_eq(grid_get_text(&fixture.table.grid, fixture.table.rows[i], 3), notes[i]);
        ck_assert_double_eq(fixture.table.outputs[2 * i], numbers[i]);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, test_table_reads_every_csv_dialect, 0, COUNT_OF(SAME_TABLE));
    tcase_add_test(tests, test_table_error_names_the_cell);
    tcase_add_test(tests, test_table_infers_decimal_separator);
    tcase_add_test(tests, test_table_scales_or_rejects_percentages);
    tcase_add_test(tests, test_table_rejects_ambiguous_label);
    tcase_add_test(tests, test_header_distinguishes_case_variants);
    tcase_add_test(tests, test_table_decodes_encoding_and_skips_other_labels);
    tcase_add_test(tests, test_csv_writer_escapes_formulas);
    tcase_add_test(tests, test_csv_round_trips_random_values);
}
