// The public headers compile as C++, and their functions link under their C names.
#include <gasurr/gasurr.h>
#include <gasurr/plugin.h>

int main() {
    gasurr_study_options neither_path_nor_text{};
    gasurr_study *study = nullptr;
    return gasurr_study_open(&neither_path_nor_text, &study, nullptr) == GASURR_INVALID ? 0 : 1;
}
