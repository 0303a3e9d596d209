// An open store when the process forks, or the file is moved.
#include "store/store.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char directory[] = P_tmpdir "/gasurr-test-XXXXXX";
static Store *store;
static gasurr_error error;

#define ASSERT_OK(call) ck_assert_msg((call) == GASURR_OK, "%s", error.message)

static void set_up(void) {
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    ASSERT_OK(store_open("study.db", true, &store, &error));
}

static void tear_down(void) {
    store_close(store);
    ck_assert(unlink("study.db") == 0 && rmdir(directory) == 0);
}

static void begin_sequence(const char *key) {
    ASSERT_OK(store_begin(store, true, &error));
    ASSERT_OK(store_put_sequence(store, &(StoredSequence){.key = key, .tag = "abcd"}, &error));
}

static void wait_for_child(void) {
    int status;
    ck_assert(wait(&status) > 0 && status == 0);
}

static bool is_stored(const char *key) {
    int64_t revision;
    ASSERT_OK(store_get_revision(store, key, &revision, &error));
    return revision > 0;
}

START_TEST(test_close_in_child_keeps_parent_journal) {
    begin_sequence("parent");
    if (check_fork() == 0) {
        store_rollback(store);
        store_close(store);
        _exit(0);
    }
    wait_for_child();
    ck_assert_int_eq(access("study.db-journal", F_OK), 0);
    ASSERT_OK(store_commit(store, &error));
    ck_assert(is_stored("parent"));
}

START_TEST(test_forked_child_reconnects_and_writes) {
    if (check_fork() == 0) {
        begin_sequence("child");
        ASSERT_OK(store_commit(store, &error));
        store_close(store);
        _exit(0);
    }
    wait_for_child();
    ck_assert(is_stored("child"));
}

START_TEST(test_moved_store_keeps_new_store_journal) {
    Store *old = store;
    ck_assert_int_eq(rename("study.db", "moved.db"), 0);
    ASSERT_OK(store_open("study.db", true, &store, &error));
    begin_sequence("new");
    ck_assert_int_eq(store_begin(old, false, &error), GASURR_FAILED);
    ck_assert_msg(strstr(error.message, "moved"), "%s", error.message);
    store_close(old);
    ck_assert_int_eq(access("study.db-journal", F_OK), 0);
    ck_assert_int_eq(unlink("moved.db"), 0);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, test_close_in_child_keeps_parent_journal);
    tcase_add_test(tests, test_forked_child_reconnects_and_writes);
    tcase_add_test(tests, test_moved_store_keeps_new_store_journal);
}
