#include "sheet/output_table.h"

#include "base/number.h"
#include "sheet/csv_writer.h"
#include "sheet/xlsx/xlsx_writer.h"

#include <errno.h>
#include <string.h>

gasurr_status output_table_write_csv(const OutputTable *table, FILE *stream, gasurr_error *error) {
    CsvWriter writer = {.file = stream};
    for (size_t c = 0; c < table->column_count; c++) {
        csv_put_text(&writer, table->columns[c].name);
    }
    csv_end_row(&writer);
    for (size_t i = 0; i < table->row_count * table->column_count; i++) {
        double number;
        const char *text = table->cells[i].text;
        if (text && table->columns[i % table->column_count].role == ROLE_RESULT &&
            number_parse(text, &number) && isfinite(number)) {
            csv_put_literal(&writer, text);
        } else if (text) {
            csv_put_text(&writer, text);
        } else {
            csv_put_number(&writer, table->cells[i].number);
        }
        if ((i + 1) % table->column_count == 0) {
            csv_end_row(&writer);
        }
    }
    if (fflush(stream) != 0 || ferror(stream)) {
        return error_failed(error, "cannot write the sheet: %s", strerror(errno));
    }
    return GASURR_OK;
}

gasurr_status output_file_create(OutputFile *file, const char *path, gasurr_error *error) {
    const char *extension = strrchr(basename(path), '.');
    bool workbook = extension && strcasecmp(extension, ".xlsx") == 0;
    if (extension && !workbook && strcasecmp(extension, ".csv") != 0 &&
        strcasecmp(extension, ".txt") != 0) {
        return error_invalid(error, "cannot write %s: expected a name that ends in .csv or .xlsx",
                             path);
    }
    file->stream = fopen(path, "wxe");
    if (file->stream) {
        file->path = path;
        file->workbook = workbook;
        return GASURR_OK;
    }
    return errno == EEXIST
               ? error_invalid(error, "%s exists, and is never overwritten; choose another name",
                               path)
               : error_failed(error, "cannot write %s: %s", path, strerror(errno));
}

gasurr_status output_file_write(OutputFile *file, const OutputTable *table, gasurr_error *error) {
    if (file->workbook) {
        TRY(xlsx_write(table, file->path, error));
    } else {
        fputs(BYTE_ORDER_MARK, file->stream);
        TRY(output_table_write_csv(table, file->stream, error));
    }
    int failed = fclose(file->stream);
    file->stream = nullptr;
    file->written = !failed;
    return failed ? error_failed(error, "cannot write %s: %s", file->path, strerror(errno))
                  : GASURR_OK;
}

void output_file_close(OutputFile *file) {
    if (file->stream) {
        fclose(file->stream);
    }
    if (file->path && !file->written) {
        remove(file->path);
    }
}
