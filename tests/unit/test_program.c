#include "support.h"

#include "binary_cache.h"

#include <libavutil/mem.h>
#include <stdlib.h>
#include <unistd.h>

static void a_failed_build_shows_the_compilers_words(void **state)
{
    (void)state;
    static const ProgramSource broken = {"broken", {"kernel void f(void) { no_such_name; }"}, NULL};
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    cl_program program = NULL;
    assert_true(program_get(test_device(0), &broken, "-DDEPTH=8", NULL, &program, &observer) < 0);
    assert_non_null(strstr(record.message, "the broken kernel does not build"));
    assert_non_null(strstr(record.message, "no_such_name"));
}

static void a_program_is_built_once(void **state)
{
    (void)state;
    static const ProgramSource source = {
        "one", {"kernel void f(global int *p) { *p = DEPTH; }"}, NULL};
    Record record = {0};
    const BurnishObserver observer = recording(&record);
    static const char *const options[] = {"-DDEPTH=8", "-DDEPTH=16", "-DDEPTH=8"};
    cl_program programs[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(
            program_get(test_device(0), &source, options[i], NULL, &programs[i], &observer), 0);
    assert_ptr_equal(programs[0], programs[2]);
    assert_ptr_not_equal(programs[0], programs[1]);
    assert_int_equal(record.spans[BURNISH_WORK_BUILD], 2);
    for (int i = 0; i < 3; i++)
        clReleaseProgram(programs[i]);
}

static void each_key_has_its_own_file(void **state)
{
    (void)state;
    char *first = binary_cache_path((const char *[]){"ab", "c", NULL});
    char *second = binary_cache_path((const char *[]){"a", "bc", NULL});
    assert_string_not_equal(first, second);
    av_free(first);
    av_free(second);
}

static void a_damaged_binary_is_not_loaded(void **state)
{
    (void)state;
    char path[] = "/tmp/burnish-test-XXXXXX";
    close(mkstemp(path));
    size_t size = 0;
    binary_cache_write(path, (const uint8_t *)"compiled", 8);
    uint8_t *binary = binary_cache_read(path, &size);
    assert_int_equal(size, 8);
    assert_memory_equal(binary, "compiled", 8);
    av_free(binary);
    for (off_t length = 11; length >= 0; length--) {
        assert_int_equal(truncate(path, length), 0);
        assert_null(binary_cache_read(path, &size));
    }
    unlink(path);
}

int run_program_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_build_shows_the_compilers_words),
        cmocka_unit_test(a_program_is_built_once),
        cmocka_unit_test(each_key_has_its_own_file),
        cmocka_unit_test(a_damaged_binary_is_not_loaded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
