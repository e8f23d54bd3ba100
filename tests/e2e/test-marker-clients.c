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

TEST(intels_own_stub_sends_what_our_stand_in_does)
{
    const char *prefix = getenv("ITTAPI_PREFIX");
    if (!prefix)
        test_skip("ITTAPI_PREFIX does not name an installation of ittapi; see docs/markers.md");
    REQUIRE(CHECK_EXIT(
        process_run("root='%s'; cc -D_GNU_SOURCE -DREAL_ITTAPI -pthread -I\"$root\" "
                    "-I\"$root/include\" -I\"$ITTAPI_PREFIX/include\" -o client "
                    "\"$root\"/tests/games/itt-client.c \"$ITTAPI_PREFIX\"/lib/libittnotify.a -ldl",
                    test_source_path(".")),
        0));
    spy_check_all_kinds("./client");
    CHECK_EQUAL(spied_count(spy_on("-- ./client race"), "task", NULL), 8 * 500);
    CHECK_CONTAINS(spy_on("-- ./client unpaired").run->err, "never ended: 202,");
    /* With the collector but no monitor. */
    CHECK_EXIT(process_run("gpugauge run -- env GPUGAUGE_SOCKET=nobody-%d ./client race", getpid()),
               0);
}
