#include "tests/games/vk/hostile.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Work whose effect the host can check, with every object that it needs. */
struct job {
    struct gpu *gpu;
    uint32_t value;
    struct buffer buffer;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence done;
};

static struct job job_create(struct gpu *gpu, uint32_t value)
{
    struct job job = {.gpu = gpu,
                      .value = value,
                      .buffer = gpu_create_buffer(gpu, sizeof value),
                      .pool = gpu_create_pool(gpu),
                      .done = gpu_create_fence(gpu, 0)};
    job.buffer.words[0] = ~value;
    job.commands = gpu_allocate_commands(gpu, job.pool);
    commands_begin(job.commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdFillBuffer(job.commands, job.buffer.handle, 0, VK_WHOLE_SIZE, value);
    return job;
}

static void job_submit(const struct job *job, struct batch batch)
{
    commands_barrier(job->commands);
    MUST(vkEndCommandBuffer(job->commands));
    batch.commands[batch.command_count++] = job->commands;
    gpu_submit(job->gpu, &batch, job->done);
}

static void job_complete(const struct job *job)
{
    gpu_wait_and_reset(job->gpu, job->done);
    if (job->buffer.words[0] != job->value)
        fail("submitted work was not done when its fence was signalled");
    vkDestroyCommandPool(job->gpu->device, job->pool, NULL);
    vkDestroyFence(job->gpu->device, job->done, NULL);
    gpu_destroy_buffer(job->gpu, &job->buffer);
}

static void run_job(struct gpu *gpu, uint32_t value)
{
    struct job job = job_create(gpu, value);
    job_submit(&job, (struct batch){0});
    job_complete(&job);
}

struct workers {
    struct gpu *gpu;
    unsigned count, rounds;
    _Atomic uint64_t rounds_done;
    pthread_t threads[];
};

static void *work(void *object)
{
    struct workers *workers = object;
    for (unsigned round = 0; round < workers->rounds; round++) {
        run_job(workers->gpu, round);
        workers->rounds_done++;
    }
    return NULL;
}

struct workers *workers_start(struct gpu *gpu, unsigned count, unsigned rounds)
{
    struct workers *workers = calloc(1, sizeof *workers + count * sizeof(pthread_t));
    if (!workers)
        fail("out of memory");
    workers->gpu = gpu;
    workers->count = count;
    workers->rounds = rounds;
    for (unsigned i = 0; i < count; i++) {
        if (pthread_create(&workers->threads[i], NULL, work, workers) != 0)
            fail("cannot start a thread");
    }
    return workers;
}

bool workers_busy(const struct workers *workers)
{
    return workers->rounds_done < (uint64_t)workers->count * workers->rounds;
}

uint64_t workers_join(struct workers *workers)
{
    for (unsigned i = 0; i < workers->count; i++)
        pthread_join(workers->threads[i], NULL);
    uint64_t rounds_done = workers->rounds_done;
    free(workers);
    return rounds_done;
}

void use_throwaway_gpu(void)
{
    struct gpu gpu = {0};
    gpu_init(&gpu);
    run_job(&gpu, 1);
    gpu_finish(&gpu);
}

static VkQueryPool create_queries(const struct job *job, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = type,
                                  .queryCount = count,
                                  .pipelineStatistics =
                                      VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    VkQueryPool pool;
    MUST(vkCreateQueryPool(job->gpu->device, &info, NULL, &pool));
    vkCmdResetQueryPool(job->commands, pool, 0, count);
    return pool;
}

static void take_results(VkDevice device, VkQueryPool pool, uint32_t count, uint64_t *results)
{
    MUST(vkGetQueryPoolResults(device, pool, 0, count, count * sizeof *results, results,
                               sizeof *results, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    vkDestroyQueryPool(device, pool, NULL);
}

void run_own_queries(const struct heavy *heavy)
{
    struct job job = job_create(heavy->gpu, 2);
    VkQueryPool stamps = create_queries(&job, VK_QUERY_TYPE_TIMESTAMP, 2);
    VkQueryPool statistics = create_queries(&job, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    vkCmdWriteTimestamp(job.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, 0);
    vkCmdBeginQuery(job.commands, statistics, 0, 0);
    heavy_record(heavy, job.commands, 10);
    vkCmdEndQuery(job.commands, statistics, 0);
    vkCmdWriteTimestamp(job.commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, 1);
    job_submit(&job, (struct batch){0});
    job_complete(&job);

    uint64_t ticks[2], invocations;
    take_results(heavy->gpu->device, stamps, 2, ticks);
    take_results(heavy->gpu->device, statistics, 1, &invocations);
    if (ticks[1] <= ticks[0])
        fail("timestamps %" PRIu64 " and %" PRIu64 " do not rise", ticks[0], ticks[1]);
    if (invocations != HEAVY_INVOCATIONS)
        fail("%" PRIu64 " shader invocations, not %d", invocations, HEAVY_INVOCATIONS);
}

void wait_before_signal(struct gpu *gpu)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphoreSignalInfo signal = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .value = 7};
    MUST(vkCreateSemaphore(gpu->device, &info, NULL, &signal.semaphore));

    struct job job = job_create(gpu, 3);
    job_submit(&job, (struct batch){
                         .wait_count = 1, .waits = {signal.semaphore}, .wait_value = signal.value});
    usleep(1000);
    if (vkGetFenceStatus(gpu->device, job.done) != VK_NOT_READY)
        fail("work ran before its timeline semaphore was signalled");
    MUST(vkSignalSemaphore(gpu->device, &signal));
    job_complete(&job);
    vkDestroySemaphore(gpu->device, signal.semaphore, NULL);
}

void run_child(const char *command)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0 && command) {
        execl("/bin/sh", "sh", "-c", command, (char *)NULL);
        _exit(127);
    }
    /* exit() runs the destructors of every library, without the threads that they started. Newer
     * validation layers then hang, destroying a condition variable that such a thread waits on. */
    const char *layers = getenv("VK_INSTANCE_LAYERS");
    if (child == 0)
        (layers && strstr(layers, "validation") ? _exit : exit)(EXIT_SUCCESS);
    int status = -1;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        fail("a child ended with wait status %d", status);
}
