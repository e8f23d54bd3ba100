/* Other people's ITT clients, each with its own copy of the real stub. */
#include "tests/support/markers.h"

#include <stdlib.h>
#include <unistd.h>

static void build(const char *package, const char *header, const char *command)
{
    require_program("c++");
    if (process_run("echo '#include <%s>' | c++ -E -x c++ - >/dev/null", header)->status != 0)
        test_skip("%s is not installed", package);
    REQUIRE(CHECK_EXIT(process_run("%s", command), 0));
}

/* It draws nothing and marks no frame. */
static struct spied run_unnoticed(void)
{
    test_setenv("LSAN_OPTIONS",
                "detect_leaks=0"); /* a sanitized collector would blame the client */
    const struct process *alone = process_run("./client");
    const struct spied spied = spy_on("-- ./client");
    CHECK_EXIT(spied.run, 0);
    CHECK_TEXT(spied.run->out, alone->out);
    CHECK_THAT(!strstr(spied.run->err, "marker"), "it said: %s", spied.run->err);
    CHECK(access("run.csv", F_OK) < 0);
    return spied;
}

TEST(onetbb_sends_its_loop_and_gets_no_log)
{
    test_write("client.cpp", "#include <tbb/parallel_for.h>\n#include <cstdio>\n"
                             "int main() { std::atomic<long> sum{0};\n"
                             "tbb::parallel_for(0, 100000, [&](int i) { sum += i; });\n"
                             "printf(\"%ld\\n\", sum.load()); }\n");
    build("libtbb-dev", "tbb/version.h", "c++ client.cpp -o client -ltbb");
    const struct spied spied = run_unnoticed();
    CHECK_TEXT(spied.run->out, "4999950000\n");
    CHECK_CONTAINS(spied_text(spied, "task", "tbb_parallel_for", "domain"), "tbb");
}

TEST(onednn_sends_a_task_in_a_domain_older_than_the_collector)
{
    test_write("client.c",
               "#include <dnnl.h>\n#include <stdio.h>\n"
               "int main(void) { float data[4] = {-1, 2, -3, 4}; dnnl_engine_t engine;\n"
               "dnnl_stream_t stream; dnnl_memory_desc_t shape; dnnl_memory_t memory;\n"
               "dnnl_primitive_desc_t plan; dnnl_primitive_t relu;\n"
               "dnnl_engine_create(&engine, dnnl_cpu, 0);\n"
               "dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);\n"
               "#if DNNL_VERSION_MAJOR < 3\n dnnl_eltwise_desc_t step;\n"
               "dnnl_memory_desc_init_by_tag(&shape, 1, (dnnl_dims_t){4}, dnnl_f32, dnnl_a);\n"
               "dnnl_memory_create(&memory, &shape, engine, data);\n"
               "dnnl_eltwise_forward_desc_init(&step, dnnl_forward_inference, dnnl_eltwise_relu,\n"
               "&shape, 0, 0); dnnl_primitive_desc_create(&plan, &step, NULL, engine, NULL);\n"
               "#else\n"
               "dnnl_memory_desc_create_with_tag(&shape, 1, (dnnl_dims_t){4}, dnnl_f32, dnnl_a);\n"
               "dnnl_memory_create(&memory, shape, engine, data);\n"
               "dnnl_eltwise_forward_primitive_desc_create(&plan, engine, dnnl_forward_inference,\n"
               "dnnl_eltwise_relu, shape, shape, 0, 0, NULL);\n#endif\n"
               "dnnl_primitive_create(&relu, plan);\n"
               "dnnl_exec_arg_t uses[] = {{DNNL_ARG_SRC, memory}, {DNNL_ARG_DST, memory}};\n"
               "dnnl_primitive_execute(relu, stream, 2, uses); dnnl_stream_wait(stream);\n"
               "printf(\"%g\\n\", data[0] + data[1] + data[2] + data[3]); }\n");
    build("libdnnl-dev", "dnnl.h", "cc client.c -o client -ldnnl");
    const struct spied spied = run_unnoticed();
    CHECK_TEXT(spied.run->out, "6\n");
    CHECK_CONTAINS(spied_text(spied, "task", "eltwise", "domain"), "dnnl");
}

TEST(openmp_regions_are_frames_to_itt_but_make_no_log)
{
    require_program("clang");
    test_write("client.c",
               "#include <stdio.h>\nint main(void) { long sum = 0;\n"
               "#pragma omp parallel for reduction(+ : sum) num_threads(2)\n"
               "for (int i = 0; i < 1000; i++) sum += i;\nprintf(\"%ld\\n\", sum); }\n");
    if (process_run("clang -g -fopenmp client.c -o client")->status != 0)
        test_skip("libomp-dev is not installed");
    CHECK_CONTAINS(spied_text(run_unnoticed(), "frame", NULL, "domain"), "$omp$");
}

static void build_with_ittapi(const char *source)
{
    if (!getenv("ITTAPI_PREFIX"))
        test_skip(
            "ITTAPI_PREFIX does not name an installation of ittapi; see docs/user/markers.md");
    REQUIRE(
        CHECK_EXIT(process_run("root='%s'; cc -D_GNU_SOURCE -DREAL_ITTAPI -pthread -I\"$root\" "
                               "-I\"$root/include\" -I\"$ITTAPI_PREFIX/include\" -o client '%s' "
                               "\"$ITTAPI_PREFIX\"/lib/libittnotify.a -ldl",
                               test_source_path("."), source),
                   0));
}

TEST(intels_own_stub_sends_what_our_stand_in_does)
{
    build_with_ittapi(test_source_path("tests/games/itt-client.c"));
    spy_check_all_kinds("./client");
    CHECK_EQUAL(spied_count(spy_on("-- ./client race"), "task", NULL), 8 * 500);
    CHECK_CONTAINS(spy_on("-- ./client unpaired").run->err, "never ended: 202,");
    /* With the collector but no monitor. */
    CHECK_EXIT(
        process_run("gpugauge run -- env GPUGAUGE_SOCKET=$GPUGAUGE_SOCKET-absent ./client race"),
        0);
}

TEST(the_rarer_calls_work_through_intels_stub)
{
    test_write(
        "client.c",
        "#include \"tests/games/itt/stub.h\"\n"
        "int main(void) { __itt_domain *d = __itt_domain_create(\"d\");\n"
        "__itt_string_handle *s = __itt_string_handle_create(\"s\");\n"
        "__itt_counter early = __itt_counter_create_v3(d, \"early\", __itt_metadata_float);\n"
        "__itt_id id = __itt_id_make(s, 1);\n"
        "__itt_region_begin(d, id, __itt_null, s); __itt_region_end(d, id);\n"
        "__itt_task_begin_fn(d, id, __itt_null, (void *)0x1234); __itt_task_end(d);\n"
        "__itt_counter_inc_delta_v3(d, s, 9); __itt_counter_dec_delta_v3(d, s, 4);\n"
        "__itt_counter_inc_v3(d, s); __itt_counter_inc_v3(d, s); __itt_counter_dec_v3(d, s);\n"
        "float half = 0.5f; __itt_counter_set_value_v3(early, &half);\n"
        "__itt_frame_begin_v3(d, &id); __itt_frame_end_v3(d, NULL);\n"
        "__itt_metadata_str_add(d, id, s, \"ignored\", 7);\n"
        "__itt_pause_scoped(__itt_collection_scope_host); TASK_BEGIN(d, \"hidden\");\n"
        "__itt_resume_scoped(__itt_collection_scope_host); __itt_task_end(d);\n"
        "__itt_pause_scoped(__itt_collection_scope_offload);\n"
        "TASK_BEGIN(d, \"shown\"); __itt_task_end(d);\n"
        "__itt_detach(); __itt_resume(); TASK_BEGIN(d, \"hidden\"); __itt_task_end(d); }\n");
    build_with_ittapi("client.c");
    const struct spied spied = spy_on("-- ./client");
    CHECK_EXIT(spied.run, 0);
    CHECK_EQUAL(spied_count(spied, "span", "s"), 1);
    CHECK_EQUAL(spied_count(spied, "task", "0x1234"), 1);
    CHECK_EQUAL(spied_number(spied, "counter", "s", "value"), 6);
    CHECK_EQUAL(spied_number(spied, "counter", "early", "value"), 0.5);
    CHECK_EQUAL(spied_count(spied, "frame", "d"), 1);
    CHECK_EQUAL(spied_count(spied, "task", "shown"), 1);
    CHECK_EQUAL(spied_count(spied, "task", "hidden"), 0);
}
