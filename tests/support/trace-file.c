#include "tests/support/trace-file.h"

#include "tests/support/process.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void release_json(void *json)
{
    json_decref(json);
}

static void release_glob(void *found)
{
    globfree(found);
}

static void release_file(void *file)
{
    fclose(file);
}

static glob_t *find_traces(const char *folder)
{
    glob_t *found = test_allocate(sizeof *found);
    glob(test_format("%s/*.trace.json", folder), 0, NULL, found);
    return test_defer(release_glob, found);
}

size_t trace_file_count(const char *folder)
{
    return find_traces(folder)->gl_pathc;
}

char *trace_only_path(const char *folder)
{
    glob_t *found = find_traces(folder);
    if (found->gl_pathc != 1)
        test_abort(__FILE__, __LINE__, "%s holds %zu traces", folder, found->gl_pathc);
    return found->gl_pathv[0];
}

json_t *trace_read(const char *path)
{
    return test_json(test_read(path));
}

static bool has_text(json_t *event, const char *key, const char *text)
{
    const char *own = json_string_value(json_object_get(event, key));
    return own && strcmp(own, text) == 0;
}

json_t *trace_events(json_t *trace, const char *name)
{
    json_t *events = test_defer(release_json, json_array()), *event;
    size_t index;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, event) {
        if (has_text(event, "name", name) && !has_text(event, "ph", "M"))
            json_array_append(events, event);
    }
    return events;
}

double trace_number(json_t *event, const char *path)
{
    json_t *number = test_json_at(event, path);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

json_t *trace_event_of_frame(json_t *trace, const char *name, unsigned frame)
{
    json_t *events = trace_events(trace, name), *event;
    size_t index;
    json_array_foreach (events, index, event) {
        if (trace_number(event, "args/frame") == frame)
            return event;
    }
    test_abort(__FILE__, __LINE__, "the trace has no '%s' of frame %u", name, frame);
}

const char *trace_track(json_t *trace, json_t *event)
{
    json_t *label;
    size_t index;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, label) {
        if (has_text(label, "name", "thread_name") &&
            json_equal(json_object_get(label, "tid"), json_object_get(event, "tid")))
            return json_string_value(test_json_at(label, "args/name"));
    }
    return "";
}

static double end_of(json_t *event)
{
    return trace_number(event, "ts") + json_number_value(json_object_get(event, "dur"));
}

bool trace_encloses(json_t *outer, json_t *inner)
{
    return trace_number(outer, "ts") <= trace_number(inner, "ts") && end_of(inner) <= end_of(outer);
}

/* The DevTools protocol over pipes: JSON texts, each ended by a NUL. */
struct devtools {
    FILE *requests, *answers;
    const char *session;
    int id;
};

/* Takes `parameters`. NULL if the browser answers with an error. */
static json_t *call(struct devtools *devtools, const char *method, json_t *parameters)
{
    json_t *request = json_pack("{s:i, s:s, s:o, s:s*}", "id", ++devtools->id, "method", method,
                                "params", parameters, "sessionId", devtools->session);
    REQUIRE(json_dumpf(test_defer(release_json, request), devtools->requests, 0) == 0);
    REQUIRE(fputc('\0', devtools->requests) != EOF && fflush(devtools->requests) == 0);
    for (;;) {
        char *text = NULL;
        size_t size;
        ssize_t length = getdelim(&text, &size, '\0', devtools->answers);
        test_defer(free, text);
        REQUIRE(length > 0);
        json_t *answer = test_json(text);
        if (trace_number(answer, "id") == devtools->id)
            return json_object_get(answer, "result");
    }
}

/* The page is one of the browser's own loopback server, which also serves DevTools' modules. */
static struct process *open_page(struct devtools *devtools)
{
    require_program("chromium");
    REQUIRE(mkfifo("requests", 0600) == 0 && mkfifo("answers", 0600) == 0);
    struct process *browser = process_start(
        "HOME=$PWD timeout 110 chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync %s "
        "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=profile "
        "--remote-debugging-port=0 --remote-debugging-pipe about:blank 3<requests 4>answers",
        geteuid() == 0 ? "--no-sandbox" : "");
    REQUIRE((devtools->requests = fopen("requests", "we")));
    test_defer(release_file, devtools->requests);
    REQUIRE((devtools->answers = fopen("answers", "re")));
    test_defer(release_file, devtools->answers);
    wait_for_text("profile/DevToolsActivePort", "/devtools/");
    long port = strtol(test_read("profile/DevToolsActivePort"), NULL, 10);

    json_t *target =
        call(devtools, "Target.createTarget", json_pack("{s:s}", "url", "about:blank"));
    json_t *attached =
        call(devtools, "Target.attachToTarget",
             json_pack("{s:O, s:b}", "targetId", test_json_at(target, "targetId"), "flatten", 1));
    devtools->session = json_string_value(test_json_at(attached, "sessionId"));
    call(devtools, "Page.navigate",
         json_pack("{s:s}", "url", test_format("http://127.0.0.1:%ld/json/version", port)));
    return browser;
}

json_t *trace_ask_devtools(const char *path)
{
    struct devtools devtools = {0};
    struct process *browser = open_page(&devtools);
    const char *script = test_format(
        "(async (trace) => {"
        "  const engine = await import('/devtools/models/trace/trace.js');"
        "  const model = engine.TraceModel.Model.createWithAllHandlers();"
        "  await model.parse(trace.traceEvents);"
        "  const walk = (nodes) => [...nodes].flatMap(({entry, parent, children}) => ["
        "    {name: entry.name, ts: entry.ts, dur: entry.dur, parent: parent?.entry.name},"
        "    ...walk(children)]);"
        "  const processes = [...model.parsedTrace().data.Renderer.processes.values()];"
        "  return Object.fromEntries(processes.flatMap((process) => [...process.threads.values()])"
        "    .map((thread) => [thread.name, walk(thread.tree?.roots ?? [])]));"
        "})(%s)",
        test_read(path));
    json_t *answer = call(
        &devtools, "Runtime.evaluate",
        json_pack("{s:s, s:b, s:b}", "expression", script, "awaitPromise", 1, "returnByValue", 1));
    const char *fault = json_string_value(test_json_at(answer, "result/description"));
    if (!answer || fault)
        test_abort(__FILE__, __LINE__, "DevTools: %s", fault ? fault : "the page went away");
    devtools.session = NULL;
    call(&devtools, "Browser.close", json_object());
    process_wait(browser);
    return test_json_at(answer, "result/value");
}
