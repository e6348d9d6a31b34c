#include "rts/cpus.h"
#include "rts/flags.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

struct line {
    char text[128], *words[16], **argv;
    int argc;
};

static void line_split(struct line *line, const char *text)
{
    *line = (struct line){.argv = line->words};
    snprintf(line->text, sizeof line->text, "%s", text);
    for (char *word = strtok(line->text, " "); word; word = strtok(NULL, " "))
        line->words[line->argc++] = word;
}

static hsrts_status init_with(const char *text)
{
    struct line line;
    line_split(&line, text);
    return hsrts_try_init(&line.argc, &line.argv);
}

static void bad_flags_are_refused_by_name(void **state)
{
    (void)state;
    const char *bad[] = {"-N0",  "-N-1", "-N2x", "-N1025", "-N99999999999999999999999",
                         "-lz",  "-l-",  "-ol",  "-Dq",    "--infox",
                         "-A1m", "word"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        struct flags flags = FLAGS_DEFAULT;
        assert_int_equal(flags_parse_text(&flags, HSRTS_ALLOW_ALL, bad[i]), HSRTS_INVALID);
        assert_non_null(strstr(hsrts_error(), bad[i]));
    }
}

static void double_dash_ends_the_flags_and_stays(void **state)
{
    (void)state;
    struct line line;
    line_split(&line, "app +RTS -s -- +RTS");
    assert_int_equal(flags_strip(line.argc, line.argv), 3);
    assert_string_equal(line.argv[1], "--");
    assert_string_equal(line.argv[2], "+RTS");
    assert_null(line.argv[3]);
}

static void the_host_restricts_flags(void **state)
{
    (void)state;
    hsrts_allow_flags(HSRTS_ALLOW_ARGUMENTS | HSRTS_ALLOW_SUMMARY);
    assert_int_equal(init_with("app +RTS -N2"), HSRTS_INVALID);
    assert_int_equal(init_with("app +RTS -sfile"), HSRTS_INVALID);
    hsrts_allow_flags(HSRTS_ALLOW_WORKERS);
    setenv("HSRTS", "-N3", 1);
    assert_int_equal(init_with("app +RTS -N2"), HSRTS_OK);
    unsetenv("HSRTS");
    assert_int_equal(hsrts_workers(), 1);
    assert_int_equal(hsrts_allow_flags(HSRTS_ALLOW_ALL), HSRTS_INVALID);
    hsrts_exit();
    hsrts_allow_flags(HSRTS_ALLOW_ALL);
}

static void a_nested_init_cannot_change_the_flags(void **state)
{
    (void)state;
    assert_int_equal(init_with("app +RTS -N2"), HSRTS_OK);
    assert_int_equal(init_with("app +RTS -N3"), HSRTS_INVALID);
    assert_int_equal(init_with("app +RTS -N2"), HSRTS_OK);
    hsrts_exit();
    assert_int_equal(hsrts_workers(), 2);
    hsrts_exit();
    assert_int_equal(hsrts_workers(), 1);
}

static void file_put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void the_tightest_cgroup_quota_counts_rounded_up(void **state)
{
    (void)state;
    char mount[] = "/tmp/cgroup.XXXXXX";
    assert_non_null(mkdtemp(mount));
    assert_int_equal(chdir(mount) || mkdir("group", 0700), 0);
    file_put("cpu.max", "250000 100000\n");
    file_put("group/cpu.max", "max 100000\n");
    assert_int_equal(cpus_within_quota(mount, "/group", 8), 3);
    assert_int_equal(cpus_within_quota(mount, "/group", 2), 2);
    file_put("group/cpu.max", "5000 100000\n");
    assert_int_equal(cpus_within_quota(mount, "/group", 8), 1);
    assert_int_equal(remove("group/cpu.max") || remove("group") || remove("cpu.max") ||
                         chdir("/") || remove(mount),
                     0);
}

int main(void)
{
    unsetenv("HSRTS");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_flags_are_refused_by_name),
        cmocka_unit_test(double_dash_ends_the_flags_and_stays),
        cmocka_unit_test(the_host_restricts_flags),
        cmocka_unit_test(a_nested_init_cannot_change_the_flags),
        cmocka_unit_test(the_tightest_cgroup_quota_counts_rounded_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
